"""Putting level 1 on a fitted level 0, and grading every stage on held-out sequence."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cladesite.evaluation.folds import CrossFitted
from cladesite.progress import Progress, portion
from cladesite.splice.grading.tally import Tally
from cladesite.splice.stack.generalizer import Generalizer
from cladesite.splice.stack.level0 import Level0
from cladesite.splice.stack.nodes import on_line
from cladesite.splice.stack.predictor import Predictor
from cladesite.splice.surveys.run import Run
from cladesite.splice.surveys.survey import FOLDS, Survey
from cladesite.splice.training.calibration import judged_samples
from cladesite.splice.training.held_out import HeldOut, Rows, fragmented, held_out
from cladesite.splice.training.level0 import fitted_nodes
from cladesite.splice.training.level1 import calibration_lines, corrected, cross_fit_generalizer
from cladesite.splice.training.report import GENE_STRUCTURE, GENERALIZER, SITE_MODELS, NodeReport


class CrossFittedStack(NamedTuple):
    level0: CrossFitted[Level0]
    generalizers: CrossFitted[Generalizer] | None
    reports: dict[str, NodeReport]

    def predictor(self, node: str, fold: int) -> Predictor:
        fit = self.level0[fold]
        return Predictor(fit, fit.nodes[node], self.generalizers[fold] if self.generalizers else None)


def fit_stack(
    run: Run, surveys: list[Survey], complete: Collection[str], fits: CrossFitted[Level0], progress: Progress
) -> CrossFittedStack:
    """Only the `complete` organisms teach level 1; the others take their relatives' calibration."""
    fitted = fitted_nodes(run, surveys, fits.final.nodes, run.base.level0.nodes if run.base else [])
    outputs: dict[str, HeldOut] = {}
    reports: dict[str, NodeReport] = {}
    for done, (node, members) in enumerate(fitted.items()):
        progress(0.6 * done / len(fitted), "Scanning held-out sequence")
        teachers = [survey for survey in members if survey.organism in complete]
        samples = judged_samples(node, teachers or members)
        outputs[node] = held_out(node, samples, fits, run.settings.context, run.threads)
        reports[node] = NodeReport({SITE_MODELS: outputs[node].sites}, bool(teachers), {})
    if not run.settings.context:
        return CrossFittedStack(fits, None, reports)

    if run.base and run.base.generalizer:
        generalizers = CrossFitted([run.base.generalizer] * FOLDS, run.base.generalizer)
    else:
        teachers = [survey for survey in surveys if survey.organism in complete]
        whole = [rows for survey in teachers if (rows := outputs[survey.organism].rows)]
        generalizers = cross_fit_generalizer(
            run, fits.final.features, whole + _fragment_rows(run, teachers, fits), portion(progress, 0.7, 1)
        )

    lines = {name: node.level1_line for name, node in fits.final.nodes.items()}
    for node, output in outputs.items():
        prior = lines.get(run.tree.parent[node] or "", lines[node])
        lines[node] = _calibrate(output, generalizers, prior, reports[node])
    nodes = {name: replace(node, level1_line=lines[name]) for name, node in fits.final.nodes.items()}
    calibrated = CrossFitted.of(lambda fold: replace(fits[fold], nodes=nodes), FOLDS)
    return CrossFittedStack(calibrated, generalizers, reports)


def _calibrate(
    output: HeldOut, generalizers: CrossFitted[Generalizer], prior: np.ndarray, report: NodeReport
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


def _fragment_rows(run: Run, surveys: list[Survey], fits: CrossFitted[Level0]) -> list[Rows]:
    """Rows from one fold of each genome, cut into fragments."""
    rng = np.random.default_rng(run.settings.seed)
    parts = []
    for number, survey in enumerate(surveys):
        samples = [fragmented(sample, rng) for sample in survey.samples if sample.fold == number % FOLDS]
        parts.append(held_out(survey.organism, samples, fits, True, run.threads).rows)
    return [rows for rows in parts if rows]
