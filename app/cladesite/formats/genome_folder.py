"""A folder of genomes: ORGANISM.fa beside its ORGANISM.* annotation, or a flat file that is both."""

import re
from pathlib import Path

from cladesite.errors import DataError, listing

_COMPRESSED = r"(\.(b?gz|bz2|xz|zst))?"
_FASTA = re.compile(rf"(.+)\.(fa|fasta|fna|fas|fsa){_COMPRESSED}", re.IGNORECASE)
_TWO_BIT = re.compile(rf"(.+)\.2bit{_COMPRESSED}", re.IGNORECASE)
_FLAT = re.compile(rf"(.+)\.(gb|gbk|gbf|gbff|genbank|embl|emb){_COMPRESSED}", re.IGNORECASE)
_ANNOTATION = re.compile(
    rf"(.+?)\.(gff[23]?|gtf|bed(6|12)?|junc|(SJ\.out\.)?tab){_COMPRESSED}", re.IGNORECASE
)
_COMPANION = re.compile(r".*\.(fai|bai|crai|gzi|tbi|csi|dict|mmi|mpi|md5|faa|nwk|log)", re.IGNORECASE)


def find_genomes(folder: Path) -> list[tuple[str, Path, Path]]:
    """Each organism with its sequence and its annotation; a GFF3 on its own must embed its FASTA."""
    files = [path for path in sorted(folder.iterdir()) if path.is_file() and not path.name.startswith(".")]
    fastas: dict[str, Path] = {}
    for path in files:
        if (match := _FASTA.fullmatch(path.name)) and fastas.setdefault(match[1], path) != path:
            raise DataError(f"{match[1]} has two FASTA files: {fastas[match[1]].name} and {path.name}.")
    for other_format in (_TWO_BIT, _FLAT):  # These give the sequence only where nothing better does.
        known = tuple(f"{organism}." for organism in fastas)
        for path in files:
            if (match := other_format.fullmatch(path.name)) and not path.name.startswith(known):
                fastas.setdefault(match[1], path)
    beside: dict[str, list[Path]] = {organism: [] for organism in fastas}
    genomes = []
    for path in files:
        if any(kind.fullmatch(path.name) for kind in (_FASTA, _TWO_BIT, _COMPANION)):
            continue
        if owners := [organism for organism in fastas if path.name.startswith(f"{organism}.")]:
            beside[max(owners, key=len)].append(path)
        elif match := _ANNOTATION.fullmatch(path.name):
            genomes.append((match[1], path, path))
    genomes += [(name, fasta, _only_annotation(name, fasta, beside[name])) for name, fasta in fastas.items()]
    if not genomes:
        raise DataError(f"{folder} holds no genome. Expected ORGANISM.fa[.gz] beside, say, ORGANISM.gff3.")
    return sorted(genomes)


def _only_annotation(organism: str, fasta: Path, beside: list[Path]) -> Path:
    rows, flat = ([path for path in beside if kind.fullmatch(path.name)] for kind in (_ANNOTATION, _FLAT))
    found = rows or flat or beside
    if not found:
        raise DataError(
            f"{fasta.name} has no annotation beside it, such as {organism}.gff3. "
            "A genome with no labels is given with --unannotated."
        )
    if len(found) > 1:
        names = listing(path.name for path in found)
        raise DataError(f"{organism} has several annotations: {names}. Keep one, or name it with --genome.")
    return found[0]
