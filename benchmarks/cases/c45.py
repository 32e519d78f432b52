"""C4.5 beside scikit-learn's entropy tree."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import onlooker as ol


def mixed_table(rows, classes=2, missing=0.0, seed=0):
    """A synthetic table of 25 numeric and 25 nominal columns. 5% of the classes are redrawn."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(25, rows))
    sizes = 2 + np.arange(25) % 7
    codes = rng.integers(sizes[:, None], size=(25, rows))
    score = x[0] + x[1] * x[2] + np.where(codes[3] % 2, x[3], -x[4]) + (codes[6] > 4) - codes[0]
    kind = np.digitize(score, np.quantile(score, np.arange(1, classes) / classes))
    kind = np.where(rng.random(rows) < 0.05, rng.integers(classes, size=rows), kind)
    x[rng.random(x.shape) < missing] = np.nan
    codes[rng.random(x.shape) < missing] = -1
    numeric = {f"x{j}": x[j] for j in range(25)}
    nominal = {
        f"n{j}": pd.Categorical.from_codes(codes[j], list("abcdefgh"[:size]))
        for j, size in enumerate(sizes)
    }
    return pd.DataFrame(numeric | nominal), kind


def as_codes(table):
    """The form that scikit-learn fits fastest: one float32 column each, not one per value."""
    codes = {name: table[name].cat.codes for name in table.select_dtypes("category")}
    return table.assign(**codes).to_numpy(np.float32)


def entropy_tree():
    """scikit-learn's tree, pre-pruned, which makes it both faster and more accurate."""
    return DecisionTreeClassifier(
        criterion="entropy", min_samples_leaf=20, min_impurity_decrease=1e-4, random_state=0
    )


def case_c45(scale, data):
    """Fitting a tree to 100,000 x 50 mixed columns"""
    table, classes = mixed_table(100_000 * scale)

    def fit(model, columns):
        model.fit(columns, classes)
        return len(classes)

    return {
        "onlooker": partial(fit, ol.C45(), table),
        "scikit-learn": partial(fit, entropy_tree(), as_codes(table)),
    }
