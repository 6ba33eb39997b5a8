"""Learners for the levels above 0. Their features are the members' outputs, side by side."""

from dataclasses import dataclass, replace

import numpy as np

from cladesite.evaluation.calibration import fit_platt, sigmoid
from cladesite.stacking.examples import Examples, Predictor, normalised, softmax
from cladesite.stacking.learners.linear import Linear
from cladesite.stacking.learners.perceptron import Design, MarginalPerceptron, fit_network

_FLOOR = 2e-3
"""Added before a logarithm, so that one member's certainty cannot veto a class."""
_TOWARDS_EQUAL = 1.0
"""A ridge penalty, which pulls the weights towards equal ones."""
_LEAST_WEIGHT = 0.02
"""A member with less is not worth the time that asking it takes."""
_BLENDING = Design(
    128, input_dropout=0, hidden_dropout=0.1, epochs=16, batch_rows=256, peak_rate=6e-3, weight_decay=0.5
)
LEAST_SUPPORT = 0.01
"""The share of rows that must bear out a rule for the pruned Bayes generalizer to keep it."""


def _by_member(features: np.ndarray, members: int) -> np.ndarray:
    return features.reshape(len(features), members, -1)


def _opinions(examples: Examples) -> np.ndarray:
    """(rows, members, classes)."""
    return _by_member(examples.features, examples.features.shape[1] // examples.class_count)


def votes(probabilities: np.ndarray) -> np.ndarray:
    """1 for the likeliest class and 0 for the others."""
    return np.eye(probabilities.shape[-1], dtype=np.float32)[probabilities.argmax(-1)]


def member_weights(predictor: Predictor) -> np.ndarray | None:
    """None for a generalizer that has no single weight for each member."""
    return predictor.member_weights if isinstance(predictor, Mixture | LogLinear) else None


@dataclass(frozen=True)
class Mixture:
    member_weights: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.member_weights @ _by_member(features, len(self.member_weights))


def fit_convex(examples: Examples) -> Mixture:
    """The non-negative weights, summing to 1, whose mixture has the least Brier score."""
    opinions = _opinions(examples)
    members = opinions.shape[1]
    if members == 1:
        return Mixture(np.ones(1, np.float32))
    import cvxpy

    errors = opinions - examples.targets[:, None]
    gram = np.einsum("nik,njk->ij", errors, errors) + _TOWARDS_EQUAL * np.eye(members)
    weights = cvxpy.Variable(members, nonneg=True)
    brier = cvxpy.quad_form(weights, gram / gram.max(), assume_PSD=True)
    cvxpy.Problem(cvxpy.Minimize(brier), [cvxpy.sum(weights) == 1]).solve(
        cvxpy.OSQP, eps_abs=1e-8, eps_rel=1e-8, polishing=False, adaptive_rho_interval=25
    )
    best = np.asarray(weights.value).round(4)
    return Mixture(normalised(best * (best >= min(_LEAST_WEIGHT, best.max()))).astype(np.float32))


@dataclass(frozen=True)
class MajorityVote:
    prior: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        """A tie goes to the commoner class."""
        counts = votes(features.reshape(len(features), -1, len(self.prior))).sum(1)
        return normalised(counts + 0.5 * self.prior)


def fit_vote(examples: Examples) -> MajorityVote:
    return MajorityVote(examples.prior)


@dataclass(frozen=True)
class LogLinear:
    member_weights: np.ndarray
    bias: np.ndarray
    floor: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        evidence = np.log(_by_member(features, len(self.member_weights)) + float(self.floor))
        return softmax(self.member_weights @ evidence + self.bias)


def fit_log_linear(examples: Examples) -> LogLinear:
    """A weighted product of the members' probabilities. Over one member, this is temperature scaling."""
    from scipy.optimize import minimize

    evidence = np.log(_opinions(examples).astype(float) + _FLOOR)
    members = evidence.shape[1]
    start = np.r_[np.full(members, 1 / members), np.zeros(examples.class_count)]
    pull = np.r_[np.full(members, 2.0 * members), np.full(examples.class_count, 10.0)]

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        probabilities = softmax(values[:members] @ evidence + values[members:])
        errors = probabilities - examples.targets
        gradient = np.r_[np.einsum("nmk,nk->m", evidence, errors), errors.sum(0)]
        misfit = -(examples.targets * np.log(probabilities + 1e-300)).sum()
        return misfit + pull @ (values - start) ** 2 / 2, gradient + pull * (values - start)

    bounds = [(0, None)] * members + [(None, None)] * examples.class_count
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return LogLinear(best[:members], best[members:], np.array(_FLOOR))


def fit_bayes(examples: Examples, least_support: float = 0) -> Linear:
    """Naive Bayes over the members' votes, with Laplace's rule.

    A rule "this member votes for A, so the class is B" counts only when `least_support` of the rows show it.
    """
    counts = np.einsum("nmv,nc->mvc", _opinions(examples), examples.targets)
    class_rows = examples.targets.sum(0)
    supported = counts >= least_support * len(examples)
    likelihoods = np.log((counts * supported + 1) / (class_rows + examples.class_count))
    likelihoods[~supported.any(2)] = 0  # A vote with no rule left says nothing.
    return Linear(likelihoods.reshape(-1, examples.class_count), np.log(class_rows + 1e-6))


@dataclass(frozen=True)
class Marginals:
    """Turns shares of one location into the probability that each is among a row's locations."""

    slopes: np.ndarray
    intercepts: np.ndarray
    floor: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        return sigmoid(_log_odds(features, float(self.floor)) * self.slopes + self.intercepts)


def fit_marginals(examples: Examples) -> Marginals:
    log_odds, holds = _log_odds(examples.features, _FLOOR), examples.targets > 0
    common = fit_platt(log_odds.ravel(), holds.ravel(), prior=(1, 0))
    lines = [fit_platt(*pair, prior=common, strength=5) for pair in zip(log_odds.T, holds.T, strict=True)]
    return Marginals(np.array(lines)[:, 0], np.array(lines)[:, 1], np.array(_FLOOR))


@dataclass(frozen=True)
class Blend(MarginalPerceptron):
    """A small network on the members' log-odds, which can learn whom to trust for which class."""

    floor: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        return super().predict(_centred_log_odds(features, float(self.floor)))


def fit_blend(examples: Examples) -> Blend:
    odds = replace(examples, features=_centred_log_odds(examples.features, _FLOOR))
    return Blend(**vars(fit_network(MarginalPerceptron, _BLENDING, odds)), floor=np.array(_FLOOR))


def _centred_log_odds(shares: np.ndarray, floor: float) -> np.ndarray:
    return (_log_odds(shares, floor) + 3) / 2


def _log_odds(shares: np.ndarray, floor: float) -> np.ndarray:
    return np.log(shares + floor) - np.log(1 + floor - shares)
