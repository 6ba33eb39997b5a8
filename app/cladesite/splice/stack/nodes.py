"""What a model holds for each organism and clade, beside its members' parameters."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cladesite.modelfile import Arrays, prefixed
from cladesite.modelfile.checks import numbers
from cladesite.splice.dna import KINDS
from cladesite.splice.features.composition import WORDS, gc_content

_LINES = len(KINDS), 2


def _identity() -> np.ndarray:
    return np.array([[1.0, 0.0]] * len(KINDS))


def on_line(lines: np.ndarray, kinds: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each value through its kind's slope and intercept."""
    slopes, intercepts = lines.astype(np.float32).T
    return slopes.take(kinds) * values + intercepts.take(kinds)


@dataclass(frozen=True)
class NodeModel:
    """A line is a slope and an intercept. Each line and rate has a row for donors and one for acceptors."""

    name: str
    composition: np.ndarray
    site_line: np.ndarray = field(default_factory=_identity)
    """Turns an SVM's margin into log-odds."""
    base_rate: np.ndarray = field(default_factory=lambda: np.full(len(KINDS), 0.5))
    """The share of real sites among all GT, or all AG."""
    signal_weights: dict[str, float] = field(default_factory=dict)
    signal_line: np.ndarray = field(default_factory=_identity)
    """Turns the summed signals into evidence: the log-likelihood ratio of a real site to any other place."""
    level1_line: np.ndarray = field(default_factory=_identity)
    """Calibrates level 1."""
    stops: np.ndarray | None = None
    """The stop codons of a genome that the node serves, in place of its own. Never stored."""

    @cached_property
    def gc(self) -> float:
        return gc_content(self.composition)

    def to_arrays(self, signals: list[str]) -> Arrays:
        weights = {name: np.array(self.signal_weights.get(name, 0), np.float32) for name in signals}
        return prefixed("signal_weights", weights) | {
            "composition": self.composition,
            "site_line": self.site_line,
            "base_rate": self.base_rate,
            "signal_line": self.signal_line,
            "level1_line": self.level1_line,
        }

    @classmethod
    def from_arrays(cls, name: str, arrays: Arrays, signals: list[str]) -> "NodeModel":
        return cls(
            name,
            numbers(arrays["composition"], "composition", (WORDS,), low=0),
            numbers(arrays["site_line"], "site_line", _LINES),
            numbers(arrays["base_rate"], "base_rate", (len(KINDS),), low=1e-15),
            {signal: float(numbers(arrays[f"signal_weights/{signal}"], signal, ())) for signal in signals},
            numbers(arrays["signal_line"], "signal_line", _LINES),
            numbers(arrays["level1_line"], "level1_line", _LINES),
        )
