"""Every learner by its name."""

from functools import partial

from cladesite.stacking import generalizers
from cladesite.stacking.examples import Learner
from cladesite.stacking.learners import linear, perceptron, similarity, trees
from cladesite.stacking.paper import matching, network, tree
from cladesite.stacking.plan import GeneralizerName, LearnerName

LEARNERS: dict[LearnerName, Learner] = {
    "logistic": linear.fit_logistic,
    "perceptron": perceptron.fit_perceptron,
    "wide-perceptron": perceptron.fit_wide_perceptron,
    "kernel-ridge": similarity.fit_kernel_ridge,
    "neighbours": similarity.fit_neighbours,
    "extra-trees": trees.fit_extra_trees,
    "random-forest": trees.fit_random_forest,
    "boosting": trees.fit_boosting,
    "network": network.fit_quasi_newton,
    "tree": tree.fit_tree,
    "nearest-match": matching.fit_nearest_match,
    "hybrid": network.fit_hybrid,
}

GENERALIZERS: dict[GeneralizerName, Learner] = {
    "convex": generalizers.fit_convex,
    "log-linear": generalizers.fit_log_linear,
    "logistic": linear.fit_logistic,
    "perceptron": generalizers.fit_blend,
    "vote": generalizers.fit_vote,
    "network": network.fit_levenberg_marquardt,
    "tree": tree.fit_tree,
    "bayes": generalizers.fit_bayes,
    "pruned-bayes": partial(generalizers.fit_bayes, least_support=generalizers.LEAST_SUPPORT),
}
