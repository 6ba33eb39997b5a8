"""Sites and genes in the formats that other programs read."""

from typing import Literal

ScanFormat = Literal["tsv", "bed", "introns", "spsc", "hints", "bigwig"]
GeneFormat = Literal["gff3", "gtf"]
FILE_NAMES: dict[str, str] = {
    "tsv": "sites.tsv",
    "bed": "sites.bed",
    "introns": "introns.tsv",
    "spsc": "spsc.tsv",
    "hints": "hints.gff",
    "bigwig": "sites.bw",
}
