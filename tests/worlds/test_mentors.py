import gymnasium as gym
import minari
import numpy as np
import pandas as pd
import pytest
from gymnasium import spaces
from minari.data_collector import EpisodeBuffer

import onlooker as ol

GRID = ol.GridWorld(ol.Layout.from_text("S.#.\n...G", name="yard"))
LAKE = gym.make("FrozenLake-v1")
CAR = gym.make("MountainCar-v0")
KEYED = gym.wrappers.TransformObservation(
    GRID, None, spaces.Dict({"key": spaces.Discrete(2), "at": spaces.MultiDiscrete([4, 2])})
)


def plain(thing):
    if isinstance(thing, dict):
        return {name: plain(part) for name, part in thing.items()}
    if isinstance(thing, list | tuple):
        return [plain(part) for part in thing]
    return thing.tolist() if isinstance(thing, np.ndarray | np.generic) else thing


@pytest.fixture
def read(tmp_path):
    def read(text, env=LAKE, **options):
        (tmp_path / "log.csv").write_text(text.replace(" ", "\n"))
        (mentor,) = ol.read_mentors(tmp_path / "log.csv", env, **options)
        return plain(mentor)

    return read


def test_lists_arrays_tracks_and_frames_are_alike():
    cells = [[0, 0], [1, 0], [1, 0], [1, 1]]
    frame, track = pd.DataFrame(cells, columns=["col", "row"])[["row", "col"]], ol.Track(cells)
    for mentors in ([[cells]], [np.array([cells])], [[track]], [track], track, [frame], frame):
        assert plain(ol.read_mentors(mentors, GRID)) == [[cells]]


def test_a_clocked_track_loses_its_lingering_and_keeps_its_gaps():
    xy = [(0.1, 0.2), (0.8, 0.3), (1.2, 0.4), (np.nan, np.nan), (4.1, 1.5)]
    track = ol.Track(xy, t=range(5))
    assert plain(ol.read_mentors(track, GRID)) == [[[[0, 0], [1, 0], None, [3, 1]]]]


def test_a_track_outside_the_layout_is_refused():
    with pytest.raises(ol.InputError, match=r"\(9, 0\).* outside the 4 x 2 layout"):
        ol.read_mentors(ol.Track([(0, 0), (9, 0)]), GRID)


@pytest.mark.parametrize("mapping", [{"a": 0, "b": 4}, {"a": 0, "b": 4}.get])
def test_a_mapping_leaves_a_gap_where_it_has_no_state(mapping):
    assert ol.read_mentors([[["a", "z", "b"]]], LAKE, mapping) == [[[0, None, 4]]]


@pytest.mark.parametrize(
    "text",
    [
        "episode,step,state 0,0,0 0,1,4 0,2,8 1,0,0 1,1,1",
        "Step;Episode;Observation 1;a;4 1;b;1 0;a;0 2;a;8 0;b;0",
        ",episode,obs,action,reward,note 0,7,0,1,0,hi 1,7,4,1,0, 2,7,8,,1, 3,8,0,2,0, 4,8,1,,0,",
        "episode,cell 1,0 ,4 ,8 2,0 ,1",
        "step,state 0,0 1,4 2,8 0,0 1,1",
        "state,done 0,False 4,False 8,True 0,False 1,True",
        "subject,time,state a,0.5,0 a,1.0,4 a,9.0,8 b,0.5,0 b,0.6,1",
    ],
)
def test_logs_as_people_write_them(read, text):
    assert read(text) == [[0, 4, 8], [0, 1]]


def test_a_missing_step_is_a_gap_and_not_a_leap(read):
    assert read("step,state 0,0 1,4 3,9 4, 5,14") == [[0, 4, None, 9, None, 14]]
    assert read("step,col,row 0,0,0 2,1,1", GRID) == [[[0, 0], None, [1, 1]]]


def test_a_log_with_no_observation_is_refused(read):
    with pytest.raises(ol.InputError, match="nothing under state"):
        read("episode,step,state 0,0, 0,1,")


def test_columns_go_by_name_where_they_have_one(read):
    assert read("obs_1,obs_0 0.25,-0.5", CAR) == [[[-0.5, 0.25]]]
    assert read("position,note,velocity -0.5,slow,0.0625", CAR) == [[[-0.5, 0.0625]]]
    assert read("key,at_0,at_1 1,3,0", KEYED) == [[{"at": [3, 0], "key": 1}]]


def test_only_this_layouts_rows_are_read(read):
    assert read("layout,trial,x,y hall,1,9,9 yard,1,1,1", GRID) == [[[1, 1]]]


@pytest.mark.parametrize(
    ("text", "env", "message"),
    [
        ("episode,a,b 0,1,2", LAKE, "not the numbers of Discrete"),
        ("a,b,c 1,3,0", KEYED, "after its keys"),
        ("episode,state 0,1 0,hole", LAKE, "'state' .* holds 'hole'"),
        ("velocity,position 0.01,-0.5", CAR, "'position' .* holds -0.5, but .* from -0.07"),
        ("episode,step,state 0,0,0 0,1,4 0,0,0 0,1,1", LAKE, "repeated or empty `step`"),
        ("layout,x,y hall,0,0 barn,0,0", GRID, "not 'yard'"),
    ],
)
def test_logs_that_are_refused(read, text, env, message):
    with pytest.raises(ol.InputError, match=message):
        read(text, env)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_minari_dataset_by_object_id_or_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    seen = {"at": np.array([[0, 0], [1, 0]]), "key": np.array([0, 1])}
    episode = EpisodeBuffer(
        observations=seen, actions=[1], rewards=[0], terminations=[True], truncations=[False]
    )
    dataset = minari.create_dataset_from_buffers(
        "yard/walk-v0",
        [episode],
        observation_space=KEYED.observation_space,
        action_space=KEYED.action_space,
    )
    expected = [[[{"at": [0, 0], "key": 0}, {"at": [1, 0], "key": 1}]]]
    for source in (dataset, "minari:yard/walk-v0", tmp_path / "yard/walk-v0"):
        assert plain(ol.read_mentors(source, KEYED)) == expected
    with pytest.raises(ol.InputError, match="no dataset minari:yard/run-v0"):
        ol.read_mentors("minari:yard/run-v0", KEYED)
    (tmp_path / "yard/walk-v0/data/main_data.hdf5").write_text("cut short")
    with pytest.raises(ol.InputError, match="cannot read the dataset"):
        ol.read_mentors("minari:yard/walk-v0", KEYED)
