"""The choices that splice training offers. Light to import."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from cladesite.multitask.phylogeny import name_key
from cladesite.options import Option, Seed
from cladesite.splice.svm.settings import SvmSettings

Coverage = Literal["auto", "complete", "partial"]


@dataclass(frozen=True)
class SpliceSettings:
    svm: SvmSettings = field(default_factory=SvmSettings)
    context: bool = True
    """Whether to stack the site models with the gene-structure pass."""
    coverage: Annotated[Coverage, Option("Whether the annotations list nearly all genes.")] = "auto"
    seed: Seed = 0
    genetic_codes: dict[str, int] = field(default_factory=dict)
    """NCBI translation tables by organism, for those that do not use the standard one."""

    def genetic_code(self, organism: str) -> int | None:
        return {name_key(name): code for name, code in self.genetic_codes.items()}.get(name_key(organism))
