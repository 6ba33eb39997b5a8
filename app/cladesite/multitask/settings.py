"""The choices that multitask training offers. Light to import."""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from cladesite.errors import UsageError, listing
from cladesite.options import Option
from cladesite.qp import Solver

Method = Literal["hierarchical", "multikernel", "pairwise", "union", "plain"]
CostSearch = Literal["cv", "per-node"]
Distance = Literal["hops", "lengths"]
SimilarityTable = dict[str, dict[str, float]]
"""The user's own similarity of each organism to each."""

METHODS: tuple[Method, ...] = get_args(Method)
DEFAULT_COST = 0.1


@dataclass(frozen=True)
class MultitaskSettings:
    method: Annotated[Method, Option("How the organisms share what they learn.")] = "hierarchical"
    solver: Annotated[Solver, Option("auto chooses by the size of the problem.")] = "auto"
    cost: Annotated[
        float | CostSearch,
        Option(
            "The SVM's C, or cv to cross-validate one, or per-node for one at each node.", "C|cv|per-node"
        ),
    ] = DEFAULT_COST
    similarity: Annotated[
        Distance | SimilarityTable, Option("For multikernel and pairwise.", accepts=Distance)
    ] = "hops"
    reach: float = 1.0
    """The distance over which similarity falls e-fold, in mean distances between the tasks."""
    ridge: float = 0.1
    """The share of pairwise's penalty that draws weights towards zero instead of towards each other."""
    relief: Annotated[
        float | None,
        Option("For hierarchical; 0 is the paper's method. By default it suits each organism.", "MARGIN"),
    ] = None
    """How far an example's required margin is lowered for each ancestor that could not fit it."""
    tolerance: Annotated[float, Option("The relative duality gap at which a solver stops.", "GAP")] = 0.02

    def __post_init__(self) -> None:
        _check_choice("method", self.method, METHODS)
        _check_choice("solver", self.solver, get_args(Solver))
        if not isinstance(self.similarity, dict):
            _check_choice("similarity", self.similarity, get_args(Distance))
        if self.cost == "per-node" and self.method in ("multikernel", "pairwise"):
            raise UsageError(f"The {self.method} method has one cost for all organisms; use cost 'cv'.")
        if isinstance(self.cost, str):
            _check_choice("cost, unless it is a number,", self.cost, get_args(CostSearch))
        else:
            check_range("cost", self.cost, 1e-4, 1e4)
        check_range("reach", self.reach, 1e-3, 1e3)
        check_range("ridge", self.ridge, 1e-3, 1)
        check_range("relief", self.relief or 0, 0, 1)
        check_range("tolerance", self.tolerance, 1e-5, 0.5)

    @property
    def has_clades(self) -> bool:
        """Whether the method gives the inner nodes of the tree models of their own."""
        return self.method == "hierarchical"


def check_range(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise UsageError(f"The {name} must be from {least:g} to {most:g}, not {value:g}.")


def _check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise UsageError(f"The {name} must be one of {listing(choices)}, not {value!r}.")
