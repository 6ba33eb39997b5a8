"""A fitted stack: how it predicts, and how it is stored."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from cladesite.modelfile import Arrays, nested, prefixed
from cladesite.modelfile.checks import indices
from cladesite.stacking.examples import Predictor
from cladesite.stacking.generalizers import member_weights, votes
from cladesite.stacking.plan import GeneralizerName, Plan, PlannedMember
from cladesite.stacking.storage import by_key, floats, load_predictor, store_predictor
from cladesite.stacking.views import Views, having, side_by_side

STACK = "stack"
"""The name of the final answer among the members' outputs."""
Outputs = dict[str, np.ndarray]
"""(rows, classes) probabilities by member name."""
_CHUNK_ROWS = 1024
_PLAN_KEYS = ["members", "levels", "split", "folds", "sampling", "level1_input"]
_PLAN_KEYS += ["calibrate", "multi_label", "seed"]


@dataclass
class FittedMember:
    columns: np.ndarray
    """The columns that varied in training; the paper calls the others unary."""
    scales: np.ndarray
    predictor: Predictor

    def predict(self, features: np.ndarray) -> np.ndarray:
        reads_all = np.array_equal(self.columns, np.arange(features.shape[1]))
        chosen = features if reads_all else features.take(self.columns, axis=1)
        chunks = range(0, len(chosen), _CHUNK_ROWS)
        return np.concatenate(
            [self.predictor.predict(chosen[row : row + _CHUNK_ROWS] * self.scales) for row in chunks]
        )


@dataclass
class Combiner:
    """The levels above 0 for the rows that have these views. It reads the members that need no others."""

    views: tuple[str, ...]
    predictors: dict[str, Predictor]


def members_within(plan: Plan, views: tuple[str, ...]) -> list[str]:
    return [member.name for member in plan.members if set(member.views) <= set(views)]


def upper_members(
    plan: Plan, views: tuple[str, ...]
) -> Iterator[tuple[str, GeneralizerName | None, list[str]]]:
    """The name, learner and inputs of each generalizer, level by level, and last of the calibrator."""
    inputs = members_within(plan, views)
    for number, level in enumerate(plan.levels, 1):
        names = [f"{generalizer}:level{number}" for generalizer in level]
        yield from ((name, generalizer, inputs) for name, generalizer in zip(names, level, strict=True))
        inputs = names
    yield STACK, None, inputs[:1]


def upper_features(plan: Plan, name: str, inputs: list[np.ndarray]) -> np.ndarray:
    as_votes = plan.level1_input == "classes" and name != STACK
    return np.hstack([votes(output) if as_votes else output for output in inputs], dtype=np.float32)


def assign_rows(combiners: list[Combiner], views: Views) -> Iterator[tuple[Combiner, np.ndarray]]:
    """Each row goes to the first combiner whose views it has."""
    waiting: np.ndarray | bool = True
    for combiner in combiners:
        chosen = waiting & having(views, combiner.views)
        if chosen.any():
            yield combiner, np.flatnonzero(chosen)
            waiting = waiting & ~chosen


