"""Learning changes of strategy from logs.

A rough split says how behaviour changes. The trigger that best marks that change in every log, for
the fewest words, is then kept if the change is lasting and the situation does not explain it.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from onlooker.bodies.body import UNKNOWN, Recording, Vocabulary
from onlooker.bodies.conditions import Condition
from onlooker.strategy.phases import MAX_CONDITIONS, Trigger
from onlooker.strategy.phases_evidence import (
    Flags,
    Numbers,
    Values,
    best_split,
    is_lasting,
    is_unexplained,
    log_odds,
)

MAX_TRIGGERS = 3
SHORTEST_PHASE = 20  # steps, in the median log that has both phases
SMALLEST_SHARE = 0.03  # of all steps, in a phase
MOST_STEPS = 40_000  # more logs than this add nothing to the evidence
ROUGH_STEPS = 8_000
BEAM = 12
MOST_DOUBT = 10.0  # nats; a second log that agrees outweighs it


class _Logs(NamedTuple):
    """The stretches under study, end to end."""

    controls: Values  # [step, control]
    holds: Flags  # [step, condition]
    starts: Values  # [stretch]
    ends: Values

    def part(self, starts: Values, ends: Values) -> "_Logs":
        lengths = (ends - starts)[ends > starts]
        steps, stops = self.since(starts) & ~self.since(ends), np.cumsum(lengths)
        return _Logs(self.controls[steps], self.holds[steps], stops - lengths, stops)

    def since(self, moments: Values) -> Flags:
        """Which steps come at or after their stretch's moment."""
        return np.arange(len(self.controls)) >= np.repeat(moments, self.ends - self.starts)


class _Candidate(NamedTuple):
    trigger: Trigger
    moments: Values  # [stretch]: the step at which it fires, or the stretch's end


