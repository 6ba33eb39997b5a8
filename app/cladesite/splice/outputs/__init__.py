"""A scan's results in the formats that other programs read."""

from typing import Literal

ScanFormat = Literal["tsv", "bed", "introns", "spsc", "hints", "bigwig"]
FILE_NAMES: dict[str, str] = {
    "tsv": "sites.tsv",
    "bed": "sites.bed",
    "introns": "introns.tsv",
    "spsc": "spsc.tsv",
    "hints": "hints.gff",
    "bigwig": "sites.bw",
}
