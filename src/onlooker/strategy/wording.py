"""A model's rules as sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from onlooker.bodies.body import Vocabulary
from onlooker.strategy.facts import preference_facts, situation_facts, step_columns
from onlooker.strategy.model import Model, Preference, Situation
from onlooker.strategy.phases import Trigger

WORTH_NAMING = 0.05  # the least probability of a value that a sentence names


@dataclass(frozen=True)
class Rule:
    """One rule, with its evidence. `str(rule)` says both."""

    sentence: str
    kind: Literal["situation", "preference", "change"]
    phase: int
    support: int = 0  # steps at which it had a say
    influence: float = 0.0  # bits a step that are lost without it
    probability: float | None = None  # of the choice that it names (first)
    duration: float | None = None  # steps for which that choice is kept up, on average
    factor: float | None = None  # what a preference multiplies the odds by

    def __str__(self) -> str:
        if self.kind == "change":
            return self.sentence
        evidence = f"{self.support:,} steps"
        if self.kind == "preference":
            evidence = (
                f"chosen in {self.probability:.0%} of {evidence}, {self.duration:.1f} in a row"
            )
        return f"{self.sentence} [{evidence}; {self.influence:.3f} bits]"


def list_rules(model: Model, vocabulary: Vocabulary, triggers: Sequence[Trigger]) -> list[Rule]:
    """Every rule. Changes of strategy lead, and the rest follow by influence."""
    rules = []
    for number, phase in enumerate(model.phases):
        for index in range(len(phase.situations)):
            rules.append(_situation_rule(model, vocabulary, number, index))
        rules += [_preference_rule(each, vocabulary, number) for each in phase.preferences]
    changes = [
        Rule(f"Go on to phase {number + 2} once {trigger.sentence(vocabulary)}.", "change", number)
        for number, trigger in enumerate(triggers)
    ]
    return changes + sorted(rules, key=lambda rule: -rule.influence)


def _situation_rule(model: Model, vocabulary: Vocabulary, phase: int, index: int) -> Rule:
    situations = model.phases[phase].situations
    situation = situations[index]
    if model.settings.follows_habit(vocabulary):
        sentence = "Other things being equal, move as the subjects do after a move like the last."
        return Rule(sentence, "situation", phase, situation.support)
    if situation.condition is None:
        opening = "Otherwise" if index else "Other things being equal"
    else:
        variable = situation_facts(vocabulary)[situation.condition.variable].variable
        opening = f"{'Else when' if index else 'When'} {situation.condition.clause(variable)}"
    if len(situations) > 1:
        opening = f"Situation {index + 1}. {opening}"
    controls = range(len(vocabulary.controls))
    choices = [_choices(model, situation, control) for control in controls]
    parts = []
    for control, own in zip(vocabulary.controls, choices, strict=True):
        phrases = [
            f"{control.values[value]} ({chance:.0%}"
            + (f", for {mean:.1f} ± {deviation:.1f} steps)" if model.settings.durations else ")")
            for chance, value, mean, deviation in own
        ]
        parts.append(_series(phrases, "or"))
    chance, _, mean, _ = choices[0][0]
    sentence = f"{opening}: {'; and '.join(parts)}."
    evidence = situation.support, situation.influence, chance
    return Rule(sentence, "situation", phase, *evidence, mean if model.settings.durations else None)


def _choices(
    model: Model, situation: Situation, control: int
) -> list[tuple[float, int, float, float]]:
    """The (probability, value, mean, deviation) of a control's likely values, likeliest first."""
    values, weights = np.array(model.actions)[:, control], np.array(situation.probabilities)
    means, deviations = (
        np.array(table)[:, control] for table in (situation.means, situation.deviations)
    )
    chances = np.bincount(values, weights)
    choices = []
    for value in np.flatnonzero(chances >= min(WORTH_NAMING, chances.max())).tolist():
        share = weights * (values == value) / chances[value]
        mean = float(share @ means)
        deviation = float(np.sqrt(share @ (deviations**2 + (means - mean) ** 2)))
        choices.append((float(chances[value]), value, mean, deviation))
    return sorted(choices, key=lambda choice: -choice[0])


def _preference_rule(preference: Preference, vocabulary: Vocabulary, phase: int) -> Rule:
    facts = preference_facts(vocabulary, preference.control)
    when, where = [], []
    for condition in preference.conditions:
        fact = facts[condition.variable]
        about_option = fact.column >= step_columns(vocabulary)
        (where if about_option else when).append(condition.clause(fact.variable))
    factor = preference.factor
    verb = "favour" if factor > 1 else "shun"
    sentence = f"{verb} a choice if {_series(where, 'and')}"
    if when:
        sentence = f"when {_series(when, 'and')}, {sentence}"
    odds = f"odds times {factor:.3g}" if factor > 1 else f"odds divided by {1 / factor:.3g}"
    sentence = f"{sentence[0].upper()}{sentence[1:]} ({odds})."
    evidence = preference.support, preference.influence, preference.chance, preference.duration
    return Rule(sentence, "preference", phase, *evidence, factor)


def _series(phrases: Sequence[str], word: str) -> str:
    return f" {word} ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))
