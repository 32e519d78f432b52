"""Learning the body once: what each action does wherever nothing is in its way.

`pool[action, effect]` is the chance that the action attempts that displacement. The attempt
succeeds if the state ahead is *floor* and the link to it is *open*; otherwise the learner stays.
Each row is then either as the pool says or a law to itself, and its `fit` is the chance of the first.
"""

import math

import numpy as np
from numpy.typing import NDArray

from onlooker.learning.memory import NONE, Memory, inlined, lean

SURE = 0.97  # the most that one failed attempt proves
FREAK = 1e-4  # the chance of an outcome that the pool has no place for
ENOUGH = 16  # tries of one row; more give it no more say in the pool


@inlined
def _open_rate(memory: Memory, state: int, effect: int) -> float:
    shown = memory.links[state, effect].shown
    return float(memory.rules[0].open_shown if shown else memory.effects[effect].open)


@inlined
def _floor_rate(memory: Memory, state: int) -> float:
    rules = memory.rules[0]
    return float(rules.floor_watched if memory.states[state].sightings else rules.floor_unseen)


@inlined
def passable(memory: Memory, state: int, effect: int) -> float:
    """The chance that an attempt along this link would succeed."""
    link = memory.links[state, effect]
    if link.taken or link.ahead == NONE:
        return 1.0 if link.taken else 0.0
    rate = _open_rate(memory, state, effect)
    return float(
        memory.states[link.ahead].floor * rate * link.doubt / (rate * link.doubt + 1 - rate)
    )


@lean
def weigh_links(memory: Memory, state: int) -> None:
    """Count the tries that should have taken each link out of a state, and did not."""
    for effect in range(len(memory.effects)):
        link, doubt, able = memory.links[state, effect], 1.0, 0.0
        if not link.taken:
            for action in range(memory.rules[0].actions):
                row, share = memory.rows[state, action], memory.pool[action, effect]
                able += 0.0 if row.masked else share
                if row.count and share:
                    doubt *= (1 - SURE * share) ** row.count
            link.doubt = doubt if able else 0.0


@lean
def weigh_floor(memory: Memory, state: int) -> None:
    """Judge whether a state can be entered, and so how far to rely on each link into it."""
    there, rules, prior = memory.states[state], memory.rules[0], _floor_rate(memory, state)
    floor = prior
    for effect in range(len(memory.effects)):
        source = memory.links[state, effect].behind
        if source != NONE:
            floor *= 1 - _open_rate(memory, source, effect) * (
                1 - memory.links[source, effect].doubt
            )
    there.floor = 1.0 if there.visited else floor / (floor + 1 - prior)
    for effect in range(len(memory.effects)):
        source = memory.links[state, effect].behind
        if source != NONE:
            chance = passable(memory, source, effect)
            if memory.links[source, effect].taken:
                chance = 1.0
            elif rules.exploring:  # whatever has not been put in doubt is taken to be clear
                chance = min(1.0, chance / (prior * _open_rate(memory, source, effect) ** 0.25))
                chance *= chance
            elif rules.found and not (there.visited or there.sightings):
                chance = 0.5 * chance**3
            else:
                chance *= chance
            memory.links[source, effect].chance = chance


@lean
def evidence(memory: Memory, state: int, action: int) -> float:
    """The log Bayes factor for a row's outcomes coming from the pool, not from a law of its own."""
    row = memory.rows[state, action]
    stay = 1.0
    for effect in range(len(memory.effects)):
        stay -= memory.pool[action, effect] * passable(memory, state, effect)
    total, at = math.lgamma(row.count + 1.0), row.first
    while at != NONE:
        edge = memory.edges[at]
        there, chance = memory.states[edge.target], FREAK
        if abs(edge.reward - there.reward) <= 0.01 * abs(edge.reward) and edge.ended == there.ends:
            if edge.target == state:
                chance = max(stay, 0.01)
            elif edge.effect != NONE:
                chance = max(memory.pool[action, edge.effect], 0.01)
        own = 0.5 * chance + 0.05
        total += edge.count * math.log(chance) + math.lgamma(own) - math.lgamma(edge.count + own)
        at = edge.next
    return total


