"""Section 7.2: how much of a room the pooled strategy reaches, and how soon."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from onlooker.bodies.walker.handed import HandedWalker
from onlooker.experiments.claims import Claim, at_least, at_most, band, exceeds
from onlooker.experiments.treasure_hunt import measures
from onlooker.experiments.treasure_hunt.demonstrators import DEMONSTRATORS, demonstrate
from onlooker.experiments.treasure_hunt.measures import Floats
from onlooker.experiments.treasure_hunt.written import RANDOM_WALK, WALL_FOLLOWER, write_strategy
from onlooker.layouts.layout import Layout
from onlooker.strategy.strategy import Strategy
from onlooker.tracks.track import Track

POOLED, PAPERS = "pooled strategy", "pooled, the paper's model alone"
PEOPLE, RANDOM, WALL = "synthetic demonstrators", "random walk", "wall follower"
SEARCHERS = (POOLED, PAPERS, PEOPLE, RANDOM, WALL)
GROUPS = ("fit", "unseen", "generated")
SQUARES, TABLES, FELT, ALL_TABLES = MEASURES = (
    "squares reached",
    "tables reached",
    "tables felt for a second",
    "runs that reached every table",
)
SECONDS = 660
MINUTES = np.arange(0, SECONDS + 1, 15) / 60
RUNS = 3  # of a strategy in each room
MARGIN = 3  # percentage points that still count as doing as well


def measure(
    fitted: Mapping[str, Strategy], rooms: Mapping[str, Sequence[Layout]], seed: int
) -> dict[str, Any]:
    """Percentages [searcher, group, measure, minute], and each searcher's bias toward tables."""
    body = fitted[POOLED].body
    assert isinstance(body, HandedWalker)
    baselines = {
        RANDOM: write_strategy(RANDOM_WALK, body),
        WALL: write_strategy(WALL_FOLLOWER, body),
    }
    strategies, names = {**fitted, **baselines}, list(DEMONSTRATORS)

    def runs_of(searcher: str, group: str) -> Iterator[Track]:
        for index, room in enumerate(rooms[group]):
            if searcher == PEOPLE:  # they take turns, so ten seeds send each into every room
                yield demonstrate(
                    names[(seed + index + 3) % len(names)], room, SECONDS, seed, False
                )
            else:
                yield from strategies[searcher].simulate(
                    room, seconds=SECONDS, runs=RUNS, seed=100 * seed + index, until_goal=False
                )

    runs = {name: {group: list(runs_of(name, group)) for group in GROUPS} for name in SEARCHERS}
    shares = [
        [np.mean([_shares(run) for run in some], axis=0) for some in groups.values()]
        for groups in runs.values()
    ]
    library = [room.name for room in rooms["fit"]].index("library")
    return {
        "coverage": np.round(100 * np.array(shares), 3),
        "table_bias": [measures.table_bias(runs[name]["unseen"]) for name in SEARCHERS],
        "paths_library": [_path(runs[name]["fit"], library, name) for name in SEARCHERS],
        "paths_unseen": [_path(runs[name]["unseen"], 0, name) for name in SEARCHERS],
    }


def _path(runs: list[Track], room: int, searcher: str) -> Floats:
    return runs[room * (1 if searcher == PEOPLE else RUNS)].xy[:2401:2].round(2)


def _shares(run: Track) -> list[Floats]:
    tables = measures.table_times(run)
    times = (
        measures.square_times(run),
        tables,
        measures.table_times(run, 1),
        tables.max(keepdims=True),
    )
    return [measures.share_by(each, 60 * MINUTES) for each in times]


def claims(runs: pd.DataFrame) -> list[Claim]:
    coverage = np.stack(list(runs["coverage"]))

    def at(what: str, minute: int, group: str = "", searcher: str = POOLED) -> Floats:
        """One percentage for each seed. With no group, it is over the ten bundled rooms."""
        if not group:
            return 0.4 * at(what, minute, "fit", searcher) + 0.6 * at(
                what, minute, "unseen", searcher
            )
        place = SEARCHERS.index(searcher), GROUPS.index(group), MEASURES.index(what), 4 * minute
        return np.asarray(coverage[:, *place])

    rooms = {"fit": "its four rooms", "unseen": "six unseen rooms", "generated": "generated rooms"}
    bias = dict(zip(SEARCHERS, np.stack(list(runs["table_bias"])).T, strict=True))
    squares = "The pooled strategy reaches 78% of the squares in 10 minutes, in {}."
    return [
        *(
            at_least(squares.format(where), at(SQUARES, 10, group), 78, "%", np.mean)
            for group, where in rooms.items()
        ),
        at_least("It reaches 83% of the tables in 3 minutes.", at(TABLES, 3), 83, "%", np.mean),
        at_least(
            "A typical run reaches all the tables in 11 minutes.",
            at(ALL_TABLES, 11),
            50,
            "% of runs",
            np.mean,
        ),
        at_least(
            "Every run reaches all the tables in 11 minutes.",
            at(ALL_TABLES, 11),
            100,
            "% of runs",
            np.mean,
        ),
        *(
            at_most(
                f"It does as well in the unseen rooms, to {MARGIN} points: {what} in {minute} "
                "minutes.",
                at(what, minute, "fit") - at(what, minute, "unseen"),
                MARGIN,
                "points lost",
                np.mean,
            )
            for what, minute in ((SQUARES, 10), (TABLES, 3))
        ),
        *(
            exceeds(
                f"It has more {what} in {minute} minutes than a {baseline}.",
                at(what, minute),
                at(what, minute, searcher=baseline),
                "%",
                np.mean,
            )
            for baseline in (RANDOM, WALL)
            for what, minute in ((SQUARES, 10), (TABLES, 3))
        ),
        exceeds(
            "It favours tables over walls more than a random walk does.",
            bias[POOLED],
            bias[RANDOM],
            "% of touching",
            np.mean,
        ),
    ]


def curves(runs: pd.DataFrame) -> pd.DataFrame:
    """Each searcher's mean percentages over time, with 95% intervals."""
    coverage = np.stack(list(runs["coverage"]))
    low, mean, high = band(coverage.reshape(len(runs), -1), np.mean)
    index = pd.MultiIndex.from_product(
        [SEARCHERS, GROUPS, MEASURES, MINUTES], names=["searcher", "rooms", "measure", "minutes"]
    )
    return pd.DataFrame({"percent": mean, "low": low, "high": high}, index).round(2).reset_index()
