"""What every trained model is reduced to before it is stored."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

Arrays = dict[str, np.ndarray]


@dataclass
class Member:
    """One fitted part: a level-0 learner, a generalizer, or a clade or organism of a hierarchy."""

    name: str
    role: Literal["level0", "level1", "node", "organism"]
    parent: str | None = None
    metrics: dict[str, Any] = field(default_factory=dict)
    """Measured on held-out data."""
    details: dict[str, Any] = field(default_factory=dict)
    """How it was fitted: solver, cost, convergence, weight in the stack."""


@dataclass
class StoredModel:
    """Plain JSON values and numeric arrays, so that loading a model runs no code."""

    kind: Literal["splice", "localization"]
    parameters: dict[str, Any]
    """The settings that it was trained with, the seed among them."""
    structure: dict[str, Any]
    """Whatever its own code needs, beside the arrays, to predict."""
    arrays: Arrays
    members: list[Member]
    metrics: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What the user should know about the training: input left out, a solver that stopped short."""
    provenance: dict[str, Any] = field(default_factory=dict)
    """Input checksums and the software version."""


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    """A part's arrays under names that cannot clash with another part's."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def nested(prefix: str, arrays: Arrays) -> Arrays:
    """The arrays that `prefixed` put under a prefix."""
    start = f"{prefix}/"
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}


def stored_by_name(parts: Iterable[tuple[str, Any]]) -> tuple[dict[str, Any], Arrays]:
    """What each part's `to_stored` gives, under the part's name."""
    structure: dict[str, Any] = {}
    arrays: Arrays = {}
    for name, part in parts:
        structure[name], own = part.to_stored()
        arrays |= prefixed(name, own)
    return structure, arrays


def stacked(parts: Iterable[Arrays]) -> Arrays:
    """Like parts' arrays, a row for each: a few large arrays load much faster than hundreds of small ones."""
    parts = list(parts)
    return {name: np.stack([part[name] for part in parts]) for name in parts[0]}


def unstacked(arrays: Arrays, names: list[str]) -> dict[str, Arrays]:
    for key in (key for key, array in arrays.items() if array.shape[:1] != (len(names),)):
        raise ValueError(f"{key} has the shape {arrays[key].shape}, where {len(names)} rows are expected")
    return {name: {key: array[row, ...] for key, array in arrays.items()} for row, name in enumerate(names)}


def lines_array(lines: list[str]) -> np.ndarray:
    """Many short texts as one array of bytes, which loads faster than a JSON list."""
    return np.frombuffer("".join(f"{line}\n" for line in lines).encode(), np.uint8)


def lines_of(array: np.ndarray) -> list[str]:
    return array.tobytes().decode().split("\n")[:-1]
