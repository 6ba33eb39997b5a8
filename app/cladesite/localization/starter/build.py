"""From the corpus to the starter. Each level learns from what the one below says of unseen partitions."""

from dataclasses import asdict

import numpy as np

from cladesite.evaluation.classes import f1_thresholds, summarise
from cladesite.formats.proteins import HEADER, ID
from cladesite.localization.features.evidence import Evidence
from cladesite.localization.features.families import Families
from cladesite.localization.features.sequence.features import sequence_features
from cladesite.localization.features.sequence.residues import Residues
from cladesite.localization.features.termini import Termini
from cladesite.localization.model import LocalizationModel
from cladesite.localization.organisms import kingdom_flags
from cladesite.localization.prediction.factors import PEPTIDES
from cladesite.localization.prediction.peptides import MEMBRANE_VIEWS, PeptideCaller
from cladesite.localization.records import Layout
from cladesite.localization.settings import FAMILIES, SEQUENCE, TERMINUS, LocalizationSettings
from cladesite.localization.starter.corpus import CLASSES, Corpus
from cladesite.localization.starter.families import Stretches, learn_families
from cladesite.localization.starter.terminus import WITHOUT_KINGDOM, train_cleavage, train_terminus
from cladesite.progress import Progress, in_portions, portion, silent
from cladesite.stacking.examples import Examples
from cladesite.stacking.fitting import fit_stack, one_thread
from cladesite.stacking.learners.linear import fit_logistic
from cladesite.stacking.learners.perceptron import fit_perceptron
from cladesite.stacking.plan import Plan, PlannedMember
from cladesite.stacking.report import describe_members
from cladesite.stacking.scaling import Scaler
from cladesite.stacking.stack import STACK
from cladesite.stacking.views import View, side_by_side

MEMBERS = (
    PlannedMember("wide-perceptron", (SEQUENCE,)),
    PlannedMember("logistic", (TERMINUS,)),
    PlannedMember("perceptron", (FAMILIES,)),
    PlannedMember("wide-perceptron", (SEQUENCE, TERMINUS, FAMILIES)),
    PlannedMember("boosting", (SEQUENCE, TERMINUS, FAMILIES)),
)
NETWORKS_KEPT, CUTTERS = 3, 6
"""More would cost more time at prediction than they are worth."""


def build_starter(
    corpus: Corpus, threads: int | None = None, progress: Progress = silent
) -> LocalizationModel:
    # Some proteins learn without their kingdom, so that the model also serves an unknown organism.
    kingdoms = np.where(np.random.default_rng(0).random(len(corpus)) < WITHOUT_KINGDOM, "", corpus.kingdoms)
    rows, located = np.flatnonzero(corpus.located), corpus.take(corpus.located)
    with one_thread():
        termini, readings = _termini(corpus, kingdoms, portion(progress, 0, 0.25))
        cutters = [train_cleavage(corpus, seed) for seed in range(CUTTERS)]
        families, votes = _families(located, portion(progress, 0.35, 0.55))
    written = sequence_features(list(located.sequences))
    scaler, everywhere = Scaler.fit(written), np.ones(len(located), bool)
    views = {
        SEQUENCE: View(scaler.transform(written), everywhere).widened(kingdom_flags(kingdoms[rows])),
        TERMINUS: View(readings[rows], everywhere),
        FAMILIES: View(votes, everywhere),
    }
    folds, targets = len(np.unique(located.partitions)), located.locations
    plan = Plan(MEMBERS, (("perceptron",),), folds=folds, multi_label=True)
    stack, held_out = fit_stack(
        plan, lambda known: views, targets, located.partitions, threads, portion(progress, 0.55, 1)
    )
    with one_thread():
        stated = corpus.peptides >= 0
        kinds = fit_logistic(Examples.of(readings[stated], np.eye(len(PEPTIDES))[corpus.peptides[stated]]))
        in_membrane = np.eye(2)[located.membrane.astype(int)]
        membrane = fit_perceptron(Examples.of(side_by_side(views, MEMBRANE_VIEWS, slice(None)), in_membrane))

    thresholds = f1_thresholds(targets, held_out.outputs[STACK]).round(3)
    members, _ = describe_members(stack, held_out, targets)
    metrics = summarise(targets, held_out.outputs[STACK], True, thresholds)
    evidence = Evidence(None, {SEQUENCE: scaler}, termini=termini, families=families)
    evidence.features = evidence.computed_features()
    note = (
        f"Fitted on {len(located):,} proteins of DeepLoc 2 and {corpus.in_targetp.sum():,} of TargetP 2. "
        f"Cross-validated micro F1: {metrics['micro_f1']:.3f}; macro F1: {metrics['macro_f1']:.3f}."
    )
    return LocalizationModel(
        CLASSES,
        evidence,
        stack,
        Layout([ID, HEADER, "sequence"], ID, [HEADER], "sequence", measurements=[]),
        asdict(LocalizationSettings(multi_label=True, folds=folds, parameters_only=True)),
        members,
        metrics | {"class_sizes": targets.sum(0).tolist()},
        [note],
        thresholds=thresholds,
        peptides=PeptideCaller(kinds, membrane, cutters),
    )


def _termini(corpus: Corpus, kingdoms: np.ndarray, progress: Progress) -> tuple[Termini, np.ndarray]:
    """A network without each partition, and each protein's features from the one that never saw it."""
    networks, features = [], np.zeros((len(corpus), len(Termini(CLASSES, []).names)), np.float32)
    for partition, share in in_portions(np.unique(corpus.partitions).tolist(), progress):
        share(0, "training the N-terminal networks")
        held = corpus.partitions == partition
        networks.append(train_terminus(corpus.take(~held), partition))
        features[held] = Termini(CLASSES, networks[-1:]).features(
            list(corpus.sequences[held]), kingdoms[held]
        )
    return Termini(CLASSES, networks[:NETWORKS_KEPT]), features


def _families(corpus: Corpus, progress: Progress) -> tuple[Families, np.ndarray]:
    """Those of all the proteins, and each protein's votes from those of the other partitions."""
    stretches = Stretches.of(Residues(list(corpus.sequences)))
    families = learn_families(stretches, corpus, np.ones(len(corpus), bool))
    votes = np.zeros((len(corpus), len(families.names)), np.float32)
    for partition, share in in_portions(np.unique(corpus.partitions).tolist(), progress):
        share(0, "learning the families' blocks")
        held = corpus.partitions == partition
        votes[held] = learn_families(stretches, corpus, ~held).features(list(corpus.sequences[held]))
    return families, votes
