"""Checking a model's arrays as it loads. Compiled kernels trust their input, and would read past its end.

Each check returns its array, or raises a ValueError that names it.
"""

import numpy as np

Shape = tuple[int | None, ...]
"""None stands for any length."""


def shaped(array: np.ndarray, name: str, shape: Shape, kinds: str) -> np.ndarray:
    """`kinds` lists NumPy's letters for the types allowed, such as "iu" for integers."""
    if array.dtype.kind not in kinds or not array.dtype.isnative:
        raise ValueError(f"{name} holds values of type {array.dtype}")
    if array.ndim != len(shape) or any(
        wanted not in (None, found) for wanted, found in zip(shape, array.shape, strict=True)
    ):
        raise ValueError(f"{name} has the shape {array.shape}, where {shape} is expected")
    return array


def numbers(
    array: np.ndarray, name: str, shape: Shape, low: float = -np.inf, high: float = np.inf
) -> np.ndarray:
    """Finite numbers from `low` to `high`."""
    shaped(array, name, shape, "fiu")
    if not (np.isfinite(array) & (array >= low) & (array <= high)).all():
        raise ValueError(f"{name} holds a value that is not finite, or is out of range")
    return array


def indices(array: np.ndarray, name: str, shape: Shape, count: int, lowest: int = 0) -> np.ndarray:
    """Whole numbers from `lowest` up to, but not including, `count`."""
    return numbers(shaped(array, name, shape, "iu"), name, shape, lowest, count - 1)
