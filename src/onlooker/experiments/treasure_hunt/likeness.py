"""Section 5.3: human-likeness, and what durations and their bound do for it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from onlooker.experiments.claims import Claim, at_least, exceeds
from onlooker.experiments.treasure_hunt.coverage import PAPERS, POOLED
from onlooker.experiments.treasure_hunt.measures import room_of
from onlooker.strategy.scoring.likeness import compare_bouts
from onlooker.strategy.strategy import Strategy
from onlooker.tracks.track import Track

TIMELESS, UNBOUNDED = "with no durations", "with no three-deviation bound"
VARIANTS = (POOLED, PAPERS, TIMELESS, UNBOUNDED)


def measure(logs: Sequence[Track], fitted: Mapping[str, Strategy], seed: int) -> dict[str, Any]:
    """Each variant repeats every log: the same room, for as long.

    Parts are taken from the paper's model alone, since preferences can stand in for durations.
    """
    papers = fitted[PAPERS]
    unbounded = replace(papers.model, settings=replace(papers.model.settings, bounded=False))
    strategies = {
        **fitted,
        TIMELESS: Strategy.fit(logs, preferences=False, durations=False, phases=papers.triggers),
        UNBOUNDED: Strategy(papers.body, unbounded, papers.triggers),
    }
    real, found = papers.record(logs), []
    for name in VARIANTS:
        runs = [
            run
            for index, log in enumerate(logs)
            for run in strategies[name].simulate(
                room_of(log), steps=len(log) - 1, seed=100 * seed + index, until_goal=False
            )
        ]
        found.append(compare_bouts(real, papers.record(runs)))
    return {
        "distance": [each.distance for each in found],
        "within": [each.within for each in found],
        "beyond": [100 * each.beyond for each in found],
        "real_beyond": 100 * found[0].real_beyond,
    }


def by_variant(runs: pd.DataFrame, column: str) -> dict[str, np.ndarray]:
    """One value for each seed."""
    return dict(zip(VARIANTS, np.stack(list(runs[column])).T, strict=True))


def claims(runs: pd.DataFrame) -> list[Claim]:
    distance, within, beyond = (by_variant(runs, c) for c in ("distance", "within", "beyond"))
    return [
        at_least(
            "The pooled strategy passes the three-deviation test: every behaviour's mean duration "
            "is within three of the demonstrators' deviations.",
            100 * within[POOLED],
            100,
            "% of fits",
            np.mean,
        ),
        exceeds(
            "With no durations, the paper's model is less like the demonstrators.",
            distance[TIMELESS],
            distance[PAPERS],
            "steps apart",
            np.mean,
        ),
        exceeds(
            "With no three-deviation bound, it is less like them.",
            distance[UNBOUNDED],
            distance[PAPERS],
            "steps apart",
            np.mean,
        ),
        exceeds(
            "With no bound, more of its single bouts lie beyond three deviations.",
            beyond[UNBOUNDED],
            beyond[PAPERS],
            "%",
            np.mean,
        ),
    ]
