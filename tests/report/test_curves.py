import numpy as np
from numpy.testing import assert_allclose

from onlooker.learning.history import History
from onlooker.report.learning import recent

ENDS, LENGTHS = np.array([40, 60, 80, 90]), np.array([40, 20, 20, 10])
REACHED = np.array([True, False, True, True])
HISTORY = History(200, 0, ENDS, LENGTHS, -1.0 * LENGTHS, REACHED, REACHED)
STEPS = np.array([20, 50, 100, 200])


def test_the_rate_spreads_each_goal_over_its_episode():
    assert_allclose(recent(HISTORY, STEPS, returns=False), [1000 / 40, 375 / 25, 2000 / 50, 0])


def test_a_return_stands_until_another_episode_ends():
    assert_allclose(recent(HISTORY, STEPS, returns=True), [np.nan, -40, -50 / 3, -10])
