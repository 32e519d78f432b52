"""What every fitted strategy can tell of itself, whether it came from tracks or from a table."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING

from onlooker.bodies.body import Vocabulary
from onlooker.errors import InputError
from onlooker.strategy.model import Model
from onlooker.strategy.phases import Trigger, pack_triggers
from onlooker.strategy.program import assemble
from onlooker.strategy.wording import Rule, list_rules

if TYPE_CHECKING:
    import pandas as pd

IN_SUMMARY = 5  # rules


class Rulebook:
    """A model, the words it is put in, and the triggers that lead from one phase to the next."""

    def __init__(self, vocabulary: Vocabulary, model: Model, triggers: Sequence[Trigger]) -> None:
        if len(model.phases) != len(triggers) + 1:
            raise InputError(
                f"A strategy of {len(model.phases)} phases cannot have {len(triggers)} changes; "
                "give it one change fewer than phases."
            )
        pack_triggers(triggers, vocabulary)  # refuses what the body does not sense
        self.vocabulary, self.model, self.triggers = vocabulary, model, tuple(triggers)
        self.program = assemble(model, vocabulary)

    @cached_property
    def rules(self) -> list[Rule]:
        """Every rule, the most influential first."""
        return list_rules(self.model, self.vocabulary, self.triggers)

    def rules_table(self) -> "pd.DataFrame":
        """The rules, one to a row."""
        import pandas as pd

        return pd.DataFrame([asdict(rule) for rule in self.rules])

    def summary(self) -> str:
        """The few rules that matter most."""
        return "\n".join(
            f"- {self._heading(rule)}{rule.sentence}" for rule in self.rules[:IN_SUMMARY]
        )

    def explain(self) -> str:
        """Every rule as a sentence, with its evidence."""
        return "\n".join(
            f"{number}. {self._heading(rule)}{rule}" for number, rule in enumerate(self.rules, 1)
        )

    def _heading(self, rule: Rule) -> str:
        return f"Phase {rule.phase + 1}. " if self.triggers else ""
