import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import onlooker as ol
from onlooker.layouts.generate import obstacles, open_field

FIXTURE = Path(__file__).with_name("format_1.npz")


def grid():
    return ol.GridWorld(obstacles(12, seed=1), "skew", noise=0.1)


WORLDS = {
    "grid": grid,
    "limited": lambda: gym.wrappers.TimeLimit(grid(), 70),
    "taxi": lambda: gym.make("Taxi-v4"),
    "lake": lambda: gym.make("FrozenLake8x8-v1"),
    "car": lambda: gym.make("MountainCar-v0"),
}


def contents(learner, path):
    learner.save(path)
    with np.load(path) as archive:
        return dict(archive)


@pytest.fixture
def saved(tmp_path, mentor):
    learner = ol.Learner(grid(), [mentor(grid(), 3)])
    learner.learn(300)
    return contents(learner, tmp_path / "sound.npz")


@pytest.mark.parametrize("method", ["guided", "implicit"])
@pytest.mark.parametrize("world", WORLDS)
def test_a_loaded_learner_goes_on_exactly_as_one_never_stopped(world, method, mentor, tmp_path):
    make, path = WORLDS[world], tmp_path / "learner.npz"
    shown = [mentor(grid() if world == "limited" else make(), 5)]
    straight, stopped = (ol.Learner(make(), shown, method, seed=3, live=True) for _ in range(2))
    ends = straight.learn(1500).ends
    for stop in sorted({0, 1, 37, *ends[:2].tolist(), 700, 1500}):
        stopped.learn(stop - stopped.steps)
        stopped.save(path)
        stopped = ol.Learner.load(path, make())
    np.testing.assert_equal(contents(stopped, path), contents(straight, path))
    assert stopped.history.ends.tolist() == ends.tolist()


def test_functions_must_be_given_again(tmp_path):
    env, path = grid(), tmp_path / "learner.npz"
    learner = ol.Learner(env, reward=env.reward_at)
    learner.learn(50)
    learner.save(path)
    with pytest.raises(ol.InputError, match="with a known reward"):
        ol.Learner.load(path, env)
    loaded = ol.Learner.load(path, env, reward=env.reward_at)
    assert loaded.learn(500).ends.tolist() == learner.learn(500).ends.tolist() != []


@pytest.mark.parametrize(
    ("env", "cause"),
    [(ol.GridWorld(open_field(12), "king"), "4 actions"), (ol.GridWorld(), "other observations")],
)
def test_another_environment_is_refused(env, cause, saved, tmp_path):
    with pytest.raises(ol.InputError, match=cause):
        ol.Learner.load(tmp_path / "sound.npz", env)


def test_a_missing_or_misshapen_array_is_named(saved, tmp_path):
    path = tmp_path / "damaged.npz"
    for name in list(saved)[::3]:
        for rest in ({}, {name: np.zeros((2, 2, 2, 2))}):
            np.savez(path, **{key: saved[key] for key in saved if key != name}, **rest)
            with pytest.raises(ol.InputError):
                ol.Learner.load(path, grid())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("edges.target", 10**6),
        ("edges.row", -2),
        ("states.key", 144),
        ("states.key", 5),
        ("states.value", np.nan),
        ("states.choice", 4),
        ("now.state", 10**6),
        ("rows.masked", True),
        ("rules.discount", 1.0),
        ("tape.ends", 10**6),
        ("moves", 99),
    ],
)
def test_numbers_out_of_range_never_reach_a_kernel(name, value, saved, tmp_path):
    np.savez(tmp_path / "damaged.npz", **saved | {name: np.full_like(saved[name], value)})
    with pytest.raises(ol.InputError, match="damaged"):
        ol.Learner.load(tmp_path / "damaged.npz", grid())


def test_other_files_are_refused(saved, tmp_path):
    path = tmp_path / "other.npz"
    with pytest.raises(ol.InputError, match="Cannot read"):
        ol.Learner.load(path, grid())
    for data in (b"", b"text", (tmp_path / "sound.npz").read_bytes()[:-200]):
        path.write_bytes(data)
        with pytest.raises(ol.InputError, match="not a saved learner"):
            ol.Learner.load(path, grid())
    np.savez(path, **saved | {"pool": np.array([{}])})  # would need pickle
    with pytest.raises(ol.InputError, match="not a saved learner"):
        ol.Learner.load(path, grid())
    header = json.dumps(json.loads(str(saved["header"])) | {"format": 2})
    np.savez(path, **saved | {"header": np.array(header)})
    with pytest.raises(ol.InputError, match="upgrade"):
        ol.Learner.load(path, grid())


def test_a_failed_save_leaves_the_old_file(saved, tmp_path, monkeypatch):
    def fail(stream, **arrays):
        stream.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "savez_compressed", fail)
    with pytest.raises(ol.InputError, match="No space"):
        ol.Learner(grid()).save(tmp_path / "sound.npz")
    assert ol.Learner.load(tmp_path / "sound.npz", grid()).steps == 300


def test_format_1_still_opens():
    env = ol.GridWorld(open_field(5), "skew")
    learner = ol.Learner.load(FIXTURE, env)
    assert learner.steps == 200
    assert ol.solve(env).evaluate(learner.act).episode_length == pytest.approx(12)
    assert learner.learn(200).reached.sum() >= 10
