"""Section 5: the gain from imitation with feasibility testing grows with the problem."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from onlooker.experiments.claims import Claim, band, exceeds
from onlooker.experiments.experiment import Experiment
from onlooker.experiments.imitation import comparison
from onlooker.experiments.imitation.scenario import Scenario, World, open_plan
from onlooker.experiments.imitation.trial import CONTROL, FEASIBILITY, by_learner, trial
from onlooker.report.curves import plot_range
from onlooker.report.figures import new_figure

TITLE = "The gain grows with the size of the problem"
SIZES = (10, 20, 40)
LEARNERS = (*comparison.PAPERS, *comparison.MENTOR_FREE)


def run(size: int, learner: str, seed: int) -> dict[str, Any]:
    """The Skew experiment at another size, for as long as about 300 optimal episodes take."""
    plan = open_plan(size)
    return trial(Scenario(World(plan, "skew"), (World(plan),), steps=1000 * size), learner, seed)


def claims(runs: pd.DataFrame) -> list[Claim]:
    small, large = runs[runs["size"] == SIZES[0]], runs[runs["size"] == SIZES[-1]]
    more = f"more at {SIZES[-1]} x {SIZES[-1]} than at {SIZES[0]} x {SIZES[0]}"
    return [
        exceeds(
            f"The feasibility tester leads the control to the first goal by {more}.",
            -_lead(large, "first_goal"),
            -_lead(small, "first_goal"),
            "steps",
            np.mean,
        ),
        exceeds(
            f"Its lead in goals gathered is {more}.",
            _lead(large, "goals"),
            _lead(small, "goals"),
            "goals",
            np.mean,
        ),
    ]


def curves(runs: pd.DataFrame) -> pd.DataFrame:
    tables = {size: comparison.curves(rows) for size, rows in runs.groupby("size")}
    return pd.concat(tables, names=["size"]).reset_index("size")


def figures(runs: pd.DataFrame) -> dict[str, Figure]:
    by_size, panels = new_figure(cols=len(SIZES), size=(3.8, 4.2))
    for (size, rows), ax in zip(runs.groupby("size"), panels, strict=True):
        comparison.plot_curves(rows, ax)
        ax.set_title(f"{size} x {size}", size="medium")
    by_size.suptitle(f"{TITLE}: means, with 95% intervals")
    entries = panels[0].get_legend_handles_labels()
    by_size.legend(*entries, loc="outside lower center", ncols=3, frameon=False)

    summary, (ax,) = new_figure()
    for learner, rows in runs.groupby("learner", sort=False):
        comparison.use_style(learner, ax)
        steps = rows.pivot(index="seed", columns="size", values="first_goal")
        plot_range(SIZES, band(steps, np.mean), learner, ax)
    ax.set(xlabel="cells along a side", xticks=SIZES, ylabel="mean steps to the first goal")
    ax.set(title=TITLE, yscale="log")
    summary.legend(loc="outside lower center", ncols=2, frameon=False)
    return {"curves": by_size, "first-goal": summary}


def _lead(runs: pd.DataFrame, measure: str) -> Any:
    values = by_learner(runs, measure)
    return values[FEASIBILITY] - values[CONTROL]


EXPERIMENT = Experiment(TITLE, run, {"size": SIZES, "learner": LEARNERS}, claims, curves, figures)
