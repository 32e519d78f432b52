"""Two groups' rules, side by side."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from onlooker.report.figures import GREY, INK, RED, axes_or_new, plain
from onlooker.strategy.subjects.groups import Comparison

MOST_SHOWN = 12


def plot_comparison(comparison: Comparison, ax: Axes | None = None) -> Axes:
    """Draw the ratio of strengths and its interval for the clearest rules; red ones differ."""
    ax, rules = axes_or_new(ax), comparison.rules.head(MOST_SHOWN)
    rows, colors = np.arange(len(rules)), [RED if differs else GREY for differs in rules["differs"]]
    ax.axvline(1, color=INK, linewidth=0.8)
    ax.hlines(rows, rules["low"], rules["high"], colors=colors)
    ax.scatter(rules["ratio"], rows, c=colors, zorder=3)
    names = [textwrap.fill(rule, 64, max_lines=3, placeholder="...") for rule in rules["rule"]]
    ax.set_yticks(rows, [plain(name) for name in names], fontsize=7)
    reach = np.exp(np.abs(np.log(rules["ratio"])).max() * 1.5 + 0.7)
    first, second = map(plain, comparison.names)
    ax.set(xscale="log", xlim=(1 / reach, reach), ylim=(len(rules) - 0.5, -0.5))
    ax.set_xlabel(f"strength in {first} / strength in {second}")
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if reach < 12 else (1,)))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda ratio, _: f"{ratio:g}"))
    ax.xaxis.set_minor_formatter(NullFormatter())
    return ax
