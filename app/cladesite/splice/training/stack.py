"""Putting level 1 on a fitted level 0, and grading every stage on held-out sequence."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cladesite.progress import Progress
from cladesite.splice.predictor import Level0, Predictor, on_line
from cladesite.splice.structure.generalizer import Generalizer
from cladesite.splice.tally import Tally
from cladesite.splice.training.calibration import judged_samples
from cladesite.splice.training.held_out import HeldOut, Rows, fragmented, held_out
from cladesite.splice.training.level0 import fitted_nodes
from cladesite.splice.training.level1 import calibration_lines, corrected, cross_fit_generalizer
from cladesite.splice.training.members import GENE_STRUCTURE, GENERALIZER, SITE_MODELS, NodeReport
from cladesite.splice.training.run import Run
from cladesite.splice.training.survey import FOLDS, Survey


class Stack(NamedTuple):
    """The lists hold the models that never saw each fold, and last those that saw all."""

    fits: list[Level0]
    generalizers: list[Generalizer] | None
    reports: dict[str, NodeReport]

    def predictor(self, node: str, fold: int) -> Predictor:
        return self.fits[fold].predictor(node, self.generalizers[fold] if self.generalizers else None)


def fit_stack(
    run: Run, surveys: list[Survey], complete: Collection[str], fits: list[Level0], progress: Progress
) -> Stack:
    """Only the `complete` organisms teach level 1; the others take their relatives' calibration."""
    fitted = fitted_nodes(run, surveys, fits[-1].nodes, run.base.level0.nodes if run.base else [])
    outputs: dict[str, HeldOut] = {}
    reports: dict[str, NodeReport] = {}
    for done, (node, members) in enumerate(fitted.items()):
        progress(0.6 * done / len(fitted), "Scanning held-out sequence")
        teachers = [survey for survey in members if survey.organism in complete]
        samples = judged_samples(node, teachers or members)
        outputs[node] = held_out(node, samples, fits, run.settings.context, run.threads)
        reports[node] = NodeReport({SITE_MODELS: outputs[node].sites}, bool(teachers), {})
    if not run.settings.context:
        return Stack(fits, None, reports)

    progress(0.6, "Fitting level 1")
    if run.base and run.base.generalizer:
        generalizers = [run.base.generalizer] * (FOLDS + 1)
    else:
        teachers = [survey for survey in surveys if survey.organism in complete]
        whole = [rows for survey in teachers if (rows := outputs[survey.organism].rows)]
        generalizers = cross_fit_generalizer(run, whole + _fragment_rows(run, teachers, fits))

    lines = {name: node.context_line for name, node in fits[-1].nodes.items()}
    for node, output in outputs.items():
        prior = lines.get(run.tree.parent[node] or "", lines[node])
        lines[node] = _calibrate(output, generalizers, prior, reports[node])
    calibrated = [
        Level0(svms, {name: replace(node, context_line=lines[name]) for name, node in nodes.items()})
        for svms, nodes in fits
    ]
    return Stack(calibrated, generalizers, reports)


def _calibrate(
    output: HeldOut, generalizers: list[Generalizer], prior: np.ndarray, report: NodeReport
) -> np.ndarray:
    """A node's calibration lines; its report gains the stages that use context."""
    _, unlikely, rows = output
    assert rows is not None
    log_odds = corrected(rows, generalizers)
    lines = calibration_lines(rows, log_odds, prior) if report.complete else prior
    stages = {GENE_STRUCTURE: rows.log_odds, GENERALIZER: on_line(lines, rows.kind, log_odds)}
    for stage, scores in stages.items():
        report.tallies[stage] = Tally.total([unlikely, Tally.of(rows.kind, rows.real, scores, rows.weight)])
    return lines


def _fragment_rows(run: Run, surveys: list[Survey], fits: list[Level0]) -> list[Rows]:
    """Rows from one fold of each genome, cut into fragments."""
    rng = np.random.default_rng(run.settings.seed)
    parts = []
    for number, survey in enumerate(surveys):
        samples = [fragmented(sample, rng) for sample in survey.samples if sample.fold == number % FOLDS]
        parts.append(held_out(survey.organism, samples, fits, True, run.threads).rows)
    return [rows for rows in parts if rows]
