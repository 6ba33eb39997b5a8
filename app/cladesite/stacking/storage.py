"""The arrays of each kind of fitted predictor, and the checks that they must pass as a model loads."""

import re
from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any

import numpy as np

from cladesite.modelfile import Arrays, checks
from cladesite.stacking import generalizers
from cladesite.stacking.examples import Predictor
from cladesite.stacking.forest import Forest
from cladesite.stacking.learners import linear, perceptron, similarity, trees
from cladesite.stacking.paper import matching, network

_TREES = "roots[trees] first_outputs[trees] features[nodes] thresholds[nodes] steps[nodes,2]"
_ROWS, _TARGETS = "stored[inputs,rows]", "targets[rows,classes] prior[classes]"
_LAYERS = "hidden[inputs,units] hidden_bias[units] output[units,classes] output_bias[classes]"
_ATTRIBUTES = "attribute_starts[attributes] attribute_stops[attributes]"
_RIDGE = "lengths[rows] decay[] coefficients[rows,classes] bias[classes]"
KINDS: dict[str, tuple[Callable[..., Predictor], str]] = {
    "linear": (linear.Linear, "weights[inputs,classes] bias[classes]"),
    "perceptron": (perceptron.Perceptron, _LAYERS),
    "marginal-perceptron": (perceptron.MarginalPerceptron, _LAYERS),
    "kernel-ridge": (similarity.KernelRidge, f"{_ROWS} {_RIDGE}"),
    "neighbours": (similarity.Neighbours, f"{_ROWS} lengths[rows] {_TARGETS} count[]"),
    "forest": (Forest, f"{_TREES} values[leaves,classes] baseline[classes]"),
    "boosted-forest": (trees.BoostedForest, f"{_TREES} values[leaves,1] baseline[classes]"),
    "nearest-match": (matching.NearestMatch, f"{_ROWS} {_ATTRIBUTES} {_TARGETS}"),
    "one-unit-network": (network.OneUnitNetwork, "inputs[inputs+1] outputs[2,classes-1]"),
    "mixture": (generalizers.Mixture, "member_weights[members]"),
    "majority-vote": (generalizers.MajorityVote, "prior[classes]"),
    "log-linear": (generalizers.LogLinear, "member_weights[members] bias[classes] floor[]"),
    "blend": (generalizers.Blend, f"{_LAYERS} floor[]"),
    "marginals": (generalizers.Marginals, "slopes[classes] intercepts[classes] floor[]"),
}
"""By stored name: the class, and the stored name and axes of each of its fields, in their order."""
_ARRAY = re.compile(r"(\w+)\[(.*?)\]")
_INDICES = ("roots", "first_outputs", "features", "steps", "attribute_starts", "attribute_stops")
_NEVER_NEGATIVE = ("lengths", "decay", "targets", "prior", "member_weights", "count", "floor")


def by_key(keys: Iterable[str], instance: Any) -> dict[str, Any]:
    """A dataclass's fields under the keys that a model file has for them, so that a field can be renamed."""
    return {key: getattr(instance, each.name) for key, each in zip(keys, fields(instance), strict=True)}


def array_names(described: str) -> list[str]:
    return [name for name, _ in _ARRAY.findall(described)]


def store_predictor(predictor: Predictor) -> tuple[str, Arrays]:
    kind = next(kind for kind, (build, _) in KINDS.items() if build is type(predictor))
    return kind, by_key(array_names(KINDS[kind][1]), predictor)


def load_predictor(kind: str, arrays: Arrays, inputs: int, classes: int) -> Predictor:
    """Raises a ValueError unless the arrays make a predictor from so many inputs to so many classes."""
    build, described = KINDS[kind]
    sizes = {"inputs": inputs, "classes": classes, "members": inputs // classes, "1": 1, "2": 2}
    sizes |= {"inputs+1": inputs + 1, "classes-1": classes - 1}
    predictor = build(*checked_arrays(kind, described, arrays, sizes))
    if isinstance(predictor, Forest | matching.NearestMatch):
        predictor.check_indices(inputs)
    return predictor


def checked_arrays(kind: str, described: str, arrays: Arrays, known: dict[str, int]) -> list[np.ndarray]:
    """The arrays that `described` lists as `name[axis,axis]`, if each axis has one length throughout."""
    sizes, checked = dict(known), []
    for name, listed in _ARRAY.findall(described):
        array, label, axes = arrays[name], f"{name} of a {kind}", listed.replace(",", " ").split()
        for axis, size in zip(axes, array.shape, strict=False):
            sizes.setdefault(axis, max(size, 1))  # The first array with an axis sets its length.
        shape = tuple(map(sizes.get, axes))
        if name in _INDICES:
            checked.append(checks.indices(array, label, shape, 2**31, lowest=-1).astype(np.int32))
        else:
            checked.append(floats(array, label, shape, 0 if name in _NEVER_NEGATIVE else -np.inf))
    return checked


def floats(array: np.ndarray, name: str, shape: checks.Shape, *bounds: float) -> np.ndarray:
    """Finite numbers in single or double precision, which are the kinds that kernels are compiled for."""
    if array.dtype not in (np.float32, np.float64):
        raise ValueError(f"{name} holds values of type {array.dtype}")
    return checks.numbers(array, name, shape, *bounds)
