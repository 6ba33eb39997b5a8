import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.naive_bayes import CategoricalNB

from cladesite.stacking import generalizers
from cladesite.stacking.catalogue import GENERALIZERS, LEARNERS
from cladesite.stacking.examples import Examples, softmax
from cladesite.stacking.forest import Forest
from cladesite.stacking.learners import perceptron, similarity
from cladesite.stacking.learners.products import product
from cladesite.stacking.relevance import relevance_scales
from cladesite.stacking.storage import load_predictor, store_predictor


def accuracy(predictor, examples):
    return np.mean(predictor.predict(examples.features).argmax(1) == examples.targets.argmax(1))


def opinions(rows, skills, seed=0):
    """Members of given skill as level-1 examples."""
    random = np.random.default_rng(seed)
    targets = np.eye(3)[random.integers(3, size=rows)]
    outputs = [softmax(skill * (skill * targets + random.normal(size=targets.shape))) for skill in skills]
    return Examples.of(np.hstack(outputs, dtype=np.float32), targets)


@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_learns_copes_with_an_unseen_class_and_is_only_arrays(name, blobs):
    def with_an_unseen_class(examples):
        return Examples.of(examples.features.round(), np.insert(examples.targets, 1, 0, axis=1))

    fitted, test = LEARNERS[name](with_an_unseen_class(blobs(150))), with_an_unseen_class(blobs(200, 1))
    probabilities = fitted.predict(test.features)
    assert accuracy(fitted, test) > 0.7
    assert probabilities.sum(1) == pytest.approx(1, abs=1e-5)
    assert probabilities[:, 1].mean() < 0.05
    assert all(array.dtype.kind in "fi" for array in vars(fitted).values())
    assert np.array_equal(
        load_predictor(*store_predictor(fitted), 4, 4).predict(test.features), probabilities
    )


@pytest.mark.parametrize("name", ["logistic", "boosting"])
def test_two_classes_of_three_are_not_confused(name, blobs):
    examples = blobs(150)
    two = examples.take(examples.targets[:, 0] == 0)
    assert accuracy(LEARNERS[name](two), two) > 0.95


@pytest.mark.parametrize("name", GENERALIZERS)
def test_every_generalizer_learns(name):
    assert accuracy(GENERALIZERS[name](opinions(300, [2, 2, 0.5])), opinions(300, [2, 2, 0.5], 1)) > 0.8


@pytest.mark.parametrize("filled", [0, 0.05, 1])
def test_a_product_is_the_same_however_sparse(filled):
    random = np.random.default_rng(0)
    features, matrix = (random.normal(size=shape).astype(np.float32) for shape in [(9, 70), (70, 13)])
    features *= random.random(features.shape) < filled
    assert product(features, matrix) == pytest.approx(features @ matrix, abs=1e-5)


def test_a_step_of_descent_is_adamw():
    values, gradient, mean, square = arrays = np.random.default_rng(0).random((4, 20), np.float32)
    new_mean, new_square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
    expected = [0.9 * values - 0.01 * new_mean / np.sqrt(new_square), gradient.copy(), new_mean, new_square]
    perceptron._descend(*arrays, np.float32(0.9), np.float32(0.01))
    assert arrays == pytest.approx(np.array(expected), abs=1e-6)


def test_exported_forests_match_scikit_learn(blobs):
    features, labels, _ = blobs(200).labelled_rows()
    forest = RandomForestClassifier(5, random_state=0).fit(features, labels)
    boosting = HistGradientBoostingClassifier(max_iter=5).fit(features, labels)
    exported = Forest.of_averaged(forest)
    on_thresholds = np.repeat(exported.thresholds[:, None], 4, axis=1)
    rows = np.vstack([blobs(300, 1).features, on_thresholds, np.nextafter(on_thresholds, np.float32(9))])
    assert exported.scores(rows) == pytest.approx(forest.predict_proba(rows), abs=1e-6)
    assert Forest.of_boosted(boosting, features).scores(rows) == pytest.approx(
        boosting.decision_function(rows), abs=1e-5
    )


def test_boosted_trees_that_were_copied_wrongly_are_refused(blobs, monkeypatch):
    features, labels, _ = blobs(200).labelled_rows()
    boosting = HistGradientBoostingClassifier(max_iter=2).fit(features, labels)
    scores = boosting.decision_function(features)
    monkeypatch.setattr(boosting, "decision_function", lambda rows: 0.1 * scores)
    with pytest.raises(RuntimeError, match="version of scikit-learn"):
        Forest.of_boosted(boosting, features)


