"""Curves over many runs."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from onlooker.report.figures import axes_or_new, plain

RESAMPLES = 200


def plot_band(x: ArrayLike, runs: ArrayLike, label: str, ax: Axes | None = None) -> Axes:
    """Draw the median of `runs` (runs, len(x)) inside its 95% bootstrap interval."""
    runs = np.atleast_2d(np.asarray(runs, dtype=float))
    draws = np.random.default_rng(0).integers(len(runs), size=(RESAMPLES, len(runs)))
    low, high = np.percentile(np.median(runs[draws], axis=1), [2.5, 97.5], axis=0)
    return plot_range(x, (low, np.median(runs, axis=0), high), label, ax)


def plot_range(x: ArrayLike, levels: ArrayLike, label: str, ax: Axes | None = None) -> Axes:
    """Draw the middle of three `levels` (3, len(x)) as a line, shaded out to the other two."""
    ax = axes_or_new(ax)
    low, middle, high = np.asarray(levels, dtype=float)
    (line,) = ax.plot(x, middle, label=plain(label))
    ax.fill_between(x, low, high, color=line.get_color(), alpha=0.18, linewidth=0)
    return ax
