"""A yes-or-no question about one variable: the stuff of rules and triggers."""

import math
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
        if not variable.whole:
            amount = f"{'at least' if self.above else 'under'} {self.threshold:g}"
        elif self.above:
            amount = f"{math.ceil(self.threshold)} or more"
        else:
            most = math.ceil(self.threshold) - 1
            amount = f"{most} or fewer" if most else "0"
        return variable.clause.replace("{}", amount)
