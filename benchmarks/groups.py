"""Individuals and groups on real recordings: python benchmarks/groups.py DATA [PART]"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import onlooker as ol
from onlooker.strategy.fitting.fit import fit_model
from onlooker.strategy.subjects.groups import compare_rules

KNEW_GOAL = ("touch", "sight", "goal")


def recordings(data):
    """Each set's tracks, and what its subjects knew."""
    maze, water = data / "humans_rats_tartarus", data / "rats_water_maze"
    grid = data / "humans_grid_search"
    return {
        "rats": (ol.read_tracks(maze / "tracks_rat.csv", maze / "layouts"), KNEW_GOAL),
        "people": (ol.read_tracks(maze / "tracks_human.csv", maze / "layouts"), KNEW_GOAL),
        "grid search": (ol.read_tracks(grid / "tracks", grid / "layouts"), None),
        "water maze": (
            ol.read_tracks(water / "tracks.csv", water / "arena.json", trials=water / "trials.csv"),
            None,
        ),
    }


def individuals(sets, most=20):
    """Bits a step on a third of each subject's trials, for subjects that the pool never saw."""
    for name, (tracks, senses) in sets.items():
        subjects, rows = list(ol.group_tracks(tracks, "subject").values()), []
        for half in (0, 1):
            pool = ol.Strategy.fit(
                [t for own in subjects[1 - half :: 2] for t in own], senses=senses
            )
            shown = [[t for at, t in enumerate(own) if at % 3 != 1] for own in subjects[half::2]]
            together = pool.individuals([track for own in shown for track in own])
            for own, taught in list(zip(subjects[half::2], shown, strict=True))[: most // 2]:
                alone = fit_model(pool.record(taught), 1, pool.model.settings, 0, lambda _: None)
                rivals = pool, ol.Strategy(pool.body, alone), pool.individual(taught)
                held = pool.record(own[1::3])
                rows.append(
                    [held.bits(s.program).mean() for s in (*rivals, together[own[0].subject])]
                )
        bits = np.array(rows)
        wins = (bits[:, 3] < bits[:, :2].min(axis=1)).sum()
        print(
            f"{name}: pool, alone, individual, individuals {bits.mean(axis=0).round(3)};", end=" "
        )
        print(f"individuals beats the first two for {wins} of {len(bits)}", flush=True)


def species(sets):
    print(ol.compare_groups({name: sets[name][0] for name in ("rats", "people")}, senses=KNEW_GOAL))


def null_splits(sets):
    """How often halves drawn by lot are said to differ. The rules are blind to the halves."""
    for name, splits in {"people": 100, "grid search": 100, "water maze": 30}.items():
        tracks, senses = sets[name]
        tracks = [t for own in list(ol.group_tracks(tracks, "subject").values())[:20] for t in own]
        pool = ol.Strategy.fit(tracks, senses=senses, max_rules=20)
        steps, random = pool.record(tracks), np.random.default_rng(0)
        names, owners = np.unique([track.subject for track in tracks], return_inverse=True)
        alarms = 0
        for _ in range(splits):
            sides = (random.permutation(len(names)) % 2)[owners]
            alarms += any(r["differs"] for r in compare_rules(pool, steps, sides, owners, 0.95, 0))
        print(f"{name}: {alarms} of {splits} splits of {len(names)} subjects", flush=True)


def planted(sets, trials=20):
    """Synthetic people, each with odds of their own; in one group, one rule's odds are doubled."""
    tracks, senses = sets["people"]
    pool, random = ol.Strategy.fit(tracks, senses=senses, max_rules=20), np.random.default_rng(0)
    (phase,), owners = pool.model.phases, np.repeat(np.arange(20), 100)
    found = others = 0
    for trial in range(trials):
        runs = []
        for subject in range(20):
            factors = np.exp(random.normal(0, 0.15, len(phase.preferences)))
            factors[trial % len(factors)] *= 1 + subject % 2
            own = [
                replace(p, factor=p.factor * f)
                for p, f in zip(phase.preferences, factors, strict=True)
            ]
            model = replace(pool.model, phases=(replace(phase, preferences=tuple(own)),))
            strategy = ol.Strategy(pool.body, model)
            for real in (tracks[at] for at in random.choice(len(tracks), 20)):
                seed = int(random.integers(2**31))
                runs += strategy.simulate(real.layout, real.xy[0], steps=60, runs=5, seed=seed)
        rows = compare_rules(pool, pool.record(runs), owners % 2, owners, 0.95, 0)
        named = {at for at, row in enumerate(rows) if row["differs"]}
        found += trial % len(factors) in named
        others += bool(named - {trial % len(factors)})
    print(f"The doubled rule is named in {found} of {trials} trials, and another in {others}.")


if __name__ == "__main__":
    sets = recordings(Path(sys.argv[1]))
    for part in (individuals, species, null_splits, planted):
        if sys.argv[2:] in ([], [part.__name__]):
            part(sets)
