"""The learners that are compared, and one run of one of them.

All know the reward of any state that they have met, and which states are neighbours. The paper's
learners meet a state by coming next to it or by seeing a mentor do so, and value no other.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from onlooker.experiments.imitation.scenario import DISCOUNT, Scenario, optimum, recording
from onlooker.learning.learner import Learner

if TYPE_CHECKING:
    import pandas as pd

WINDOW = 1000  # steps over which the paper counts goals
POINTS = 100  # on a curve

CONTROL = "control"
NO_FEASIBILITY = "imitation, no feasibility test"
FEASIBILITY = "imitation, feasibility test"
REPAIR = "imitation, feasibility and repair"
NO_CONFIDENCE = "imitation, no confidence test"
FIRST_MENTOR = "imitation, first mentor only"
SECOND_MENTOR = "imitation, second mentor only"
HEAD_START = "no mentor, head start"
GUIDED = "no mentor, guided"

_NOBODY, _EVERYBODY = slice(0), slice(None)
LEARNERS: dict[str, tuple[slice, dict[str, Any]]] = {  # whom each watches, and its settings
    CONTROL: (_NOBODY, {}),
    NO_FEASIBILITY: (_EVERYBODY, {"feasibility": False}),
    FEASIBILITY: (_EVERYBODY, {"repair": False}),
    REPAIR: (_EVERYBODY, {}),
    NO_CONFIDENCE: (_EVERYBODY, {"feasibility": False, "confidence": False}),
    FIRST_MENTOR: (slice(0, 1), {"feasibility": False}),
    SECOND_MENTOR: (slice(1, 2), {"feasibility": False}),
    HEAD_START: (_NOBODY, {"head_start": True}),
    GUIDED: (_NOBODY, {"method": "guided", "discount": None}),
}


def trial(scenario: Scenario, learner: str, seed: int, **changes: Any) -> dict[str, Any]:
    """Measure one run. A step that never came is given as the run's last."""
    watched, own = LEARNERS[learner]
    env, steps = scenario.world.build(), scenario.steps
    mentors = [recording(mentor, scenario.episodes, seed) for mentor in scenario.mentors[watched]]
    walks = 8 * scenario.k - 4  # the paper's footnote 6
    settings: dict[str, Any] = {"method": "implicit", "discount": DISCOUNT}
    repair = {} if learner == GUIDED else {"k": scenario.k, "n": walks}
    settings |= {"live": scenario.live} | repair | own | changes
    history = Learner(env, mentors, reward=env.reward_at, seed=seed, **settings).learn(steps)

    length = optimum(scenario.world).episode_length
    goals, marks = history.ends[history.reached], np.linspace(0, steps, POINTS + 1, dtype=int)
    before, by = np.searchsorted(goals, [marks - WINDOW, marks], side="right")
    return {
        "first_goal": goals.min(initial=steps),
        "near_optimal": min(history.steps_to_near_optimal(length), float(steps)),
        "final_share": np.count_nonzero(goals > 0.75 * steps) * length / (0.25 * steps),
        "goals": len(goals),
        "overall_share": len(goals) * length / steps,
        "optimal_rate": WINDOW / length,
        "step": marks,
        "rate": by - before,
    }


def by_learner(runs: "pd.DataFrame", measure: str) -> dict[str, Any]:
    """Each learner's values of one of a trial's measures, a seed a row."""
    groups = runs.groupby("learner", sort=False)[measure]
    return {name: np.stack(values.to_list()) for name, values in groups}
