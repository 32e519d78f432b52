"""Points, moves and headings as complex numbers x + iy, so that turning is multiplying."""

import math

import numpy as np
from numpy.typing import NDArray

from onlooker.jit import kernel

Points = NDArray[np.complex128]

# For kernels that only kernels call: code to unpack a walk from Python doubles the compile time.
inner = kernel(_nrt=False, forceinline=True, no_cpython_wrapper=True)


def as_points(xy: NDArray[np.float64]) -> Points:
    """Pairs (..., 2) as complex numbers (...)."""
    return np.ascontiguousarray(xy, dtype=float).view(np.complex128)[..., 0]


def as_pairs(points: Points) -> NDArray[np.float64]:
    """Complex numbers (...) as pairs (..., 2)."""
    return np.stack([points.real, points.imag], axis=-1)


@inner
def dot(a: complex, b: complex) -> float:
    """The scalar product."""
    return a.real * b.real + a.imag * b.imag


@inner
def length(a: complex) -> float:
    """Like `abs`, without its costly care for overflow."""
    return math.sqrt(dot(a, a))


@inner
def unit(a: complex) -> complex:
    """The direction of a move; 0 for no move."""
    scale = 1 / math.sqrt(dot(a, a) + 1e-200)
    return complex(a.real * scale, a.imag * scale)


@inner
def degrees(cosine: float) -> float:
    """The angle with this cosine."""
    return math.degrees(math.acos(min(max(cosine, -1.0), 1.0)))
