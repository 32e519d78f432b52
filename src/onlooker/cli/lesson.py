"""The report of `onlooker learn`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from onlooker.cli.tasks import Task, play
from onlooker.layouts.layout import Layout
from onlooker.learning.history import History
from onlooker.learning.learner import Learner
from onlooker.report.figures import BLUE, ORANGE, new_figure
from onlooker.report.learning import plot_learning
from onlooker.report.page import Part, Plot, Report, Table
from onlooker.report.places import panel_size, plot_layout, plot_tracks
from onlooker.report.replay import Replay
from onlooker.tracks.track import Track
from onlooker.worlds.solver import Solution

Histories = Mapping[str, Sequence[History]]
Finding = tuple[list[str], dict[str, Any]]  # as sentences, and as data

NAMES = {"learner": "learner", "control": "control, with no mentor"}
MOST_ROUTES = 10


def lesson_report(task: Task, learner: Learner, histories: Histories, seed: int) -> Report:
    """`histories` holds the runs of the "learner", this one first, and of any "control"."""
    runs = len(histories["learner"])
    places: dict[str, Part] = {}
    if task.layout and task.solution:
        answer, facts = _in_grid(task, task.solution, learner, histories)
        optimum = 1000 / task.solution.episode_length
        places = _routes(task, task.layout, learner, 20 * task.solution.episode_length, seed)
    else:
        answer, facts = _in_gym(task, learner, histories)
        optimum = facts["optimal_return"]
    if "control" in histories:
        answer.append(str(learner.explain()))

    figure, (ax,) = new_figure(size=(7.5, 4))
    named = {NAMES[name]: each for name, each in histories.items()}
    plot_learning(named, optimum, returns=task.layout is None, ax=ax)
    spread = f"The median of {runs} runs, in its 95% interval." if runs > 1 else "One run."
    caption = f"{spread} Each point averages over the latter half of the steps so far."
    episodes = pd.concat({name: each[0].to_frame() for name, each in histories.items()})
    parts: dict[str, Part] = {
        "Learning curve": Plot("curve", figure, caption),
        **places,
        "Episodes of the first run": Table(
            "episodes", episodes.reset_index(names=["who", "episode"])
        ),
    }
    facts |= {"steps": learner.steps, "runs": runs, "seed": seed}
    return Report(f"How well does a learner do in {task.name}?", answer, parts, facts)


def _in_grid(task: Task, solution: Solution, learner: Learner, histories: Histories) -> Finding:
    best, length = solution.episode_length, task.measure(learner.act)
    outcome = (
        f"its route takes {length:,.1f} steps against the best {best:,.1f}: "
        f"{best / length:.2f} of its own optimum"
        if math.isfinite(length)
        else "it does not yet reach the goal from every start; give it more --steps"
    )
    near = {
        name: float(np.median([history.steps_to_near_optimal(best) for history in runs]))
        for name, runs in histories.items()
    }
    when = {
        name: f"after {steps:,.0f} steps" if math.isfinite(steps) else "at no time in this run"
        for name, steps in near.items()
    }
    control = f"; with no mentor, {when['control']}" if "control" in near else ""
    answer = [
        f"After {learner.steps:,} steps {outcome}.",
        f"It was near-optimal (10 episodes within 1.2 times the best) {when['learner']}{control}.",
    ]
    lengths = {"episode_length": length, "optimal_length": best, "share_of_optimum": best / length}
    return answer, lengths | {"steps_to_near_optimal": near}


def _in_gym(task: Task, learner: Learner, histories: Histories) -> Finding:
    earned = task.measure(learner.act)
    best = task.measure(task.solution.act) if task.solution else None
    optimum = "" if best is None else f", where the optimum is {best:.4g}"
    answer = [f"After {learner.steps:,} steps its mean return is {earned:.4g}{optimum}."]
    returns = {name: np.concatenate([h.returns for h in runs]) for name, runs in histories.items()}
    means = {name: each.mean() if len(each) else math.nan for name, each in returns.items()}
    if "control" in means and np.isfinite(list(means.values())).all():
        answer.append(
            f"While it learnt, its episodes returned {means['learner']:.4g} on average; "
            f"with no mentor, {means['control']:.4g}."
        )
    return answer, {"return": earned, "optimal_return": best, "return_while_learning": means}


def _routes(
    task: Task, layout: Layout, learner: Learner, limit: float, seed: int
) -> dict[str, Part]:
    env: Any = task.make()
    count = min(len(env.starts), MOST_ROUTES)
    episodes = (play(env, learner.act, seed + run, limit)[0] for run in range(4 * count - 3))
    distinct = list({tuple(cells[0]): cells for cells in episodes}.values())[:count]
    routes = [Track(layout.from_raster(np.add(cells, 0.5)), layout=layout) for cells in distinct]

    figure, (ax,) = new_figure(size=panel_size(layout, 6))
    plot_layout(layout, ax)
    if task.tracks:
        plot_tracks(task.tracks, layout, ax, ORANGE, "mentors")
    for number, route in enumerate(routes):
        ax.plot(*route.xy.T, ".-", color=BLUE, label=None if number else "learner")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return {
        "The route": Plot("route", figure, "The learner's best actions, over the mentors' paths."),
        "Replay": Replay(layout, {"learner": routes, "mentors": task.tracks}),
    }