def test_kernel_ridge_matches_scikit_learn(blobs):
    examples, rows = blobs(80), blobs(20, 1).features
    fitted = similarity.fit_kernel_ridge(examples)
    decay, ridge, sharpness = similarity._tuned(examples)
    peer = KernelRidge(ridge, kernel="rbf", gamma=decay).fit(
        fitted.stored.T, examples.targets - examples.prior
    )
    assert fitted.predict(rows) == pytest.approx(
        softmax(sharpness * (peer.predict(rows) + examples.prior)), abs=1e-4
    )


@pytest.mark.parametrize("kind", [perceptron.Perceptron, perceptron.MarginalPerceptron])
def test_the_perceptrons_gradient_is_that_of_its_loss(blobs, kind):
    examples, random = blobs(20), np.random.default_rng(0)
    layers = vars(kind(*perceptron._initial(examples, 3, random)))
    gradients = perceptron._gradients(kind(**layers), examples, perceptron.Design(3, 0, 0), random)
    for (name, values), gradient in zip(layers.items(), gradients, strict=True):

        def loss(flat, name=name, shape=values.shape):
            chances = kind(**layers | {name: flat.reshape(shape)}).predict(examples.features.astype(float))
            absent = (1 - examples.targets) * np.log(1 - chances) * (kind is perceptron.MarginalPerceptron)
            return -(examples.targets * np.log(chances) + absent).sum(1).mean()

        assert gradient.ravel() == pytest.approx(approx_fprime(values.ravel().astype(float), loss), abs=1e-5)


def test_convex_weights_have_the_least_brier_score_on_the_simplex():
    examples = opinions(2000, [1.5, 1, 0.1])

    def brier(weights):
        return (
            np.square(generalizers.Mixture(weights).predict(examples.features) - examples.targets)
            .sum(1)
            .mean()
        )

    simplex = {
        "bounds": [(0, 1)] * 3,
        "constraints": {"type": "eq", "fun": lambda weights: weights.sum() - 1},
    }
    weights = generalizers.fit_convex(examples).member_weights
    assert weights == pytest.approx(minimize(brier, np.ones(3) / 3, tol=1e-10, **simplex).x, abs=5e-3)
    assert weights[0] > weights[1] > weights[2] >= 0


def test_the_bayes_generalizer_matches_scikit_learn():
    examples = opinions(200, [1.5, 1])
    said = examples.features.reshape(-1, 2, 3)
    votes = Examples.of(generalizers.votes(said).reshape(-1, 6), examples.targets)
    peer = CategoricalNB().fit(said.argmax(2), examples.targets.argmax(1))
    assert generalizers.fit_bayes(votes).predict(votes.features) == pytest.approx(
        peer.predict_proba(said.argmax(2))
    )


def test_pruning_silences_a_vote_with_too_little_support():
    labels = np.repeat([0, 1], [150, 50])
    votes = np.eye(2)[(np.arange(200) == 199).astype(int)]
    examples = Examples.of(votes, np.eye(2)[labels])
    assert GENERALIZERS["bayes"](examples).predict(votes[-1:]).argmax() == 1
    assert GENERALIZERS["pruned-bayes"](examples).predict(votes[-1:])[0] == pytest.approx([0.75, 0.25])


def test_a_tied_vote_goes_to_the_commoner_class():
    vote = generalizers.MajorityVote(np.array([0.1, 0.3, 0.6]))
    assert vote.predict(np.array([[1, 0, 0, 0, 1, 0], [0.4, 0.3, 0.3, 0.5, 0, 0.4]])).argmax(1).tolist() == [
        1,
        0,
    ]


def test_temperature_scaling_undoes_overconfidence():
    honest = opinions(3000, [1])
    overconfident = Examples.of(softmax(1.5 * np.log(honest.features)), honest.targets)
    calibrated = generalizers.fit_log_linear(overconfident).predict(overconfident.features)
    assert (
        np.abs(calibrated - honest.features).mean()
        < 0.02
        < np.abs(overconfident.features - honest.features).mean()
    )


def test_columns_that_tell_classes_apart_are_stretched(blobs):
    scales = relevance_scales(blobs(300))
    assert scales[:2].min() > 2 * scales[2:].max()
