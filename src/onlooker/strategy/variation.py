"""The rules on which subjects may part from the pool, and each subject's evidence about them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from onlooker.bodies.conditions import Condition
from onlooker.strategy.choices import Choices, Conjunction
from onlooker.strategy.fitting import list_choices
from onlooker.strategy.model import Model
from onlooker.strategy.steps import Steps
from onlooker.strategy.thresholds import find_thresholds

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

NOVELTY = 0.2  # the share of a plain rule's information that the rules before it must leave over


@dataclass(frozen=True, eq=False)
class Variation:
    """One control in one phase: the pool's rules, then plain ones that the pool did without.

    Where half the subjects favour the left and half the right, the pool has no rule about either.
    """

    phase: int
    choices: Choices
    rules: list[Conjunction]
    weights: Floats  # the pool's log factors; 0 for the plain rules
    pooled: int  # how many of the rules are the pool's

    @cached_property
    def design(self) -> NDArray[np.bool_]:
        return self.choices.design(self.rules)

    def evidence(self, weights: Floats, parts: list[Ints]) -> tuple[Floats, Floats]:
        """The gradient [part, rule] and information [part, rule, rule] in parts of the choices."""
        chances = self.choices.chances(self.design, weights)
        found = [self.choices.expand(self.design, chances, part) for part in parts]
        return np.array([each[0] for each in found]), np.array([each[1] for each in found])


def list_variations(steps: Steps, model: Model, sample: Ints) -> Iterator[Variation]:
    """One for each phase and control that had a choice to make among the sampled steps."""
    for (phase, control), choices in list_choices(steps, model, sample).items():
        own = [each for each in model.phases[phase].preferences if each.control == control]
        rules = [each.conditions for each in own]
        weights = np.log([each.factor for each in own])
        if len(choices.steps):
            plain = _novel(choices, rules, weights, list(_plain_rules(choices)))
            yield Variation(phase, choices, rules + plain, np.pad(weights, (0, len(plain))), len(own))


def _plain_rules(choices: Choices) -> Iterator[Conjunction]:
    """A rule for each thing known of an option; a quantity is cut where it best halves them."""
    for name, fact in choices.named.items():
        if fact.column < choices.first_option_column:
            continue
        if fact.category is not None:
            yield (Condition(name),)
            continue
        readings = choices.columns[fact.column][choices.base > 0]
        if cuts := list(find_thresholds(fact.variable, readings)):
            yield (Condition(name, min(cuts, key=lambda cut: abs(np.mean(readings >= cut) - 0.5))),)


def _novel(
    choices: Choices, rules: list[Conjunction], weights: Floats, plain: list[Conjunction]
) -> list[Conjunction]:
    """The plain rules that say something new. One that repeats others would blur their odds."""
    design = choices.design(rules + plain)
    chances = choices.chances(design[: len(rules)], weights)
    left = choices.expand(design, chances).information
    whole, kept = left.diagonal().copy(), []
    for at, rule in enumerate(rules + plain):
        is_plain = at >= len(rules)
        if left[at, at] > (max(NOVELTY * whole[at], 1.0) if is_plain else 1e-3):
            left = left - np.outer(left[at], left[at]) / left[at, at]
            kept += [rule] * is_plain
    return kept
