"""Fitting the paper's model, on tables whose answers are known."""

import numpy as np
import pandas as pd
import pytest

import onlooker as ol
from onlooker.strategy.phases.triggers import Trigger

ON, OFF = (0.1, 0.2, 0.3, 0.4), (0.6, 0.1, 0.2, 0.1)


def fit(table, situation="light", **options):
    return ol.Strategy.fit_table(table, situation, ["legs", "arm"], **options)


@pytest.fixture(scope="module")
def known(by_hand):
    return by_hand(ON, OFF, legs=(5.0, 1.0), arm=(9.0, 2.0))


@pytest.fixture(scope="module")
def log(known, lights):
    table = lights(6000)
    return known.simulate(table).assign(noise=table.noise)


def errors(known, table):
    """The largest errors in the probabilities, the means and the deviations."""
    first, second = fit(table).model.phases[0].situations
    fitted = (first, second) if first.condition.above else (second, first)
    pairs = list(zip(fitted, known.model.phases[0].situations, strict=True))
    return np.array(
        [
            max(np.abs(np.subtract(getattr(a, name), getattr(b, name))).max() for a, b in pairs)
            for name in ("probabilities", "means", "deviations")
        ]
    )


def test_a_known_strategy_is_recovered_and_more_closely_with_more_data(known, lights):
    few, many = (errors(known, known.simulate(lights(steps))) for steps in (2000, 200_000))
    assert (many < [0.02, 0.15, 0.15]).all()
    assert (many < few).all()


def test_figure_3s_two_walks_differ_only_in_their_durations():
    slow, fast = np.tile([1, 0], 600), np.tile([1] * 6 + [0] * 6, 100)
    for moving, duration in (slow, 1), (fast, 6):
        matrices = ol.Strategy.fit_table(pd.DataFrame({"moving": moving}), [], "moving").matrices()
        assert matrices["moving mean"].tolist() == pytest.approx([duration] * 2, abs=0.02)


def test_untimed_probabilities_are_the_counts_with_a_light_prior():
    table = pd.DataFrame({"call": ["a"] * 60 + ["b"] * 30 + ["c"] * 10})
    matrices = ol.Strategy.fit_table(table, [], "call", durations=False).matrices()
    assert matrices.probability.tolist() == pytest.approx([0.6, 0.3, 0.1], abs=1e-3)


def test_noise_makes_no_situation(log):
    situations = fit(log, ["noise", "light"]).model.phases[0].situations
    assert [each.condition and each.condition.variable for each in situations] == ["light", None]


def test_overlapping_situations_are_put_in_order_and_an_unseen_one_has_a_rule():
    random = np.random.default_rng(0)
    hungry, chased = random.random((2, 3000)) < [[0.5], [0.2]]
    act = np.where(chased, "flee", np.where(hungry, "eat", "rest"))
    place = random.choice(["nest", "field"], 3000)
    table = pd.DataFrame({"hungry": hungry, "chased": chased, "place": place, "act": act})
    strategy = ol.Strategy.fit_table(table, ["place", "hungry", "chased"], "act", durations=False)
    names = [each.condition for each in strategy.model.phases[0].situations]
    assert [each and each.variable.partition("=")[0] for each in names] == [
        "chased",
        "hungry",
        None,
    ]
    new = pd.DataFrame({"hungry": [True] * 2, "chased": [True, False], "place": "moon"})
    assert strategy.simulate(new).act.tolist() == ["flee", "eat"]


def test_durations_predict_better_than_none(log):
    assert fit(log).bits(log) < 0.7 * fit(log, durations=False).bits(log)


def test_preferences_find_what_one_ordered_list_cannot():
    random = np.random.default_rng(0)
    cues = random.integers(2, size=(8000, 6))
    go = random.random(8000) < 1 / (1 + np.exp(3 - cues.sum(axis=1)))
    table = pd.DataFrame(cues, columns=list("abcdef")).assign(go=go)
    plain, rich = (
        ol.Strategy.fit_table(table, list("abcdef"), "go", durations=False, preferences=on)
        for on in (False, True)
    )
    assert rich.bits(table) < plain.bits(table) - 0.01


