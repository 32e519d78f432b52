"""Synthetic searchers, written with none of the strategy's own code."""

import numpy as np
import pandas as pd
import pytest

import onlooker as ol
from onlooker.bodies.columns import Column, Columns
from onlooker.bodies.conditions import Condition
from onlooker.strategy.model import Model, RuleSet, Settings, Situation

NEIGHBOURS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])


def _room(seed):
    blocked = np.zeros((9, 9), bool)
    blocked[1::2, 1::2] = np.random.default_rng(seed).random((4, 4)) < 0.7
    return ol.Layout(blocked, start=(0.5, 0.5), goals=((8.5, 8.5),), name=f"room {seed}")


def _explore(layout, random, steps=60):
    """Ten times the odds for a cell that is new, and a fifth for going back."""
    path = [(0, 0)]
    while len(path) <= steps and path[-1] != (8, 8):
        cells = [tuple(c) for c in (path[-1] + NEIGHBOURS).tolist() if layout.is_floor(c)]
        odds = np.array([(1 if c in path else 10) / (5 if c in path[-2:] else 1) for c in cells])
        path.append(cells[random.choice(len(cells), p=odds / odds.sum())])
    return path


@pytest.fixture(scope="session")
def rooms():
    return [_room(seed) for seed in range(5)]


@pytest.fixture(scope="session")
def explorers(rooms):
    """Six subjects, each four times in the first four rooms."""
    random = np.random.default_rng(0)
    return [
        ol.Track(_explore(room, random), subject=f"s{subject}", layout=room)
        for room in rooms[:4]
        for subject in range(6)
        for _ in range(4)
    ]


@pytest.fixture(scope="session")
def explorer(explorers):
    return ol.Strategy.fit(explorers)


@pytest.fixture(scope="session")
def by_hand():
    """Two controls of two values, with one situation for a light that is on and one for the rest.

    The action states are (rest, down), (rest, up), (walk, down) and (walk, up).
    """

    def build(on, off, legs=(4.0, 0.0), arm=(6.0, 0.0), preferences=(), **settings):
        columns = Columns(
            (Column("light"),), (Column("legs", ("rest", "walk")), Column("arm", ("down", "up")))
        )
        durations = ((legs[0], arm[0]),) * 4, ((legs[1], arm[1]),) * 4
        situations = Situation(Condition("light"), on, *durations), Situation(None, off, *durations)
        actions = (0, 0), (0, 1), (1, 0), (1, 1)
        model = Model(actions, (RuleSet(situations, preferences),), Settings(**settings))
        return ol.TableStrategy(columns, model)

    return build


@pytest.fixture(scope="session")
def lights():
    """A light that is switched every 15 to 45 steps, and a column of noise."""

    def build(steps, seed=0):
        random = np.random.default_rng(seed)
        light = np.repeat(np.arange(steps) % 2, random.integers(15, 46, steps))[:steps]
        return pd.DataFrame({"light": light, "noise": random.random(steps)})

    return build
