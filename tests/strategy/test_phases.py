import numpy as np
import pytest

import onlooker as ol
from onlooker.bodies.body import UNKNOWN, Control, Recording, Variable, Vocabulary
from onlooker.bodies.conditions import Condition
from onlooker.strategy.phases.search import find_triggers
from onlooker.strategy.phases.triggers import Trigger, advance_phase, pack_triggers

NAMES = ("bell", "light", "cold", "wet")
VOCABULARY = Vocabulary(
    (Control("move", ("rest", "walk", "run")),),
    tuple(Variable(name, f"it is {name}", f"it is not {name}") for name in NAMES),
)
BELL, LIGHT = Condition("bell"), Condition("light")


def phases(triggers, situation):
    packed, progress = pack_triggers(triggers, VOCABULARY), np.zeros(4, dtype=np.int64)
    return np.array([advance_phase(packed, progress, row) for row in np.float32(situation)])


@pytest.mark.parametrize(
    ("triggers", "expected"),
    [
        ([], "00000000"),
        ([Trigger("set", (BELL, LIGHT))], "01111111"),
        ([Trigger("set", (BELL,))], "00111111"),
        ([Trigger("sequence", (BELL, LIGHT))], "00000111"),
        ([Trigger("sequence", (BELL, BELL))], "00000011"),
        ([Trigger("time", steps=3)], "00011111"),
        ([Trigger("set", (BELL,)), Trigger("time", steps=2)], "00111222"),
    ],
)
def test_triggers_fire_when_they_should(triggers, expected):
    bell, light = [0, 0, 1, 1, 0, 0, 1, 0], [0, 1, 0, 0, 0, 1, 0, 0]
    situation = np.column_stack([bell, light, np.zeros((8, 2))]).copy()
    assert "".join(map(str, phases(triggers, situation))) == expected


def log(seed, triggers, rules, steps=600, cold_from=0):
    """Bouts of about six steps. `rules[phase][cold]` is the favourite move."""
    rng = np.random.default_rng(seed)
    weather = np.cumsum(rng.random((steps, 2)) < 0.1, axis=0) % 2
    weather[:cold_from, 0] = 0
    situation = np.column_stack([rng.random((steps, 2)) < 0.008, weather]).astype(np.float32)
    phase, moves = phases(triggers, situation), []
    for step, cold in enumerate(weather[:, 0]):
        news = step == 0 or cold != weather[step - 1, 0] or phase[step] != phase[step - 1]
        if news or rng.random() < 0.15:
            move = rules[phase[step]][cold] if rng.random() < 0.8 else rng.integers(3)
        moves.append([move])
    controls = np.array([*moves[:-1], [UNKNOWN]])
    nothing = np.zeros((steps, 3, 0), dtype=np.float32)
    return Recording(situation, nothing, np.ones((steps, 3), bool), np.zeros((steps, 2)), controls)


@pytest.mark.parametrize(
    "trigger",
    [
        Trigger("set", (BELL,)),
        Trigger("set", (BELL, LIGHT)),
        Trigger("sequence", (BELL, LIGHT)),
        Trigger("sequence", (LIGHT, LIGHT)),
        Trigger("time", steps=150),
    ],
)
@pytest.mark.parametrize("rules", [[(0, 1), (2, 2)], [(0, 1), (1, 0)]], ids=["new", "swapped"])
def test_each_kind_of_trigger_is_learnt(trigger, rules):
    (found,) = find_triggers([log(seed, [trigger], rules) for seed in range(8)], VOCABULARY)
    assert found.kind == trigger.kind
    assert abs(found.steps - trigger.steps) <= 3
    order = set if trigger.kind == "set" else tuple
    assert order(found.conditions) == order(trigger.conditions)


def test_two_changes_are_learnt_in_order():
    triggers = (Trigger("set", (BELL,)), Trigger("set", (LIGHT,)))
    logs = [log(seed, triggers, [(0, 0), (0, 1), (2, 2)]) for seed in range(12)]
    assert find_triggers(logs, VOCABULARY) == triggers


@pytest.mark.parametrize("count", [1, 5])
def test_no_change_is_invented(count):
    for seed in range(10):
        logs = [log((seed, each), [], [(0, 1)]) for each in range(count)]
        assert find_triggers(logs, VOCABULARY) == ()


def test_a_change_in_the_situation_is_not_a_change_of_strategy():
    logs = [log(seed, [], [(0, 2)], cold_from=300) for seed in range(10)]
    assert find_triggers(logs, VOCABULARY) == ()


def test_differences_between_subjects_are_not_a_change_of_strategy():
    logs = [log(seed, [], [(seed % 3,) * 2], steps=300 + 300 * (seed % 3)) for seed in range(6)]
    assert find_triggers(logs, VOCABULARY) == ()


def test_a_subject_who_never_meets_a_situation_does_not_make_it_a_trigger():
    logs = [log(seed, [], [(2, 2)]) for seed in range(6)] + [log(6, [], [(0, 0)])]
    logs[-1].situation[:, 0] = 0
    for each in logs[:-1]:
        each.situation[35, 0] = 1
    assert find_triggers(logs, VOCABULARY) == ()


def test_logs_too_short_to_tell_have_no_change():
    assert find_triggers([log(0, [], [(0, 1)], steps=2)], VOCABULARY) == ()


def test_a_trigger_is_put_into_words():
    trigger = Trigger("sequence", (BELL, Condition("wet", above=False)))
    assert trigger.sentence(VOCABULARY) == "it is bell, and then it is not wet"


def test_unsound_triggers_are_refused():
    with pytest.raises(ol.InputError, match="cannot fire"):
        Trigger("set", (BELL,) * 4)
    with pytest.raises(ol.InputError, match="'thunder'"):
        pack_triggers([Trigger("set", (Condition("thunder"),))], VOCABULARY)