@dataclass
class Stack:
    plan: Plan
    members: dict[str, FittedMember]
    combiners: list[Combiner]
    """Those with most views first."""
    prior: np.ndarray
    """The answer for a row with no evidence."""

    def predict(self, views: Views) -> np.ndarray:
        return self.outputs(views, every_member=False)[STACK]

    def outputs(self, views: Views, every_member: bool = True) -> Outputs:
        """Each member's probabilities. One that lacks its view, or is skipped, gives the prior."""
        count = len(next(iter(views.values())).present)
        names = [*self.members, *self.combiners[0].predictors]
        outputs = dict(zip(names, np.tile(self.prior, (len(names), count, 1)), strict=True))
        assigned = list(assign_rows(self.combiners, views))
        for member in self.plan.members:
            if every_member:
                asked = [np.flatnonzero(having(views, member.views))]
            else:
                asked = [rows for combiner, rows in assigned if member.name in self._heeded[combiner.views]]
            if asked and len(rows := np.sort(np.concatenate(asked))):
                features = side_by_side(views, member.views, slice(None) if len(rows) == count else rows)
                outputs[member.name][rows] = self.members[member.name].predict(features)
        for combiner, rows in assigned:
            for name, output in self._combined(combiner, outputs, rows).items():
                outputs[name][rows] = output
        for view in views.values():
            if view.trust is not None:
                outputs[STACK] += (1 - view.trust[:, None]) * (self.prior - outputs[STACK])
        return outputs

    @cached_property
    def _heeded(self) -> dict[tuple[str, ...], set[str]]:
        """For each combiner, the members that some generalizer gives any weight."""
        heeded: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for combiner in self.combiners:
            for name, _, sources in upper_members(self.plan, combiner.views):
                weights = member_weights(combiner.predictors[name])
                heeded[combiner.views].update(sources if weights is None else compress(sources, weights))
        return heeded

    def view_votes(self, views: Views) -> Outputs:
        """The calibrated answer that each view would give alone, for the rows that have it."""
        outputs = self.outputs(views)
        alone = (combiner for combiner in self.combiners if len(combiner.views) == 1)
        return {
            combiner.views[0]: self._combined(combiner, outputs, slice(None))[STACK] for combiner in alone
        }

    def _combined(self, combiner: Combiner, level0: Outputs, rows: np.ndarray | slice) -> Outputs:
        upper: Outputs = {}
        for name, _, sources in upper_members(self.plan, combiner.views):
            inputs = [upper[source] if source in upper else level0[source][rows] for source in sources]
            upper[name] = combiner.predictors[name].predict(upper_features(self.plan, name, inputs))
        return upper

    def to_stored(self) -> tuple[dict[str, Any], Arrays]:
        arrays = {"prior": self.prior}

        def store(place: str, predictor: Predictor) -> str:
            kind, own = store_predictor(predictor)
            arrays.update(prefixed(place, own))
            return kind

        for name, member in self.members.items():
            arrays |= {f"columns/{name}": member.columns, f"scales/{name}": member.scales}
        planned = [{"learner": learner, "views": views} for learner, views in self.plan.members]
        members = {name: store(name, member.predictor) for name, member in self.members.items()}
        combiners = []
        for place, combiner in enumerate(self.combiners):
            kinds = {name: store(f"{place}/{name}", each) for name, each in combiner.predictors.items()}
            combiners.append({"views": combiner.views, "predictors": kinds})
        plan = by_key(_PLAN_KEYS, self.plan) | {"members": planned}
        return {"plan": plan, "members": members, "combiners": combiners}, arrays

    @classmethod
    def from_stored(
        cls, structure: dict[str, Any], arrays: Arrays, widths: Mapping[str, int], classes: int
    ) -> "Stack":
        """Raises a ValueError unless the arrays fit views of these `widths`, and so many classes."""

        def load(place: str, kind: str, inputs: int) -> Predictor:
            return load_predictor(kind, nested(place, arrays), inputs, classes)

        planned = tuple(
            PlannedMember(each["learner"], tuple(each["views"])) for each in structure["plan"]["members"]
        )
        plan = Plan(planned, *(structure["plan"][key] for key in _PLAN_KEYS[1:]))
        members = {}
        for member in planned:
            name, width = member.name, sum(widths[view] for view in member.views)
            columns = indices(arrays[f"columns/{name}"], f"the columns of {name}", (None,), width)
            scales = floats(arrays[f"scales/{name}"], f"the scales of {name}", columns.shape, 0)
            members[name] = FittedMember(
                columns, scales, load(name, structure["members"][name], len(columns))
            )
        combiners = []
        for place, each in enumerate(structure["combiners"]):
            views = tuple(each["views"])
            predictors = {
                name: load(f"{place}/{name}", each["predictors"][name], len(sources) * classes)
                for name, _, sources in upper_members(plan, views)
            }
            combiners.append(Combiner(views, predictors))
        return cls(plan, members, combiners, floats(arrays["prior"], "the prior", (classes,), 0, 1))
