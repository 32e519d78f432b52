from .errors import InputError as InputError
from .experiments.reproduce import Reproduction as Reproduction
from .experiments.reproduce import reproduce as reproduce
from .experiments.study import run_study as run_study
from .layouts.layout import Layout as Layout
from .layouts.read import read_layout as read_layout
from .tracks.read import read_tracks as read_tracks
from .tracks.select import group_tracks as group_tracks
from .tracks.select import select_tracks as select_tracks
from .tracks.track import Track as Track
from .tree.c45 import C45 as C45
from .worlds.grid import GridWorld as GridWorld
from .worlds.labels import ShuffledLabels as ShuffledLabels
from .worlds.solver import Solution as Solution
from .worlds.solver import solve as solve

__version__: str
from .bodies.walker.hands.env import TreasureHunt as TreasureHunt
from .bodies.walker.hands.observables import replay as replay
from .experiments.treasure_hunt.demonstrators import demonstrate as demonstrate
from .experiments.treasure_hunt.demonstrators import treasure_hunt_logs as treasure_hunt_logs
from .layouts.rooms import bundled_rooms as bundled_rooms
from .layouts.rooms import write_room as write_room
from .layouts.rooms_generate import generate_room as generate_room
from .tracks.write import tracks_to_frame as tracks_to_frame
from .tracks.write import write_tracks as write_tracks
from .learning.learner import Learner as Learner
