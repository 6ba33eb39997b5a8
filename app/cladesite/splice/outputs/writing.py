"""Writing a whole scan in one of the formats."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import BinaryIO

from cladesite.splice.outputs import ScanFormat, text
from cladesite.splice.outputs.bigwig import write_bigwig
from cladesite.splice.scanning.sites import ScanBatch


def write_scan(
    batches: Iterable[ScanBatch], format: ScanFormat, stream: BinaryIO, base_rates: Sequence[float]
) -> None:
    if format == "bigwig":
        return write_bigwig(batches, stream)
    layouts: dict[str, tuple[bytes, Callable[[ScanBatch], Iterable[bytes]]]] = {
        "tsv": (text.SITES_HEADER, text.tsv_rows),
        "bed": (b"", text.bed_rows),
        "introns": (text.INTRONS_HEADER, text.intron_rows),
        "spsc": (b"", partial(text.spsc_rows, base_rates=base_rates)),
        "hints": (b"", text.hint_rows),
    }
    header, rows = layouts[format]
    for batch in batches:
        stream.write(header)  # Only now, so that a bad first record leaves no output at all.
        stream.writelines(rows(batch))
        header = b""
    return None
