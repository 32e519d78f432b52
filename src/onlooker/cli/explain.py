"""`onlooker explain`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from onlooker.cli.output import Output

if TYPE_CHECKING:
    from onlooker.report.page import Report
    from onlooker.strategy.strategy import Strategy

Saved = Annotated[Path, Argument(metavar="STRATEGY", help="The file or folder that `fit` wrote.")]


def explain(saved: Saved, output: Output) -> "Report":
    """Say a strategy's rules in plain sentences, the most influential first."""
    output.claim("explain", [saved])
    strategy = load_strategy(saved)
    return replace(describe(strategy), printed=strategy.explain())


def load_strategy(path: Path) -> "Strategy":
    from onlooker.strategy.strategy import Strategy

    return Strategy.load(path / "strategy.json" if path.is_dir() else path)


def describe(strategy: "Strategy") -> "Report":
    from onlooker.report.page import Part, Plot, Report, Sentences, Table
    from onlooker.report.rules import rules_figure

    sentences = [line.partition(". ")[2] for line in strategy.explain().splitlines()]
    table = strategy.rules_table()
    parts: dict[str, Part] = {
        "The most influential rules": Plot("rules", rules_figure(strategy)),
        "Every rule": Sentences(sentences),
        "The rules as numbers": Table("rules", table),
    }
    answer = [line.removeprefix("- ") for line in strategy.summary().splitlines()]
    facts = {"body": strategy.body.kind, "rules": table}
    return Report("What rules do these searchers follow?", answer, parts, facts)
