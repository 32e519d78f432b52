"""A strategy's rules, and its score."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from onlooker.report.curves import plot_range
from onlooker.report.figures import BLUE, GREY, INK, ORANGE, RED, axes_or_new, new_figure, plain
from onlooker.report.places import panel_size, plot_tracks
from onlooker.strategy.rulebook import Rulebook
from onlooker.strategy.scoring.scores import BLIND, RANDOM, REAL, STRATEGY, Score

COLORS = {REAL: BLUE, STRATEGY: ORANGE, BLIND: GREY, RANDOM: INK}
LINE = 95  # characters
RUNS_DRAWN = 12


def plot_rules(strategy: Rulebook, ax: Axes | None = None, most: int = 12) -> Axes:
    """A bar for each of the most influential rules, under its sentence."""
    ax = axes_or_new(ax)
    rules = [rule for rule in strategy.rules if rule.kind != "change"][:most]
    for place, rule in enumerate(rules):
        color = GREY if rule.factor is None else BLUE if rule.factor > 1 else RED
        ax.barh(place, rule.influence, height=0.28, align="edge", color=color)
        phase = f"Phase {rule.phase + 1}. " if strategy.triggers else ""
        words = textwrap.fill(phase + rule.sentence, LINE, max_lines=2, placeholder=" ...")
        ax.annotate(
            plain(words), (0, place), (3, 1), textcoords="offset points", va="bottom", size=8
        )
    ax.set(yticks=[], ylim=(len(rules) - 0.5, -0.8), xlim=(0, None))
    ax.set_xlabel("bits a step lost without the rule (blue prefers, red avoids)")
    return ax


def plot_bits(score: Score, ax: Axes | None = None) -> Axes:
    """Bits a move beside the baselines, with a dot for each subject."""
    ax = axes_or_new(ax)
    bits = score.table.bits.dropna()
    ax.barh(bits.index, bits, color=[COLORS[name] for name in bits.index], alpha=0.6)
    for place, name in enumerate(bits.index):
        own = score.by_subject[name]
        ax.plot(own, place + np.linspace(-0.25, 0.25, len(own) + 2)[1:-1], ".", color=INK, ms=3)
    ax.set(
        xlabel="bits a move (lower is better; a dot for each subject)", ylim=(len(bits) - 0.5, -0.5)
    )
    return ax


def plot_coverage(score: Score, ax: Axes | None = None) -> Axes:
    """The median share of the floor covered over time, within the subjects' quartiles."""
    return _plot_curves(score.coverage, score.unit, "share of the floor covered", ax)


def plot_goal(score: Score, ax: Axes | None = None) -> Axes:
    """The share of runs that have found the goal over time, within the subjects' quartiles."""
    return _plot_curves(score.goal, score.unit, "share that has found the goal", ax)


def rules_figure(strategy: Rulebook) -> Figure:
    """`plot_rules` at a size that suits it."""
    figure, (ax,) = new_figure(size=(7, 1 + 0.52 * min(len(strategy.rules), 12)))
    plot_rules(strategy, ax)
    return figure


def score_figure(score: Score) -> Figure:
    """Bits, coverage and, where there is a goal, the time to find it."""
    plots = [plot_bits, plot_coverage, *[plot_goal] * bool(len(score.goal))]
    figure, panels = new_figure(1, len(plots), size=(4.6, 3.6))
    for plot, ax in zip(plots, panels, strict=True):
        plot(score, ax)
    return figure


def runs_figure(score: Score, layouts: int = 3) -> Figure:
    """Real tracks above their simulated stand-ins, in the layouts that have the most."""
    homes = [track.layout for track in score.real if track.layout]
    shown = sorted(dict.fromkeys(homes), key=homes.count, reverse=True)[:layouts]
    figure, panels = new_figure(2, len(shown), size=panel_size(shown[0], 4))
    for column, layout in enumerate(shown):
        chosen = [at for at, home in enumerate(homes) if home is layout]
        crowding = np.mean([len(score.real[at]) for at in chosen]) / 50
        chosen = chosen[: int(np.clip(RUNS_DRAWN / crowding, 1, RUNS_DRAWN))]
        for row, (name, tracks) in enumerate({REAL: score.real, STRATEGY: score.simulated}.items()):
            ax = panels[row * len(shown) + column]
            plot_tracks([tracks[at] for at in chosen], layout, ax, COLORS[name])
            ax.set_title(plain(f"{layout.name} {'simulated' if row else 'real'}".strip()))
    return figure


def _plot_curves(curves: pd.DataFrame, unit: str, label: str, ax: Axes | None) -> Axes:
    ax = axes_or_new(ax)
    for name, curve in curves.groupby("source", sort=False):
        if name == REAL:
            plot_range(curve.time, curve[["low", "middle", "high"]].T, name, ax)
        else:
            style = "-" if name == STRATEGY else "--" if name == BLIND else ":"
            ax.plot(curve.time, curve.middle, style, color=COLORS[name], label=name)
    ax.set(xlabel=f"time ({unit})", ylabel=label, ylim=(0, None))
    if len(curves):
        ax.legend(frameon=False)
    return ax
