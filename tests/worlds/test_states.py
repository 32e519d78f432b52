import itertools

import numpy as np
import pytest
from gymnasium import spaces

import onlooker as ol
from onlooker.worlds.states import GAP, load_coder, make_coder

WHOLE = [
    spaces.Discrete(7, start=-3),
    spaces.Discrete(10**12),
    spaces.MultiDiscrete([3, 4], start=[-1, 10]),
    spaces.MultiDiscrete([[2, 3], [4, 5]]),
    spaces.MultiDiscrete([2**40, 5]),
    spaces.MultiDiscrete([1000] * 9),
    spaces.MultiBinary(5),
    spaces.Box(-4, 4, (2,), np.int8),
    spaces.Box(-np.inf, np.inf, (2,), np.int64),
    spaces.Box(0, np.inf, (6,), np.int32),
    spaces.Tuple([spaces.Discrete(3), spaces.MultiDiscrete([2, 2])]),
    spaces.Dict(at=spaces.MultiDiscrete([3, 3]), has=spaces.Dict(key=spaces.Discrete(2))),
]
PLANE = spaces.Box(-np.inf, np.inf, (2,))


def samples(space, count=60):
    space.seed(0)
    return [space.sample() for _ in range(count)]


@pytest.mark.parametrize("space", WHOLE, ids=str)
def test_whole_observations_share_a_key_only_if_they_are_equal(space):
    coder, seen = make_coder(space), samples(space)
    keys = coder.keys(seen).tolist()
    for (one, key), (other, other_key) in itertools.combinations(zip(seen, keys, strict=True), 2):
        assert (key == other_key) == (repr(one) == repr(other))
    assert min(keys) >= 0
    assert load_coder(space, coder.to_arrays()).keys(seen).tolist() == keys
    if coder.observation(keys[0]) is not None:
        assert coder.keys(map(coder.observation, keys)).tolist() == keys


@pytest.mark.parametrize("space", [s for s in [*WHOLE, PLANE] if s.shape is not None], ids=str)
def test_an_array_gets_the_keys_that_its_rows_get(space):
    seen = samples(space)
    coder = make_coder(space, [seen[:10]])
    assert coder.keys(np.array(seen)).tolist() == [coder.key(row) for row in seen]


def test_keys_count_along_the_first_axis():
    coder = make_coder(spaces.MultiDiscrete([3, 4], start=[-1, 10]))
    assert coder.keys([(-1, 10), (0, 10), None, (1, 13)]).tolist() == [0, 1, GAP, 11]
    assert coder.coordinates([11]).tolist() == [[2, 3]]
    assert coder.geometric
    assert not make_coder(spaces.Discrete(9)).geometric


def test_cells_follow_the_mentors_scale_on_each_axis():
    turns = np.linspace(0, 2 * np.pi, 60)
    path = np.column_stack([1000 * np.cos(turns), 0.001 * np.sin(turns)])
    coder = make_coder(PLANE, [path])
    cells = coder.coordinates(coder.keys(path))
    assert (np.ptp(cells, axis=0) >= 15).all()
    assert np.abs(np.diff(cells, axis=0)).max() <= 3
    assert coder.key([0, -1e-9]) != coder.key([0, 1e-9])
    assert coder.coordinates(coder.key([1e30, -1e30])).tolist() == [coder.sizes[0] - 1, 0]


def test_whole_numbers_in_a_float_box_get_a_cell_each():
    coder = make_coder(spaces.Box(0, 99, (2,)), [[(at, at) for at in range(100)]])
    assert len({coder.key(cell) for cell in np.ndindex(100, 100)}) == 10_000


def test_a_users_function_may_give_coordinates_or_names():
    rounded = make_coder(PLANE, discretise=lambda seen: np.floor(seen))
    assert rounded.geometric
    assert rounded.key([0.2, -0.5]) == rounded.key([0.9, -0.1]) != rounded.key([1.0, -0.1])
    named = make_coder(PLANE, discretise=lambda seen: "left" if seen[0] < 0 else "right")
    assert not named.geometric
    assert named.key([-1, 0]) == named.key([-2, 5]) != named.key([1, 0])


@pytest.mark.parametrize("bad", [(3, 0), (-1, 0), (0.5, 0), (0,), (0, 0, 0), (np.nan, 0), "ab"])
def test_an_observation_outside_the_space_is_refused(bad):
    coder = make_coder(spaces.MultiDiscrete([3, 3]))
    for episode in ([bad], np.array([bad])):
        with pytest.raises(ol.InputError, match="is not an observation of"):
            coder.keys(episode)


def test_a_saved_coder_is_checked():
    saved = make_coder(spaces.MultiDiscrete([3, 3])).to_arrays()
    for other in (spaces.MultiDiscrete([3, 4]), spaces.Discrete(9), PLANE):
        with pytest.raises(ol.InputError, match="other observations"):
            load_coder(other, saved)
    with pytest.raises(ol.InputError, match="without `discretise="):
        load_coder(PLANE, saved, tuple)
    with pytest.raises(ol.InputError, match="damaged"):
        load_coder(PLANE, saved | {"coder_axes": -saved["coder_axes"]})
