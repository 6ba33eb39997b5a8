"""Fitting and calibrating level 0 at every node."""

from collections.abc import Collection

from cladesite.evaluation.folds import CrossFitted
from cladesite.progress import Progress, in_portions, portion
from cladesite.splice.stack.level0 import MEMBERS, Level0
from cladesite.splice.stack.nodes import NodeModel
from cladesite.splice.surveys.run import Fitting, Run
from cladesite.splice.surveys.survey import FOLDS, Survey
from cladesite.splice.training.calibration import calibrated_node

_SVM_SHARE, _MEMBERS_SHARE = 0.7, 0.92  # of the work


def fit_level0(fitting: Fitting, progress: Progress, for_genes: bool = False) -> CrossFitted[Level0]:
    run, surveys, bases, _ = fitting
    # A base model's level 1 knows only its own members.
    known = [type(member) for member in run.base.level0.members] if run.base and run.base.generalizer else []
    first, *rest = (member for member in known or MEMBERS if for_genes or not member.only_for_genes)
    members = [first.cross_fit(fitting, portion(progress, 0, _SVM_SHARE))]
    for member, share in in_portions(rest, portion(progress, _SVM_SHARE, _MEMBERS_SHARE)):
        members.append(member.cross_fit(fitting, share))
    kept = bases.final.nodes if bases else {}
    nodes: dict[str, NodeModel] = dict(kept)
    fits = CrossFitted.of(lambda fold: Level0([member[fold] for member in members], nodes), FOLDS)

    progress(_MEMBERS_SHARE, "Calibrating the site models")
    for node, organisms in fitted_nodes(run, surveys, fits.final.svms[0].nodes, kept).items():
        above = [nodes[name] for name in run.tree.lineage(node) if name in nodes]
        nodes[node] = calibrated_node(node, organisms, fits, above[-1] if above else None, run.threads)
    return fits


def fitted_nodes(
    run: Run, surveys: list[Survey], trained: Collection[str], kept: Collection[str]
) -> dict[str, list[Survey]]:
    """The nodes that these organisms give a model to, parents first, each with its organisms."""
    by_name = {survey.organism: survey for survey in surveys}
    return {
        node: [by_name[node]] if node in by_name else [by_name[member] for member in members]
        for node, members in run.tree.below(by_name).items()
        if node in trained and (node in by_name or node not in kept)
    }
