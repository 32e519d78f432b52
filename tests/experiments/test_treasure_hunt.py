"""From logs to a searcher of new rooms, through the public names; then the experiment's parts."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import onlooker as ol
from onlooker.bodies.walker.handed import HandedWalker
from onlooker.bodies.walker.hands.movements import FOLLOW
from onlooker.experiments.treasure_hunt import coverage, individuals, measures, recovery, written
from onlooker.experiments.treasure_hunt.experiment import EXPERIMENT

CLASSROOM, WORKSHOP, LIBRARY, RING = ol.bundled_rooms("fit")
NEW_ROOMS = [ol.generate_room(seed) for seed in range(5)]


def in_new_rooms(strategy, seconds=240):
    return [strategy.simulate(room, seconds=seconds, until_goal=False)[0] for room in NEW_ROOMS]


@pytest.fixture(scope="module")
def logs():
    pairs = {"G1.2": CLASSROOM, "G3.1": WORKSHOP, "G4.1": LIBRARY}
    return [ol.demonstrate(name, room, 200, until_goal=False) for name, room in pairs.items()]


@pytest.fixture(scope="module")
def pooled(logs):
    return ol.Strategy.fit(logs)


def test_a_pooled_strategy_searches_new_rooms_better_than_a_wall_follower(pooled):
    follower = written.write_strategy(written.WALL_FOLLOWER, pooled.body)
    ours, theirs = (
        np.mean([np.isfinite(measures.square_times(run)).mean() for run in in_new_rooms(each, 600)])
        for each in (pooled, follower)
    )
    assert ours > 0.75 > 0.5 > theirs
    assert "follow the obstacle" in pooled.explain()


def test_logs_and_rooms_from_files_give_the_same_strategy(logs, pooled, tmp_path):
    ol.write_tracks(logs, tmp_path / "logs.csv")
    (tmp_path / "rooms").mkdir()
    for log in logs:
        ol.write_room(log.layout, tmp_path / "rooms" / f"{log.layout.name}.room")
    again = ol.read_tracks(tmp_path / "logs.csv", tmp_path / "rooms")
    assert ol.Strategy.fit(again).explain() == pooled.explain()


def test_a_saved_strategy_runs_as_before(pooled, tmp_path):
    pooled.save(tmp_path / "strategy.json")
    loaded = ol.Strategy.load(tmp_path / "strategy.json")
    assert loaded.body == pooled.body
    before, after = (each.simulate(RING, seconds=60, seed=3)[0] for each in (pooled, loaded))
    assert np.array_equal(before.hands, after.hands)


def test_a_file_of_format_1_still_opens_and_runs():
    strategy = ol.Strategy.load(Path(__file__).with_name("hands-format-1.json"))
    assert strategy.triggers == (individuals.SECOND_TOUCH,)
    runs = strategy.simulate(RING, seconds=180, runs=5, until_goal=False)
    assert np.median([run.extra["phase"][-1] for run in runs]) == 1


def test_a_run_ends_at_the_treasure(pooled):
    room = replace(RING, goals=((4, 4.5),), goal_radius=1.0)
    (run,) = pooled.simulate(room, seconds=3000)
    distances = np.linalg.norm(run.xy - room.goal, axis=1)
    assert distances[-1] < 1.25 < distances[:-1].min()


def test_the_planners_switch_is_learnt_and_recurs():
    logs = [ol.demonstrate("G7.2", RING, 300, seed, until_goal=False) for seed in range(2)]
    strategy = ol.Strategy.fit(logs)
    assert strategy.triggers == (individuals.SECOND_TOUCH,)
    assert "come back to" in strategy.explain()
    runs = in_new_rooms(strategy)
    switches = np.array([run.extra["phase"].argmax() for run in runs])
    assert np.median(abs(switches - [measures.second_touch(run) or 0 for run in runs])) <= 2
    perimeter = np.concatenate([measures.on_perimeter(run) for run in runs])
    late = np.concatenate([run.extra["phase"] for run in runs]) == 1
    assert perimeter[~late].mean() > 0.85 > 0.7 > perimeter[late].mean()


def test_the_wall_followers_controller_keeps_the_wall_on_its_right():
    strategy = ol.Strategy.fit([ol.demonstrate("G1.1", CLASSROOM)])
    runs = in_new_rooms(strategy)
    assert np.median([measures.on_perimeter(run).mean() for run in runs]) > 0.98
    assert np.mean(strategy.record(runs).values[:, 0] == FOLLOW + 1) > 0.7


def test_a_known_strategy_is_recovered_and_better_from_more():
    few, _, many = recovery.measure(NEW_ROOMS[0], seed=0)["recovery"]
    assert (many[1:] < few[1:]).all()  # one seed's probabilities may be close by luck
    assert (many < [10, 10, 30]).all()


def test_the_random_walk_never_follows_and_is_never_stuck():
    runs = in_new_rooms(written.write_strategy(written.RANDOM_WALK, HandedWalker()))
    assert min(np.ptp(run.xy[-240:], axis=0).max() for run in runs) > 1


def outcome(good):
    """A table of 20 seeds in which every claim is true, or every claim false."""
    shares = np.full((5, 3, 4, len(coverage.MINUTES)), 50.0)
    shares[0] = 100 if good else np.reshape([45, 20, 20], (3, 1, 1))
    row = {
        "coverage": shares,
        "table_bias": np.array([60 if good else 40, 50, 50, 50, 50]),
        "second_touch_found": good,
        "seconds_off": 2 if good else 100,
        "perimeter": 100 if good else 60,
        "bias_of_lover": 60 if good else 30,
        "bias_of_opposite": 40,
        "recovery": np.outer([30, 10, 1 if good else 40], np.ones(3)),
        "distance": np.array([2, 2, 5, 5] if good else [2, 2, 1, 1]),
        "within": np.full(4, good),
        "beyond": np.array([1, 1, 1, 3 * good]),
    }
    return pd.DataFrame([row] * 20)


@pytest.mark.parametrize("good", [True, False])
def test_every_claim_follows_the_outcome(good):
    assert {bool(claim.holds) for claim in EXPERIMENT.claims(outcome(good))} == {good}


def test_one_seed_of_the_experiment_gives_its_pictures():
    row = {name: np.array(value) for name, value in EXPERIMENT.run(seed=0).items()}
    figures = EXPERIMENT.figures(pd.DataFrame([row] * 20))
    assert {name: len(figure.axes) for name, figure in figures.items()} == {
        "coverage": 9,
        "pooled": 10,
        "individuals": 6,
        "durations": 3,
    }
    assert row["coverage"][0, :, 0, -1].min() > 78


def test_the_curves_name_what_they_hold():
    curves = EXPERIMENT.curves(outcome(False)).groupby(["searcher", "rooms"])["percent"].mean()
    assert curves[coverage.POOLED].to_dict() == {"fit": 45, "unseen": 20, "generated": 20}
    assert set(curves[coverage.RANDOM]) == {50}
