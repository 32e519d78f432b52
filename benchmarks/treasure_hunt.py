"""The tables of docs/results/treasure-hunt.md: python benchmarks/treasure_hunt.py FOLDER"""

import sys

import numpy as np
import pandas as pd

import onlooker as ol
from onlooker.experiments.treasure_hunt import coverage, likeness, recovery

MOMENTS = [
    (coverage.SQUARES, 10),
    (coverage.TABLES, 3),
    (coverage.FELT, 3),
    (coverage.ALL_TABLES, 11),
]


def show(result):
    for claim in result.claims:
        print("holds:" if claim.holds else "FAILS:", claim.claim, claim.measured)

    runs = result.runs
    curves = coverage.curves(runs).groupby(["measure", "minutes"])
    for moment in MOMENTS:
        table = curves.get_group(moment).pivot(index="searcher", columns="rooms", values="percent")
        print("\n{} in {} minutes".format(*moment))
        print(table.loc[list(coverage.SEARCHERS), list(coverage.GROUPS)].round(1))

    def over_seeds(column, statistic=np.mean):
        return statistic(np.stack(list(runs[column])), axis=0).round(2)

    print("\ntouching that is of tables", pd.Series(over_seeds("table_bias"), coverage.SEARCHERS))
    print("\nG1.1's mean time on the perimeter", over_seeds("perimeter"))
    print(pd.DataFrame(over_seeds("recovery", np.median), recovery.MINUTES, list(recovery.ERRORS)))
    columns = {column: over_seeds(column) for column in ("distance", "within", "beyond")}
    print(pd.DataFrame(columns, likeness.VARIANTS))
    print("demonstrators' bouts beyond", over_seeds("real_beyond"))


if __name__ == "__main__":
    show(ol.reproduce("treasure-hunt", sys.argv[1]))
