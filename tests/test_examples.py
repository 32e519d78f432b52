import runpy
from pathlib import Path

import onlooker as ol
from onlooker.layouts import generate

EXAMPLES = Path(__file__).parent.parent / "examples"


def test_simulated_searchers_save_a_learner_episodes_in_new_rooms():
    example = runpy.run_path(str(EXAMPLES / "simulated_mentors.py"))
    strategy = ol.Strategy.fit(example["synthetic_tracks"](), senses=["goal"])
    runs = [example["wasted_episodes"](strategy, generate.rooms(31, s), s) for s in range(5)]
    mentored, alone = (
        sum(run[who] for run in runs) for who in ("simulated searchers", "no mentor")
    )
    assert mentored < alone / 2