@lean
def weigh_row(memory: Memory, state: int, action: int) -> None:
    """Set a row's `fit` and `lure`."""
    row, rules, fit = memory.rows[state, action], memory.rules[0], memory.actions[action].fit
    unknown = 1.0
    if row.count:
        if len(memory.effects):
            fit /= fit + (1 - fit) * math.exp(min(-evidence(memory, state, action), 50.0))
        unknown = max(rules.slip**row.count, 1e-6 / row.count**2)
    unknown *= max(1 - fit, 1e-6)  # the chance that its usual outcome is neither seen nor foreseen
    row.fit = 1.0 if fit > 0.98 else 0.0 if fit < 0.02 else fit
    row.lure = unknown / (unknown + 1 - rules.discount)  # about a discount for 1 / unknown steps


@lean
def weigh_state(memory: Memory, state: int) -> None:
    """Bring up to date all that rests on what happened in a state, or give a new one its priors."""
    weigh_links(memory, state)
    weigh_floor(memory, state)
    for effect in range(len(memory.effects)):
        link = memory.links[state, effect]
        if link.ahead != NONE and not (link.taken and link.chance == 1):
            weigh_floor(memory, link.ahead)


@lean
def refit(memory: Memory, sums: NDArray[np.float64]) -> None:
    """One round of expectation and maximisation. `sums` is room for [2, action + 1, effect + 2]."""
    rules, states, actions = memory.rules[0], memory.now[0].states, memory.rules[0].actions
    effects = len(memory.effects)
    hits, tries = sums[0], sums[1]
    for at in range(memory.now[0].edges):
        edge = memory.edges[at]
        if edge.row < actions and edge.effect != NONE:
            count = memory.rows[edge.source, edge.row].count
            hits[edge.row, edge.effect] += edge.count * min(1.0, ENOUGH / count)
    shown = shown_tests = 0.0
    for state in range(states):
        for effect in range(effects if memory.states[state].visited else 0):
            link, chance = memory.links[state, effect], passable(memory, state, effect)
            for action in range(actions):
                tries[action, effect] += chance * min(memory.rows[state, action].count, ENOUGH)
            if link.ahead != NONE:
                there = memory.states[link.ahead]
                tested = 1.0 if link.taken else 1.0 - link.doubt
                if link.shown:
                    shown += link.taken
                    shown_tests += tested * there.floor
                else:
                    hits[actions, effect] += link.taken
                    tries[actions, effect] += tested * there.floor
                kind = effects + (there.sightings > 0)
                hits[actions, kind] += tested * there.floor
                tries[actions, kind] += tested
    rules.open_shown = (shown + 4.9) / (shown_tests + 5)
    rules.floor_unseen = (hits[actions, effects] + 3) / (tries[actions, effects] + 4)
    rules.floor_watched = (hits[actions, effects + 1] + 9.8) / (tries[actions, effects + 1] + 10)
    for effect in range(effects):
        memory.effects[effect].open = (hits[actions, effect] + 1.9) / (tries[actions, effect] + 2)
    for action in range(actions):
        total = 0.0
        for effect in range(effects):
            memory.pool[action, effect] = hits[action, effect] / max(tries[action, effect], 1e-9)
            total += memory.pool[action, effect]
        for effect in range(effects):
            memory.pool[action, effect] /= max(total, 1.0)
    for state in range(states):
        if memory.states[state].visited:
            weigh_links(memory, state)


@lean
def reweigh(memory: Memory) -> None:
    """Apply the pool and the rules to every state, and see how widely each action fits."""
    states = memory.now[0].states
    for state in range(states):
        weigh_floor(memory, state)
    for action in range(memory.rules[0].actions):
        odd = 0
        for state in range(states if len(memory.effects) else 0):
            if memory.rows[state, action].count:
                odd += evidence(memory, state, action) < -2.5
        record = memory.actions[action]
        telling = min(record.tried, record.moved + 0.1 * record.tried + odd)
        record.fit = max(0.0, 1 - (odd + 0.5) / (telling + 0.5)) if len(memory.effects) else 0.0
        for state in range(states):
            weigh_row(memory, state, action)
