"""Level 1: a small network that corrects the log-odds of the gene pass.

It learns only the correction, under weight decay, so with few introns it leaves the pass as it is.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cladesite.compiled import vector_kernel
from cladesite.evaluation.calibration import sigmoid
from cladesite.modelfile import Arrays
from cladesite.modelfile.checks import numbers

_HIDDEN = 24
_STEPS = 70


class Generalizer(NamedTuple):
    features: Sequence[str]
    hidden: np.ndarray
    """A row for each unit: a weight for each feature, and then its bias."""
    output: np.ndarray

    @classmethod
    def untrained(cls) -> "Generalizer":
        return cls([], np.empty((0, 1), np.float32), np.empty(0, np.float32))

    def reading(self, columns: Sequence[str]) -> "Generalizer":
        """The same network, for a table with these columns. It ignores those that it never learnt from."""
        for name in (name for name in self.features if name not in columns):
            raise ValueError(f"this release has no feature named {name}")
        hidden = np.zeros((len(self.hidden), len(columns) + 1), np.float32)
        hidden[:, [*map(columns.index, self.features), -1]] = self.hidden
        return Generalizer(columns, hidden, self.output)

    def corrections(self, features: np.ndarray) -> np.ndarray:
        return _apply(self.hidden, self.output, features)

    def to_stored(self) -> tuple[dict[str, Any], Arrays]:
        return {"features": list(self.features)}, {"hidden": self.hidden, "output": self.output}

    @classmethod
    def from_stored(cls, structure: dict[str, Any], arrays: Arrays) -> "Generalizer":
        hidden = numbers(arrays["hidden"], "the hidden weights", (None, len(structure["features"]) + 1))
        output = numbers(arrays["output"], "the output weights", (len(hidden),))
        return cls(structure["features"], hidden.astype(np.float32), output.astype(np.float32))


@vector_kernel
def _apply(hidden: np.ndarray, output: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Not a matrix product, whose rounding would depend on the other rows."""
    corrections = np.zeros(len(features), np.float32)
    for row in range(len(features)):
        for unit in range(len(hidden)):
            total = hidden[unit, -1]
            for column in range(features.shape[1]):
                total += hidden[unit, column] * features[row, column]
            corrections[row] += output[unit] * max(total, np.float32(0))
    return corrections


def fit_generalizer(
    names: Sequence[str],
    features: np.ndarray,
    log_odds: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    seed: int,
    decay: float,
    annotated: float,
) -> Generalizer:
    """`annotated` is the chance that what is real is labelled so. An unlisted gene then teaches little."""
    from scipy.optimize import minimize

    inputs = np.column_stack([features, np.ones(len(features), np.float32)])
    centre = np.append(np.average(features, axis=0, weights=weights), 0).astype(np.float32)
    inputs -= centre

    def unpacked(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        single = parameters.astype(np.float32)
        return single[_HIDDEN:].reshape(_HIDDEN, -1), single[:_HIDDEN]

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        hidden, output = unpacked(parameters)
        active = np.maximum(inputs @ hidden.T, 0)
        corrected = log_odds + (active @ output).astype(float)
        real = sigmoid(corrected)
        unlisted = 1 - annotated * real
        error = (weights * (1 - real) * np.where(labels, -1, annotated * real / unlisted)).astype(np.float32)
        slopes = output[:, None] * (((active > 0) * error[:, None]).T @ inputs)
        fit = weights @ np.where(labels, np.logaddexp(0, -corrected), -np.log(unlisted))
        return fit + decay / 2 * parameters @ parameters, np.append(
            error @ active, slopes
        ) + decay * parameters

    start = np.random.default_rng(seed).normal(0, 0.1, _HIDDEN * (inputs.shape[1] + 1))
    hidden, output = unpacked(
        minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
    )
    hidden[:, -1] -= hidden @ centre
    return Generalizer(names, hidden, output)
