from .errors import InputError as InputError
from .layouts.layout import Layout as Layout
from .layouts.read import read_layout as read_layout
from .tracks.read import read_tracks as read_tracks
from .tracks.track import Track as Track

__version__: str
