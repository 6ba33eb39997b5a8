"""The paper's network: one sigmoid hidden unit, and a Bernoulli output for each class but the first."""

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
_RIDGE = 1e-6
"""Dummy columns that sum to 1 would leave the curvature singular."""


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
        self.labels = examples.targets.argmax(1)
        size = self.with_bias.shape[1] + 2 * self.targets.shape[1]
        self.start = np.random.default_rng(examples.seed).uniform(-0.5, 0.5, size)

    def network(self, values: np.ndarray) -> OneUnitNetwork:
        inputs, outputs = np.split(values, [self.with_bias.shape[1]])
        return OneUnitNetwork(inputs, outputs.reshape(2, -1))

    def minimised(self, **optimiser: Any) -> OneUnitNetwork:
        from scipy.optimize import minimize

        rates: list[float] = []

        def halt_when_steady(intermediate_result: Any) -> None:
            predicted = self.network(intermediate_result.x).predict(self.features).argmax(1)
            rates.append(np.average(predicted != self.labels, weights=self.weights[:, 0]))
            recent = rates[-STEADY_ITERATIONS:]
            if len(recent) == STEADY_ITERATIONS and np.ptp(recent) <= _RATE_TOLERANCE * recent[0]:
                raise StopIteration

        limits = {"options": {"maxiter": MAX_ITERATIONS}, "callback": halt_when_steady}
        return self.network(minimize(self.error_and_gradient, self.start, jac=True, **limits, **optimiser).x)

    def error_and_gradient(self, values: np.ndarray) -> tuple[float, np.ndarray]:
        network = self.network(values)
        unit, log_odds = network.forward(self.features)
        errors = self.weights * (np.logaddexp(0, log_odds) - self.targets * log_odds)
        slopes = self.weights * (sigmoid(log_odds) - self.targets)
        at_unit = slopes @ network.outputs[0] * (unit * (1 - unit))[:, 0]
        return errors.sum(), np.r_[at_unit @ self.with_bias, (slopes * unit).sum(0), slopes.sum(0)]

    def gauss_newton(self, values: np.ndarray) -> np.ndarray:
        """The error's curvature with the network taken as linear in its weights."""
        network = self.network(values)
        unit, log_odds = network.forward(self.features)
        spreads = np.sqrt(self.weights * sigmoid(log_odds) * sigmoid(-log_odds))
        through_unit = unit * (1 - unit) * self.with_bias
        curvature = _RIDGE * np.eye(len(values))
        inputs, outputs = len(network.inputs), len(spreads.T)
        for output, (gain, spread) in enumerate(zip(network.outputs[0], spreads.T, strict=True)):
            slopes = spread[:, None] * np.hstack([gain * through_unit, unit, np.ones_like(unit)])
            moved = [*range(inputs), inputs + output, inputs + outputs + output]
            curvature[np.ix_(moved, moved)] += slopes.T @ slopes
        return curvature


def fit_quasi_newton(examples: Examples) -> OneUnitNetwork:
    return _Objective(examples).minimised(method="L-BFGS-B")


def fit_levenberg_marquardt(examples: Examples) -> OneUnitNetwork:
    """Gauss-Newton steps within a trust region, which is Moré's form of the method."""
    objective = _Objective(examples)
    return objective.minimised(method="trust-exact", hess=objective.gauss_newton)


def fit_hybrid(examples: Examples) -> OneUnitNetwork:
    """The network on only the attributes that the tree splits on."""
    splits = fit_tree(examples).features
    attributes = paper_attributes(examples)
    chosen = np.isin(attributes, attributes[splits[splits != LEAF]])
    network = fit_levenberg_marquardt(examples.with_columns(chosen))
    inputs = np.zeros(len(chosen) + 1)
    inputs[np.append(chosen, True)] = network.inputs
    return replace(network, inputs=inputs)
