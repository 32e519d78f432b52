"""A yes-or-no question about one variable: what situations, preferences and triggers are made of."""

from dataclasses import dataclass

from onlooker.bodies.body import Variable


@dataclass(frozen=True)
class Condition:
    """`variable >= threshold`, or `variable < threshold` where `above` is false."""

    variable: str
    threshold: float = 0.5
    above: bool = True

    def clause(self, variable: Variable) -> str:
        """The condition in words."""
        if variable.negation:
            return variable.clause if self.above else variable.negation
        amount = f"{'at least' if self.above else 'under'} {self.threshold:g}"
        return variable.clause.replace("{}", amount)
