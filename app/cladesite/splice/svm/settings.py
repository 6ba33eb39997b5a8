"""The choices that site SVMs offer. Light to import."""

from dataclasses import dataclass
from typing import Annotated

from cladesite.errors import UsageError
from cladesite.multitask.settings import MultitaskSettings, check_range
from cladesite.options import Option

MAX_DEGREE = 20
MAX_SPECTRUM_ORDER = 6


@dataclass(frozen=True)
class SvmSettings(MultitaskSettings):
    degree: Annotated[int, Option("Of the weighted-degree kernel, up to 20; 0 leaves it out.")] = 3
    spectrum_order: Annotated[
        int | None,
        Option("Of the spectrum kernel, up to 6; 0 leaves it out. By default it suits each region."),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("degree", self.degree, 0, MAX_DEGREE)
        check_range("spectrum order", self.spectrum_order or 0, 0, MAX_SPECTRUM_ORDER)
        if self.degree == self.spectrum_order == 0:
            raise UsageError("The degree and the spectrum order are both 0, which leaves no kernel.")
