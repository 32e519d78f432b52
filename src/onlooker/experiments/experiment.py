"""What an experiment is: settings to run over seeds, and claims about the outcome."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from onlooker.experiments.claims import Claim
from onlooker.experiments.study import Run, Settings

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Experiment:
    """`run` and `settings` go to `run_study`; the other three read the table that it gives."""

    title: str
    run: Run
    settings: Settings
    claims: Callable[["pd.DataFrame"], list[Claim]]
    curves: Callable[["pd.DataFrame"], "pd.DataFrame"]
    figures: Callable[["pd.DataFrame"], Mapping[str, "Figure"]]  # by file name, without a suffix
