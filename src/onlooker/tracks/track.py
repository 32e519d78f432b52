"""Where one subject went."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onlooker.errors import InputError
from onlooker.layouts.layout import Layout


@dataclass(frozen=True, eq=False)
class Track:
    """Positions in the order they were visited. A row of NaN is a gap: the subject was lost."""

    xy: NDArray[np.float64] = field(repr=False)  # (n, 2); on a grid, (col, row)
    t: NDArray[np.float64] | None = field(default=None, repr=False)  # (n,) seconds
    subject: str | None = None
    layout: Layout | None = None
    trial: str | None = None
    heading: NDArray[np.float64] | None = field(default=None, repr=False)  # (n,) radians, x to y
    hands: NDArray[np.float64] | None = field(default=None, repr=False)  # (n, left/right, 2)
    extra: Mapping[str, NDArray[Any]] = field(default_factory=dict, repr=False)  # (n,) each

    def __post_init__(self) -> None:
        count = len(self.xy)
        shapes = {"xy": (count, 2), "t": (count,), "heading": (count,), "hands": (count, 2, 2)}
        for name, shape in shapes.items():
            if getattr(self, name) is not None:
                values = np.ascontiguousarray(getattr(self, name), dtype=float)
                if values.shape != shape:
                    raise InputError(f"A track's {name} needs shape {shape}, not {values.shape}.")
                object.__setattr__(self, name, values)

    def __len__(self) -> int:
        return len(self.xy)

    @property
    def on_grid(self) -> bool:
        """Whether the positions are whole numbers, which name cells."""
        return bool(np.array_equal(self.xy, np.floor(self.xy), equal_nan=True))