def test_a_change_of_strategy_is_kept_and_run():
    call = np.tile(["a"] * 50 + ["b"] * 50, 4)
    table = pd.DataFrame({"log": np.repeat(range(4), 100), "call": call})
    change = [Trigger("time", steps=50)]
    strategy = ol.Strategy.fit_table(table, [], "call", "log", durations=False, phases=change)
    assert strategy.rules[0].sentence == "Go on to phase 2 once 50 steps have passed."
    assert (strategy.simulate(table, "log").call == call).mean() > 0.97


def test_interleaved_episodes_are_told_apart(log):
    logs = log.assign(log=np.repeat(["x", "y"], 3000), row=np.tile(range(3000), 2))
    mixed = logs.sort_values(["row", "log"])
    assert fit(mixed, episode="log").model == fit(logs, episode="log").model


def test_a_file_gives_what_its_frame_gives(log, tmp_path):
    log.rename(columns=str.upper).to_csv(tmp_path / "log.csv", sep=";", index=False)
    assert fit(tmp_path / "log.csv").model == fit(log).model


def test_spellings_of_a_word_are_one_value_but_short_codes_keep_their_case():
    table = pd.DataFrame({"zone": ["nest", "nest", "Nest", "nest. "], "call": [*"aAaA"]})
    columns = ol.Strategy.fit_table(table, "zone", "call").columns
    assert (columns.situation[0].values, columns.controls[0].values) == (("nest",), ("A", "a"))


def test_a_choice_that_never_ended_by_itself_is_given_no_figure(lights):
    table = lights(600).assign(gait=lambda table: np.where(table.light, "run", "rest"))
    assert "while the situation lasts" in ol.Strategy.fit_table(table, "light", "gait").summary()


def test_a_blank_control_is_a_gap(log):
    holed = log.assign(arm=log.arm.mask(log.index % 100 == 0))
    assert fit(holed).source.steps == 5940


def test_it_is_saved_and_loaded(log, tmp_path):
    strategy = fit(log)
    strategy.save(tmp_path / "table.json")
    assert (
        ol.TableStrategy.load(tmp_path / "table.json").simulate(log).equals(strategy.simulate(log))
    )
    with pytest.raises(ol.InputError, match=r"TableStrategy\.load"):
        ol.Strategy.load(tmp_path / "table.json")


@pytest.mark.parametrize(
    ("situation", "controls", "message"),
    [
        ("lamp", "legs", "no column 'lamp'"),
        ("light", "noise", "6,000 different values"),
        ("legs", "legs", "named twice"),
        ("light", [], "needs a control column"),
    ],
)
def test_unusable_columns_are_named(log, situation, controls, message):
    with pytest.raises(ol.InputError, match=message):
        ol.Strategy.fit_table(log, situation, controls)


def test_too_many_controls_are_refused_before_any_work():
    table = pd.DataFrame(np.random.default_rng(0).integers(60, size=(500, 12))).add_prefix("c")
    with pytest.raises(ol.InputError, match="at most 8"):
        ol.Strategy.fit_table(table, [], list(table))


def test_a_stray_word_among_measurements_is_named(log):
    spoilt = log.assign(light=log.light.astype(object).mask(log.index == 7, "dim?"))
    with pytest.raises(ol.InputError, match=r"dim\?"):
        fit(spoilt.assign(light=log.noise.astype(object).mask(log.index == 7, "dim?")))
    with pytest.raises(ol.InputError, match="held numbers"):
        fit(log).bits(spoilt)


def test_a_value_that_the_fit_never_met_is_named(log):
    with pytest.raises(ol.InputError, match="never met 'hop'"):
        fit(log).bits(log.assign(legs="hop"))
