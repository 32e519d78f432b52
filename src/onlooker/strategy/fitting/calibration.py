"""Make a walker cover as much ground as its subjects did.

Rules that predict the next stride best are a little too wavering to run, because a subject holds
to a purpose that its track does not show. Each slip is small, but slips add up: the walker passes
doors and lingers in dead ends. So two rules that draw it to openings are weighted by simulation.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from onlooker.bodies.body import Body, Recording
from onlooker.bodies.conditions import Condition
from onlooker.bodies.walker.clock import clock_of
from onlooker.bodies.walker.terrain import layout_of
from onlooker.strategy.fitting.choices import Choices
from onlooker.strategy.fitting.preferences import describe
from onlooker.strategy.model import Model, Preference, RuleSet
from onlooker.strategy.program import assemble
from onlooker.strategy.scoring.realism import coverage_curves
from onlooker.strategy.simulation import Simulator
from onlooker.strategy.steps import Steps
from onlooker.tracks.track import Track

# Each rule, and its factor at full strength.
URGES = {(Condition("way:pull_after", 30),): 4.0, (Condition("way:leadward", 0.5),): 2.0}
STRIDES = 20_000  # simulated at each of two strengths
FEWEST_TRACKS = 10
FEWEST_RULES = 10
SURE = 2.0  # standard errors


def calibrate(
    body: Body, model: Model, tracks: Sequence[Track], recordings: Sequence[Recording], seed: int
) -> Model:
    """The model with `URGES` strong enough to close any clear shortfall in coverage."""
    suited = body.kind == "walker" and model.settings.preferences and len(model.phases) == 1
    if not suited or model.settings.max_rules < FEWEST_RULES or len(tracks) < FEWEST_TRACKS:
        return model
    order = np.random.default_rng(seed).permutation(len(tracks))
    lengths = np.cumsum([len(recordings[at].controls) for at in order])
    chosen = order[: max(lengths.searchsorted(STRIDES), FEWEST_TRACKS)]
    sample = [tracks[at] for at in chosen]

    before = _shortfalls(body, model, sample, seed)
    if not _surely_positive(before):
        return model
    gains = before - _shortfalls(body, _urged(model, 1.0), sample, seed)
    if not _surely_positive(gains):
        return model
    model = _urged(model, min(before.mean() / gains.mean(), 1.0))
    steps = Steps.join([recordings[at] for at in chosen], body.vocabulary, ())
    return _with_evidence(model, steps, sum(len(each.controls) - 1 for each in recordings))


def _shortfalls(
    body: Body, model: Model, tracks: Sequence[Track], seed: int
) -> NDArray[np.float64]:
    """[track]: the log of the ground that it covers, over that of a run as long from its start."""
    simulator = Simulator(body, assemble(model, body.vocabulary), ())
    shortfalls = []
    for track, random in zip(tracks, np.random.default_rng(seed).spawn(len(tracks)), strict=True):
        layout = layout_of(track)
        on_floor = track.xy[layout.is_floor(track.xy)]
        steps = min(int(clock_of(track)[-1] / body.step_seconds), STRIDES // FEWEST_TRACKS)
        if steps and len(on_floor):
            run = simulator.run(layout, tuple(on_floor[0]), steps, False, random)
            real, simulated = coverage_curves([track, run], [steps * body.step_seconds])[:, 0]
            shortfalls.append(math.log(max(real, 1e-3) / max(simulated, 1e-3)))
    return np.array(shortfalls)


def _surely_positive(values: NDArray[np.float64]) -> bool:
    return len(values) > 1 and bool(values.mean() * math.sqrt(len(values)) > SURE * values.std())


def _urged(model: Model, strength: float) -> Model:
    """The model with the urges added to like rules, or in place of its least influential ones."""
    (phase,) = model.phases
    rules = {each.conditions: each for each in phase.preferences}
    urges = []
    for conditions, factor in URGES.items():
        rule = rules.pop(conditions, Preference(0, conditions, 1.0))
        urges.append(replace(rule, factor=rule.factor * factor**strength))
    others = sorted(rules.values(), key=lambda each: -each.influence)
    room = model.settings.max_rules - len(phase.situations) - len(urges)
    return replace(model, phases=(RuleSet(phase.situations, (*urges, *others[:room])),))


def _with_evidence(model: Model, steps: Steps, total: int) -> Model:
    """The model with its urges' evidence, from some of the `total` steps that were fitted on."""
    (phase,) = model.phases
    known, count = np.flatnonzero(steps.known), len(URGES)
    urges, others = phase.preferences[:count], phase.preferences[count:]
    without = replace(model, phases=(RuleSet(phase.situations, others),))
    choices = Choices(steps, assemble(without, steps.vocabulary), 0, known)
    described = describe(choices, list(URGES), np.log([each.factor for each in urges]))
    scaled = [
        replace(
            each,
            support=round(each.support * total / len(known)),
            influence=each.influence / math.log(2) / len(known),
        )
        for each in described
    ]
    return replace(model, phases=(RuleSet(phase.situations, (*scaled, *others)),))
