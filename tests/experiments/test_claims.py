import numpy as np
import pytest
from scipy import stats

import onlooker as ol
from onlooker.experiments.claims import at_least, at_most, band, exceeds, interval, undercuts

SAMPLE = np.random.default_rng(0).normal(10, 2, 200)


def test_the_interval_of_a_mean_is_students():
    expected = stats.ttest_1samp(SAMPLE, 0).confidence_interval()
    assert interval(SAMPLE, np.mean) == pytest.approx((SAMPLE.mean(), *expected), abs=0.02)
    low, _, high = band(SAMPLE[:, None], np.mean)[:, 0]
    assert (low, high) == pytest.approx(expected, abs=0.06)


def test_a_bound_holds_only_if_the_whole_interval_keeps_it():
    middle = float(np.median(SAMPLE))
    bounds = (middle - 1, middle - 0.01, middle + 0.01, middle + 1)
    assert [at_least("", SAMPLE, bound, "").holds for bound in bounds] == [1, 0, 0, 0]
    assert [at_most("", SAMPLE, bound, "").holds for bound in bounds] == [0, 0, 0, 1]


def test_a_comparison_holds_only_for_a_clear_difference_the_right_way():
    others = (SAMPLE - 1, SAMPLE - 0.01, SAMPLE + 1)
    assert [exceeds("", SAMPLE, other, "").holds for other in others] == [1, 0, 0]
    assert [undercuts("", SAMPLE, other, "").holds for other in others] == [0, 0, 1]
    assert not exceeds("", np.zeros(20), np.zeros(20), "").holds


def test_a_claim_says_what_was_measured():
    assert exceeds("More.", [1500] * 20, [2.5] * 20, "goals", np.mean).measured == (
        "mean 1,500 against 2.5 goals (95% interval of the difference 1,498 to 1,498)"
    )


def test_too_few_seeds_are_refused():
    with pytest.raises(ol.InputError, match="19 seeds"):
        at_least("", SAMPLE[:19], 0, "")
