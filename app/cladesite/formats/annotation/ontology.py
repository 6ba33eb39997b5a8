"""GFF3 lets a row give its type as a Sequence Ontology accession. These are the types that we read."""

TYPE_OF_ACCESSION = {
    "so:0000147": "exon",
    "so:0000188": "intron",
    "so:0000195": "coding_exon",
    "so:0000198": "noncoding_exon",
    "so:0000203": "utr",
    "so:0000204": "five_prime_utr",
    "so:0000205": "three_prime_utr",
    "so:0000234": "mrna",
    "so:0000316": "cds",
    "so:0000318": "start_codon",
    "so:0000319": "stop_codon",
    "so:0000507": "pseudogenic_exon",
    "so:0000673": "transcript",
}


def row_type(column: str) -> str:
    """By name, in lower case."""
    kind = column.lower()
    return TYPE_OF_ACCESSION.get(kind, kind)
