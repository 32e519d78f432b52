"""A place. Grids, floor plans, pools and furnished rooms are all one raster with a scale."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from onlooker.errors import InputError

Position = tuple[float, float]


@dataclass(frozen=True)
class Thing:
    """Furniture or a unique object. `box` is (left, top, right, bottom) in the layout's unit."""

    kind: str
    box: tuple[float, float, float, float]
    name: str = ""


@dataclass(frozen=True, eq=False)
class Layout:
    """Where one can stand. Everything outside the raster is wall.

    Positions are (x, y) in the layout's unit; a start or goal cell is given by its centre.
    """

    blocked: NDArray[np.bool_] = field(repr=False)  # [row, col], row 0 on top
    start: Position | None = None
    goals: tuple[Position, ...] = ()
    goal_radius: float | None = None  # None: a goal is its cell
    name: str = ""
    cell_size: float = 1.0
    origin: Position = (0.0, 0.0)  # the position of the raster's top left corner
    y_up: bool = False
    things: tuple[Thing, ...] = field(default=(), repr=False)
    hidden: NDArray[np.bool_] | None = field(default=None, repr=False)  # unseen at the outset

    def __post_init__(self) -> None:
        blocked = np.array(self.blocked, dtype=bool, order="C")
        if blocked.ndim != 2 or blocked.all():
            raise InputError("A layout needs rows and columns with at least one floor cell.")
        object.__setattr__(self, "blocked", blocked)

    @classmethod
    def from_text(cls, text: str, name: str = "") -> Self:
        """A grid of `#` wall, `.` floor, `?` floor hidden at first, `S` start and `G` goal."""
        cells = np.array([list(line) for line in text.split()])
        starts, goals = (
            tuple((col + 0.5, row + 0.5) for row, col in np.argwhere(cells == mark).tolist())
            for mark in "SG"
        )
        hidden = np.isin(cells, ["?", "G"]) if "?" in text else None
        return cls(cells == "#", starts[0] if starts else None, goals, name=name, hidden=hidden)

    @property
    def goal(self) -> Position | None:
        """The first goal, if there is one."""
        return self.goals[0] if self.goals else None

    def to_raster(self, xy: ArrayLike) -> NDArray[np.float64]:
        """Positions (..., 2) as fractional (col, row)."""
        return np.asarray((np.asarray(xy, dtype=float) - self.origin) / self._scale)

    def from_raster(self, col_row: ArrayLike) -> NDArray[np.float64]:
        """Fractional (col, row) as positions."""
        return np.asarray(np.asarray(col_row, dtype=float) * self._scale + self.origin)

    def cell_of(self, xy: ArrayLike) -> NDArray[np.int64]:
        """The (col, row) of the cells that hold finite positions (..., 2)."""
        return np.floor(self.to_raster(xy)).astype(np.int64)

    def is_floor(self, xy: ArrayLike) -> NDArray[np.bool_]:
        """Whether each position (..., 2) is inside the layout and not blocked."""
        raster = self.to_raster(xy)
        inside = np.asarray(((raster >= 0) & (raster < self.blocked.shape[::-1])).all(axis=-1))
        cells = np.where(inside[..., None], raster, 0).astype(np.int64)
        return np.asarray(inside & ~self.blocked[cells[..., 1], cells[..., 0]])

    @property
    def _scale(self) -> NDArray[np.float64]:
        return np.array([self.cell_size, -self.cell_size if self.y_up else self.cell_size])
