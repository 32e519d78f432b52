"""Section 4: what k-step repair adds to feasibility testing.

The mentor leaps a river three cells wide. The learner has to wade, and the cost of that drowns the
little value that the priors carry across.
"""

import pandas as pd

from onlooker.experiments.claims import Claim
from onlooker.experiments.imitation import findings
from onlooker.experiments.imitation.comparison import comparison
from onlooker.experiments.imitation.scenario import Scenario, World
from onlooker.experiments.imitation.trial import (
    CONTROL,
    FEASIBILITY,
    NO_FEASIBILITY,
    REPAIR,
)

PLAN = """
    ...S~~~...
    ...o~~~...
    ...o~~~...
    ...o~~~o..
    ....~~~o..
    ....~~~o..
    ....~~~o..
    ....~~~G..
"""
WORLD = World(PLAN, "skew")
MENTOR = WORLD.on_route(moves=((0, -1), (1, 0), (-1, 0), (0, 1), (4, 0)))
SCENARIO = Scenario(WORLD, (MENTOR,), steps=10_000, k=4)


def claims(runs: pd.DataFrame) -> list[Claim]:
    return [
        findings.stays_below(
            "The control shuns the river: under 0.1 of the optimal rate.", runs, CONTROL, 0.1
        ),
        findings.stays_below(
            "So does the feasibility tester, once the leap is ruled out.", runs, FEASIBILITY, 0.1
        ),
        findings.ends_higher(
            "With repair the learner builds a bridge and does better.", runs, REPAIR, FEASIBILITY
        ),
        findings.ends_higher(
            "Repair also beats heeding the mentor for ever.", runs, REPAIR, NO_FEASIBILITY
        ),
    ]


EXPERIMENT = comparison("The mentor leaps a costly river", SCENARIO, claims, [REPAIR])
