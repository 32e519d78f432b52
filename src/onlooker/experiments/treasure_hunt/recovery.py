"""Fitting on the runs of a known strategy, gives it back."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from onlooker.bodies.walker.handed import WAYS, HandedWalker
from onlooker.experiments.claims import Claim, at_most, undercuts
from onlooker.experiments.treasure_hunt.measures import Floats
from onlooker.experiments.treasure_hunt.written import KNOWN, write_strategy
from onlooker.layouts.layout import Layout
from onlooker.strategy.strategy import Strategy
from onlooker.tracks.track import Track

MINUTES = (3, 15, 75)
ERRORS = {  # what is compared, its unit, and the most that counts as recovered
    "probabilities": ("% of total variation", 5),
    "mean durations": ("% off", 10),
    "deviations of durations": ("% off", 20),
}


def measure(room: Layout, seed: int) -> dict[str, Any]:
    """The errors [minutes of log, ERRORS], in the situations that a further run meets."""
    known = write_strategy(KNOWN, HandedWalker())
    test, log = known.simulate(room, seconds=60 * MINUTES[-1], runs=2, seed=seed, until_goal=False)
    # It never follows anything, and is labelled so, lest brushing past a wall be taken for that.
    log = replace(log, extra={"following": np.full(len(log), "none")})
    test = test.between(0, 600)
    chances, *durations = _matrices(known, test)
    errors = []
    for minutes in MINUTES:
        fitted = Strategy.fit([log.between(0, 60 * minutes)], preferences=False, phases=False)
        found_chances, *found = _matrices(fitted, test)
        apart = abs(found_chances - chances).sum(axis=1) / 2
        off = [
            (chances * abs(a / b - 1)).sum(axis=1) for a, b in zip(found, durations, strict=True)
        ]
        errors.append(100 * np.mean([apart, *off], axis=1))
    return {"recovery": errors}


def _matrices(strategy: Strategy, track: Track) -> Floats:
    """[(probability, mean, deviation), step, value of the legs], in each step's situation."""
    situations = strategy.model.phases[0].situations
    legs = np.array(strategy.model.actions)[:, :1] == np.arange(WAYS)
    rows = []
    for each in situations:
        weights = legs * (np.array(each.probabilities)[:, None] + 1e-12)
        chances = weights.sum(axis=0)
        durations = np.array([each.means, each.deviations])[..., 0] @ weights / chances
        rows.append([chances, *durations])
    steps = strategy.record([track])
    met = np.array(rows)[steps.situations([c for s in situations if (c := s.condition)])]
    met[:, 0] *= steps.percepts.allowed  # the chance of what cannot be done means nothing
    met[:, 0] /= met[:, 0].sum(axis=1, keepdims=True)
    return np.asarray(met.swapaxes(0, 1))


def claims(runs: pd.DataFrame) -> list[Claim]:
    errors, found = np.stack(list(runs["recovery"])).T, []
    for (what, (unit, most)), (least_data, _, most_data) in zip(
        ERRORS.items(), errors, strict=True
    ):
        recovered = (
            f"A known strategy's {what} are recovered to {most}% from {MINUTES[-1]} minutes."
        )
        closer = f"Its {what} are closer than from {MINUTES[0]} minutes."
        found += [
            at_most(recovered, most_data, most, unit),
            undercuts(closer, most_data, least_data, unit),
        ]
    return found