def find_triggers(recordings: Sequence[Recording], vocabulary: Vocabulary) -> tuple[Trigger, ...]:
    """The triggers that end each phase in turn: none, unless the evidence is strong."""
    recordings = recordings[:: 1 + sum(len(each.controls) for each in recordings) // MOST_STEPS]
    readings = np.concatenate([each.situation for each in recordings])
    conditions, holds = _conditions(readings, vocabulary)
    lengths = np.array([len(each.controls) for each in recordings])
    controls = np.concatenate([each.controls for each in recordings])
    logs = _Logs(controls, holds, np.cumsum(lengths) - lengths, np.cumsum(lengths))
    triggers: list[Trigger] = []
    while len(triggers) < MAX_TRIGGERS and (change := _change(logs, conditions)):
        # The plainest change need not be the first.
        while earlier := _change(before := logs.part(logs.starts, change.moments), conditions):
            moments = logs.starts.copy()
            moments[change.moments > logs.starts] += earlier.moments - before.starts
            change = _Candidate(earlier.trigger, moments)
        triggers.append(change.trigger)
        logs = logs.part(np.minimum(change.moments + 1, logs.ends), logs.ends)
    return tuple(triggers)


def _conditions(readings: np.ndarray, vocabulary: Vocabulary) -> tuple[list[Condition], Flags]:
    """Flags either way, and quantities at their quartiles. `holds` ends with a column of True."""
    conditions, columns = [], []
    for variable, values in zip(vocabulary.situation, readings.T, strict=True):
        known = values[np.isfinite(values)]
        if not len(known) or known.min() == known.max():
            continue
        cuts = [0.5] if variable.negation else np.quantile(known, [0.25, 0.5, 0.75]).tolist()
        for cut in sorted({float(f"{cut:.2g}") for cut in cuts}):
            conditions += [Condition(variable.name, cut, above) for above in (True, False)]
            columns += [values >= cut, values < cut]
    return conditions, np.array([*columns, np.ones(len(readings), dtype=bool)]).T


def _change(logs: _Logs, conditions: list[Condition]) -> _Candidate | None:
    known = np.flatnonzero((logs.controls != UNKNOWN).all(axis=1))
    if len(known) < 2 * SHORTEST_PHASE:
        return None
    controls, search = logs.controls[known], _Search(logs, conditions)
    limits = np.geomspace(SHORTEST_PHASE, (logs.ends - logs.starts).max(), 40).astype(int)
    rough = [*search.singles, *map(search.time_limit, np.unique(limits).tolist())]
    splits = [logs.since(each.moments) for each in rough if _is_sizeable(logs, each)]
    if not splits:
        return None
    few = known[:: 1 + len(known) // ROUGH_STEPS]
    sides = logs.holds[:, ::2]  # each condition stands for its opposite too
    split, condition = best_split(logs.controls[few], sides[few], np.array(splits)[:, few])
    context, after = sides[known, condition], splits[split][known]
    # A bout is one decision, however many steps it lasts.
    bout = min(len(known) / (1 + np.count_nonzero(np.diff(controls[:, 0]))), 8)
    for _ in range(2):
        odds = np.zeros(len(logs.controls))
        odds[known] = log_odds(controls, context, after) / bout
        change = search.best(odds)
        after = logs.since(change.moments)[known]
    real = (
        _is_sizeable(logs, change)
        and is_lasting(controls, context, after)
        and is_unexplained(controls, sides[known], after)
    )
    return change if real else None


def _is_sizeable(logs: _Logs, change: _Candidate) -> bool:
    early, late = change.moments - logs.starts, logs.ends - change.moments
    if min(early.sum(), late.sum()) < SMALLEST_SHARE * len(logs.controls):
        return False
    return bool(np.median(np.minimum(early, late)[late > 0]) >= SHORTEST_PHASE)


class _Search:
    """Triggers, grown one condition at a time, with the moments at which they fire."""

    def __init__(self, logs: _Logs, conditions: list[Condition]) -> None:
        self.logs, self.conditions = logs, conditions
        arises = logs.holds[:, :-1].copy()
        arises[1:] &= ~logs.holds[:-1, :-1]
        arises[logs.starts] = logs.holds[logs.starts, :-1]
        self.onsets = [np.append(np.flatnonzero(steps), len(steps)) for steps in arises.T]
        self.singles = [
            _Candidate(Trigger("set", (condition,)), self._next(onsets, logs.starts))
            for condition, onsets in zip(conditions, self.onsets, strict=True)
        ]

    def time_limit(self, steps: int) -> _Candidate:
        moments = np.minimum(self.logs.starts + steps, self.logs.ends)
        return _Candidate(Trigger("time", steps=steps), moments)

    def best(self, odds: Numbers) -> _Candidate:
        """The trigger that leaves the least of `odds` before it, plus the nats to name it."""
        logs, total = self.logs, np.append(0, np.cumsum(odds))
        ages = np.arange(len(odds)) - np.repeat(logs.starts, logs.ends - logs.starts)
        by_limit = np.cumsum(np.bincount(ages, odds))
        prices = dict(
            zip(self.conditions, map(self._price, self.singles, self.onsets), strict=True)
        )

        def cost(each: _Candidate) -> float:
            words = sum(prices[one] for one in each.trigger.conditions) or math.log(len(by_limit))
            return float((total[each.moments] - total[logs.starts]).sum() + words)

        found, level = [self.time_limit(int(by_limit.argmin()) + 1), *self.singles], self.singles
        for _ in range(MAX_CONDITIONS - 1):
            level = sorted((more for each in level for more in self._longer(each)), key=cost)[:BEAM]
            found += level
        return min(found, key=cost)

    def _price(self, single: _Candidate, onsets: Values) -> float:
        """The nats to name a condition, and more if it looks like an effect of the change.

        One that is long in coming and then comes all the time is brought about by the new
        behaviour, as losing touch is by leaving the wall.
        """
        waits, rests = single.moments - self.logs.starts, self.logs.ends - single.moments
        rate = (len(onsets) - 1 - np.count_nonzero(rests)) / max(rests.sum(), 1)
        return math.log(len(self.conditions) + 1) + float(min(rate * waits.mean(), MOST_DOUBT))

    def _longer(self, shorter: _Candidate) -> Iterator[_Candidate]:
        kind, so_far = shorter.trigger.kind, shorter.trigger.conditions
        for single, onsets in zip(self.singles, self.onsets, strict=True):
            conditions = so_far + single.trigger.conditions
            if kind == "set":
                yield _Candidate(
                    Trigger("set", conditions), np.minimum(shorter.moments, single.moments)
                )
            if kind == "sequence" or len(so_far) == 1:
                yield _Candidate(
                    Trigger("sequence", conditions), self._next(onsets, shorter.moments + 1)
                )

    def _next(self, onsets: Values, earliest: Values) -> Values:
        at = np.minimum(np.searchsorted(onsets, earliest), len(onsets) - 1)
        return np.minimum(onsets[at], self.logs.ends)
