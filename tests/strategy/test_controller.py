"""Section 5.1's controller, against hand arithmetic."""

import math

import numpy as np
import pandas as pd
import pytest

from onlooker.bodies.conditions import Condition
from onlooker.strategy.durations import estimate_duration, gaussian_steps, hazards
from onlooker.strategy.model import Preference

ON, OFF = (0.1, 0.2, 0.3, 0.4), (0.4, 0.3, 0.2, 0.1)
WALK_UP = (1, "walk", "up")


def chance_of_last(strategy, *rows):
    def total(rows):
        table = pd.DataFrame(rows, columns=["light", "legs", "arm"])
        return strategy.bits(table) * len(rows) if rows else 0.0

    return 2 ** (total(rows[:-1]) - total(rows))


def bouts(column):
    values = column.to_numpy()
    return np.diff(np.flatnonzero(values[1:] != values[:-1]))


def test_the_first_action_is_drawn_by_its_situations_row(by_hand):
    strategy = by_hand(ON, OFF)
    assert chance_of_last(strategy, WALK_UP) == pytest.approx(0.4)
    assert chance_of_last(strategy, (0, "rest", "up")) == pytest.approx(0.3)


def test_nothing_changes_while_the_count_downs_run(by_hand):
    assert chance_of_last(by_hand(ON, OFF), *[WALK_UP] * 4) == pytest.approx(1, abs=1e-3)


def test_a_new_situation_redraws_the_whole_action(by_hand):
    assert chance_of_last(by_hand(ON, OFF), WALK_UP, (0, "rest", "down")) == pytest.approx(0.4)


def test_an_expired_control_changes_and_the_other_stays(by_hand):
    strategy, before = by_hand(ON, OFF), [WALK_UP] * 4
    assert chance_of_last(strategy, *before, (1, "rest", "up")) == pytest.approx(1, abs=1e-3)
    assert chance_of_last(strategy, *before, (1, "rest", "down")) < 1e-3
    assert chance_of_last(strategy, *before, WALK_UP) < 1e-3


def test_each_control_has_its_own_count_down(by_hand, lights):
    run = by_hand(ON, OFF).simulate(lights(500).assign(light=1))
    assert set(bouts(run.legs)) == {4}
    assert set(bouts(run.arm)) == {6}


def test_without_durations_every_step_is_a_fresh_draw(by_hand):
    strategy = by_hand(ON, OFF, durations=False)
    assert chance_of_last(strategy, WALK_UP, WALK_UP) == pytest.approx(0.4)


def test_a_preference_multiplies_the_odds_where_it_applies(by_hand):
    triple = Preference(0, (Condition("light"), Condition("option:legs=set legs to walk")), 3.0)
    strategy = by_hand(ON, OFF, preferences=(triple,))
    walks = 3 * 0.7 / (3 * 0.7 + 0.3)
    assert chance_of_last(strategy, WALK_UP) == pytest.approx(walks * 0.4 / 0.7)
    assert chance_of_last(strategy, (0, "walk", "up")) == pytest.approx(0.1)


def test_a_blank_reading_meets_no_condition(by_hand):
    assert chance_of_last(by_hand(ON, OFF), (math.nan, "walk", "up")) == pytest.approx(0.1)


@pytest.mark.parametrize("bounded", [True, False])
def test_durations_are_gaussian_and_trimmed_at_three_deviations(by_hand, lights, bounded):
    strategy = by_hand(ON, OFF, legs=(12.0, 2.0), bounded=bounded)
    lengths = bouts(strategy.simulate(lights(120_000).assign(light=1)).legs)
    assert lengths.mean() == pytest.approx(12, abs=0.1)
    assert lengths.std() == pytest.approx(2, abs=0.1)
    assert (np.abs(lengths - 12).max() <= 6) == bounded


@pytest.mark.parametrize(("mean", "deviation"), [(1.5, 0.6), (3, 2), (10, 1), (10, 8), (400, 90)])
def test_the_cut_at_one_step_keeps_the_mean_and_deviation(mean, deviation):
    chances = gaussian_steps(mean, deviation)
    steps = np.arange(1, len(chances) + 1)
    assert chances @ steps == pytest.approx(mean, rel=1e-3)
    assert math.sqrt(chances @ (steps - mean) ** 2) == pytest.approx(deviation, rel=1e-3)


def test_the_widest_duration_has_no_memory():
    assert hazards(5.0, 50.0, False)[:10] == pytest.approx(0.2, abs=1e-3)


def test_count_downs_that_were_cut_short_do_not_shorten_the_estimate():
    whole, cut = np.arange(10), np.arange(3)
    ages = np.concatenate([whole] * 500 + [cut] * 2000)
    mean, deviation = estimate_duration(ages, ages == 9, usual_rate=0.1)
    assert mean == pytest.approx(10, abs=0.01)
    assert deviation < 0.2
