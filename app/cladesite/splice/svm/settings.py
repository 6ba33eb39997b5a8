"""The choices that site SVMs offer. Light to import."""

from dataclasses import dataclass

from cladesite.errors import UsageError
from cladesite.multitask.settings import MultitaskSettings, check_range

MAX_DEGREE = 20
MAX_SPECTRUM_ORDER = 6


@dataclass(frozen=True)
class SvmSettings(MultitaskSettings):
    degree: int = 3
    """Of the weighted-degree kernel; 0 leaves it out."""
    spectrum_order: int | None = None
    """Of the spectrum kernel on the flanking regions; 0 leaves it out, and None suits it to each region."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("degree", self.degree, 0, MAX_DEGREE)
        check_range("spectrum order", self.spectrum_order or 0, 0, MAX_SPECTRUM_ORDER)
        if self.degree == self.spectrum_order == 0:
            raise UsageError("The degree and the spectrum order are both 0, which leaves no kernel.")
