"""A network with one wide hidden layer, trained with dropout, which scikit-learn's network lacks."""

from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from cladesite.compiled import kernel
from cladesite.evaluation.calibration import sigmoid
from cladesite.stacking.examples import Examples, softmax
from cladesite.stacking.learners.products import product

HIDDEN_UNITS = 256
LEAST_STEPS = 400


class Design(NamedTuple):
    units: int = HIDDEN_UNITS
    input_dropout: float = 0.35
    hidden_dropout: float = 0.5
    epochs: int = 20
    batch_rows: int = 128
    peak_rate: float = 3e-3
    weight_decay: float = 0.1


_WIDE = Design(512, input_dropout=0.45, epochs=25, batch_rows=256, weight_decay=0.3)


@dataclass(frozen=True)
class Perceptron:
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        units = np.maximum(product(features, self.hidden) + self.hidden_bias, 0)
        return self.probabilities(units @ self.output + self.output_bias)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return softmax(scores)

    def aims(self, targets: np.ndarray) -> np.ndarray:
        return targets


@dataclass(frozen=True)
class MarginalPerceptron(Perceptron):
    """Each output is the chance that a row has that class, whatever others it has."""

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return sigmoid(scores)

    def aims(self, targets: np.ndarray) -> np.ndarray:
        return targets > 0


Network = TypeVar("Network", bound=Perceptron)


def fit_perceptron(examples: Examples) -> Perceptron:
    return fit_network(Perceptron, Design(), examples)


def fit_wide_perceptron(examples: Examples) -> Perceptron:
    """Slower, and more strongly regularized: for many thousands of rows."""
    several = np.count_nonzero(examples.targets) > len(examples)
    return fit_network(MarginalPerceptron if several else Perceptron, _WIDE, examples)


def fit_network(kind: type[Network], design: Design, examples: Examples) -> Network:
    """AdamW, with a rate that rises briefly and then falls to zero."""
    random = np.random.default_rng(examples.seed)
    network = kind(*_initial(examples, design.units, random))
    parameters = list(vars(network).values())
    means, squares = ([np.zeros_like(values) for values in parameters] for _ in range(2))
    batch_rows = min(design.batch_rows, len(examples))
    steps = max(LEAST_STEPS, design.epochs * len(examples) // batch_rows)
    epochs = [random.permutation(len(examples)) for _ in range(steps * batch_rows // len(examples) + 1)]
    for step, rows in enumerate(np.concatenate(epochs)[: steps * batch_rows].reshape(steps, -1), 1):
        rate = design.peak_rate * min(10 * step / steps, 1 - step / steps)
        unbiased_rate = rate * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        gradients = _gradients(network, examples.take(rows), design, random)
        factors = np.float32(1 - rate * design.weight_decay), np.float32(unbiased_rate)
        for values, gradient, mean, square in zip(parameters, gradients, means, squares, strict=True):
            _descend(values.ravel(), gradient.ravel(), mean.ravel(), square.ravel(), *factors)
    # Half precision costs no accuracy, and halves the compressed model.
    return kind(*(values.astype(np.float16).astype(np.float32) for values in parameters))


@kernel
def _descend(
    values: np.ndarray,
    gradient: np.ndarray,
    mean: np.ndarray,
    square: np.ndarray,
    kept: np.float32,
    rate: np.float32,
) -> None:
    single = np.float32
    for i in range(len(values)):
        # The small constants keep idle weights' moments from becoming denormal, which is slow.
        mean[i] += single(0.1) * (gradient[i] + single(1e-20) - mean[i])
        square[i] += single(0.01) * (gradient[i] * gradient[i] + single(1e-14) - square[i])
        values[i] = values[i] * kept - rate * mean[i] / np.sqrt(square[i])


def _initial(examples: Examples, units: int, random: np.random.Generator) -> list[np.ndarray]:
    energy = np.square(examples.features).sum(1).mean()
    hidden = random.normal(0, energy**-0.5, (examples.features.shape[1], units))
    output = random.normal(0, 0.5 * units**-0.5, (units, examples.class_count))
    layers = hidden, np.zeros(units), output, np.log(examples.prior + 1e-4)
    return [layer.astype(np.float32) for layer in layers]


def _gradients(
    network: Perceptron, batch: Examples, design: Design, random: np.random.Generator
) -> list[np.ndarray]:
    def kept(shape: tuple[int, ...], dropout: float) -> np.ndarray:
        return (random.random(shape, np.float32) >= dropout) / np.float32(1 - dropout)

    # A few measurements are not redundant enough to lose any.
    width = batch.features.shape[1]
    inputs = batch.features * kept(batch.features.shape, design.input_dropout * min(1, width / 200))
    sums = product(inputs, network.hidden) + network.hidden_bias
    gates = (sums > 0) * kept(sums.shape, design.hidden_dropout)
    units = sums * gates
    errors = network.probabilities(units @ network.output + network.output_bias) - network.aims(batch.targets)
    errors = (errors * batch.weights[:, None] / len(batch)).astype(np.float32)
    unit_errors = errors @ network.output.T * gates
    return [product(inputs.T, unit_errors), unit_errors.sum(0), units.T @ errors, errors.sum(0)]
