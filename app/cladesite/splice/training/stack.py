"""Putting level 1 on a fitted level 0, and grading every stage on held-out sequence."""

from dataclasses import replace

import numpy as np

from cladesite.progress import Progress
from cladesite.splice.model import SpliceModel
from cladesite.splice.predictor import Level0, on_line
from cladesite.splice.structure.generalizer import Generalizer
from cladesite.splice.tally import Tally
from cladesite.splice.training.coverage import Covered
from cladesite.splice.training.held_out import HeldOut, Rows, fragmented, held_out
from cladesite.splice.training.level0 import Run, fitted_nodes, judged_samples
from cladesite.splice.training.level1 import calibration_lines, corrected, cross_fit_generalizer
from cladesite.splice.training.members import GENE_STRUCTURE, GENERALIZER, SITE_MODELS, NodeReport
from cladesite.splice.training.survey import FOLDS, Survey


def fit_stack(
    run: Run, covered: Covered, base: SpliceModel | None, progress: Progress
) -> tuple[Level0, Generalizer | None, dict[str, NodeReport]]:
    """Only completely annotated organisms teach level 1; the others take their relatives' calibration."""
    final, context = covered.fits[-1], run.settings.context
    fitted = fitted_nodes(run, covered.surveys, final.nodes, base.level0.nodes if base else [])
    outputs: dict[str, HeldOut] = {}
    teachers: dict[str, list[Survey]] = {}
    for done, (node, members) in enumerate(fitted.items()):
        progress(0.6 * done / len(fitted), f"Scanning held-out sequence with {node}")
        teachers[node] = [survey for survey in members if covered.coverage[survey.organism] == "complete"]
        samples = judged_samples(node, teachers[node] or members)
        outputs[node] = held_out(node, samples, covered.fits, context, run.threads)

    reports = {}
    for node, output in outputs.items():
        details = {"coverage": covered.coverage[node]} if node in covered.coverage else {}
        reports[node] = NodeReport({SITE_MODELS: output.sites}, bool(teachers[node]), details)
    if not context:
        return final, None, reports

    progress(0.6, "Fitting level 1")
    if base and base.generalizer:
        generalizers = [base.generalizer] * (FOLDS + 1)
    else:
        whole = [rows for node, (_, _, rows) in outputs.items() if teachers[node] and rows]
        complete = [survey for survey in covered.surveys if teachers[survey.organism]]
        generalizers = cross_fit_generalizer(run, whole + _fragment_rows(run, complete, covered.fits))

    nodes = dict(final.nodes)
    for node, (_, unlikely, rows) in outputs.items():
        assert rows is not None
        lines = nodes.get(run.tree.parent[node] or "", nodes[node]).context_line
        log_odds = corrected(rows, generalizers)
        if teachers[node]:
            lines = calibration_lines(rows, log_odds, lines)
        nodes[node] = replace(nodes[node], context_line=lines)
        for stage, scores in (
            (GENE_STRUCTURE, rows.log_odds),
            (GENERALIZER, on_line(lines, rows.kind, log_odds)),
        ):
            reports[node].tallies[stage] = Tally.total(
                [unlikely, Tally.of(rows.kind, rows.real, scores, rows.weight)]
            )
    return Level0(final.svms, nodes), generalizers[-1], reports


def _fragment_rows(run: Run, surveys: list[Survey], fits: list[Level0]) -> list[Rows]:
    """Rows from a quarter of each genome, cut into fragments."""
    rng = np.random.default_rng(run.settings.seed)
    parts = []
    for number, survey in enumerate(surveys):
        samples = [fragmented(sample, rng) for sample in survey.samples if sample.fold == number % FOLDS]
        parts.append(held_out(survey.organism, samples, fits, True, run.threads).rows)
    return [rows for rows in parts if rows]
