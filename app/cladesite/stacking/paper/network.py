"""The paper's network: one sigmoid hidden unit, and a Bernoulli output for each class but the first."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cladesite.evaluation.calibration import sigmoid
from cladesite.stacking.examples import Examples, normalised
from cladesite.stacking.forest import LEAF
from cladesite.stacking.paper.attributes import paper_attributes
from cladesite.stacking.paper.tree import fit_tree

MAX_ITERATIONS = 100
STEADY_ITERATIONS = 10
"""Training halts once the misclassification rate has stood still for this long. One iteration, as the
paper words it, would halt at the start, while every row still gets the commonest class."""
_RATE_TOLERANCE = 1e-4
_DAMPING = 1e-2
"""A trace of weight decay: Levenberg-Marquardt needs at least as many residuals as weights."""


@dataclass(frozen=True)
class OneUnitNetwork:
    inputs: np.ndarray
    """The hidden unit's weight for each feature, then its bias."""
    outputs: np.ndarray
    """(2, classes - 1): each output's weight for the hidden unit, and its bias."""

    def forward(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The hidden unit, and the outputs' log-odds."""
        unit = sigmoid(features @ self.inputs[:-1] + self.inputs[-1])[:, None]
        return unit, unit * self.outputs[0] + self.outputs[1]

    def predict(self, features: np.ndarray) -> np.ndarray:
        others = sigmoid(self.forward(features)[1])
        return normalised(np.c_[np.maximum(1 - others.sum(1), 1e-6), others])


class _Objective:
    """The multiple Bernoulli error of a network, as a function of its flattened weights."""

    def __init__(self, examples: Examples) -> None:
        self.features = examples.features.astype(float)
        self.with_bias = np.c_[self.features, np.ones(len(examples))]
        self.targets, self.weights = examples.targets[:, 1:], examples.weights[:, None]
        size = self.with_bias.shape[1] + 2 * self.targets.shape[1]
        self.start = np.random.default_rng(examples.seed).uniform(-0.5, 0.5, size)

    def network(self, values: np.ndarray) -> OneUnitNetwork:
        inputs, outputs = np.split(values, [self.with_bias.shape[1]])
        return OneUnitNetwork(inputs, outputs.reshape(2, -1))

    def _terms(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Each output's error and its slope in the log-odds; the unit, and the log-odds' slope in its sum."""
        network = self.network(values)
        unit, log_odds = network.forward(self.features)
        errors = self.weights * (np.logaddexp(0, log_odds) - self.targets * log_odds)
        slopes = self.weights * (sigmoid(log_odds) - self.targets)
        return errors, slopes, unit, unit * (1 - unit) * network.outputs[0]

    def error_and_gradient(self, values: np.ndarray) -> tuple[float, np.ndarray]:
        errors, slopes, unit, through_unit = self._terms(values)
        gradient = (slopes * through_unit).sum(1) @ self.with_bias, (slopes * unit).sum(0), slopes.sum(0)
        return errors.sum(), np.concatenate(gradient)

    def residuals(self, values: np.ndarray) -> np.ndarray:
        """Deviance residuals: half their summed squares is the error."""
        return np.r_[np.sqrt(2 * self._terms(values)[0] + 1e-12).ravel(), _DAMPING * values]

    def jacobian(self, values: np.ndarray) -> np.ndarray:
        errors, slopes, unit, through_unit = self._terms(values)
        scale = (slopes / np.sqrt(2 * errors + 1e-12))[:, :, None]
        own_output = scale * np.eye(errors.shape[1])
        blocks = (
            scale * through_unit[:, :, None] * self.with_bias[:, None],
            own_output * unit[:, None],
            own_output,
        )
        return np.r_[np.concatenate(blocks, 2).reshape(-1, len(values)), _DAMPING * np.eye(len(values))]


def fit_quasi_newton(examples: Examples) -> OneUnitNetwork:
    from scipy.optimize import minimize

    objective = _Objective(examples)
    result = minimize(
        objective.error_and_gradient,
        objective.start,
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": MAX_ITERATIONS, "maxcor": MAX_ITERATIONS // 2},
        callback=_halt_when_steady(objective, examples),
    )
    return objective.network(result.x)


def _halt_when_steady(objective: _Objective, examples: Examples) -> Callable[[Any], None]:
    labels = examples.targets.argmax(1)
    rates: list[float] = []

    def check(intermediate_result: Any) -> None:
        predicted = objective.network(intermediate_result.x).predict(objective.features).argmax(1)
        rates.append(np.average(predicted != labels, weights=examples.weights))
        recent = rates[-STEADY_ITERATIONS:]
        if len(recent) == STEADY_ITERATIONS and np.ptp(recent) <= _RATE_TOLERANCE * recent[0]:
            raise StopIteration

    return check


def fit_levenberg_marquardt(examples: Examples) -> OneUnitNetwork:
    from scipy.optimize import least_squares

    objective = _Objective(examples)
    result = least_squares(
        objective.residuals,
        objective.start,
        objective.jacobian,
        method="lm",
        x_scale=1,
        max_nfev=MAX_ITERATIONS,
    )
    return objective.network(result.x)


def fit_hybrid(examples: Examples) -> OneUnitNetwork:
    """The network on only the attributes that the tree splits on."""
    splits = fit_tree(examples).features
    attributes = paper_attributes(examples)
    chosen = np.isin(attributes, attributes[splits[splits != LEAF]])
    network = fit_levenberg_marquardt(examples.with_columns(chosen))
    inputs = np.zeros(len(chosen) + 1)
    inputs[np.append(chosen, True)] = network.inputs
    return replace(network, inputs=inputs)
