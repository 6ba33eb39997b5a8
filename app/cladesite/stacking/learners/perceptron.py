"""A network with one wide hidden layer, trained with dropout, which scikit-learn's network lacks."""

from dataclasses import dataclass

import numpy as np

from cladesite.compiled import kernel
from cladesite.stacking.examples import Examples, softmax
from cladesite.stacking.learners.products import product

HIDDEN_UNITS = 256
INPUT_DROPOUT, HIDDEN_DROPOUT = 0.35, 0.5
EPOCHS, LEAST_STEPS = 20, 400
BATCH_ROWS = 128
PEAK_RATE, WEIGHT_DECAY = 3e-3, 0.1


@dataclass(frozen=True)
class Perceptron:
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        units = np.maximum(product(features, self.hidden) + self.hidden_bias, 0)
        return softmax(units @ self.output + self.output_bias)


def fit_perceptron(examples: Examples) -> Perceptron:
    """AdamW, with a rate that rises briefly and then falls to zero."""
    random = np.random.default_rng(examples.seed)
    network = _initial(examples, random)
    parameters = list(vars(network).values())
    means, squares = ([np.zeros_like(values) for values in parameters] for _ in range(2))
    batch_rows = min(BATCH_ROWS, len(examples))
    steps = max(LEAST_STEPS, EPOCHS * len(examples) // batch_rows)
    epochs = [random.permutation(len(examples)) for _ in range(steps * batch_rows // len(examples) + 1)]
    for step, rows in enumerate(np.concatenate(epochs)[: steps * batch_rows].reshape(steps, -1), 1):
        rate = PEAK_RATE * min(10 * step / steps, 1 - step / steps)
        unbiased_rate = rate * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        gradients = _gradients(network, examples.take(rows), random)
        factors = np.float32(1 - rate * WEIGHT_DECAY), np.float32(unbiased_rate)
        for values, gradient, mean, square in zip(parameters, gradients, means, squares, strict=True):
            _descend(values.ravel(), gradient.ravel(), mean.ravel(), square.ravel(), *factors)
    # Half precision costs no accuracy, and halves the compressed model.
    return Perceptron(*(values.astype(np.float16).astype(np.float32) for values in parameters))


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


def _initial(examples: Examples, random: np.random.Generator) -> Perceptron:
    energy = np.square(examples.features).sum(1).mean()
    hidden = random.normal(0, energy**-0.5, (examples.features.shape[1], HIDDEN_UNITS))
    output = random.normal(0, 0.5 * HIDDEN_UNITS**-0.5, (HIDDEN_UNITS, examples.class_count))
    layers = hidden, np.zeros(HIDDEN_UNITS), output, np.log(examples.prior + 1e-4)
    return Perceptron(*(layer.astype(np.float32) for layer in layers))


def _gradients(network: Perceptron, batch: Examples, random: np.random.Generator) -> list[np.ndarray]:
    def kept(shape: tuple[int, ...], dropout: float) -> np.ndarray:
        return (random.random(shape, np.float32) >= dropout) / np.float32(1 - dropout)

    # A few measurements are not redundant enough to lose any.
    width = batch.features.shape[1]
    inputs = batch.features * kept(batch.features.shape, INPUT_DROPOUT * min(1, width / 200))
    sums = product(inputs, network.hidden) + network.hidden_bias
    gates = (sums > 0) * kept(sums.shape, HIDDEN_DROPOUT)
    units = sums * gates
    errors = softmax(units @ network.output + network.output_bias) - batch.targets
    errors = (errors * batch.weights[:, None] / len(batch)).astype(np.float32)
    unit_errors = errors @ network.output.T * gates
    return [product(inputs.T, unit_errors), unit_errors.sum(0), units.T @ errors, errors.sum(0)]
