"""Every parser of ours with small valid inputs, as targets for fuzzing."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from cladesite.errors import CladesiteError
from cladesite.formats.annotation import read_annotation
from cladesite.formats.edges import read_edges
from cladesite.formats.fasta import read_dna
from cladesite.formats.newick import read_newick
from cladesite.formats.proteins import read_protein_table
from cladesite.formats.similarity import read_similarity
from cladesite.formats.tables import read_table
from cladesite.formats.vcf import read_vcf
from cladesite.splice.training.windows.table import read_windows

PARSERS: dict[str, tuple[Callable[[Path], object], list[str]]] = {
    "fasta": (lambda path: deque(read_dna(path), 0), [">a one\nACGTN\nacgt\n>b\nGT\n"]),
    "proteins": (read_protein_table, [">p1 nucleus fold=1\nMKVLA*\n>sp|P1|X cytoplasm fold=2\nMSE\n"]),
    "annotation": (
        read_annotation,
        [
            "##gff-version 3\nc\ts\tmRNA\t1\t90\t.\t+\t.\tID=t;Parent=g\n"
            "c\ts\texon\t1\t20\t.\t+\t.\tParent=t\nc\ts\tCDS\t60\t90\t.\t+\t1\tParent=t\n",
            'c\ts\texon\t1\t20\t.\t-\t.\tgene_id "g"; transcript_id "t";\n'
            'c\ts\texon\t60\t90\t.\t-\t.\tgene_id "g"; transcript_id "t";\n',
            "track name=junctions\nc\t0\t90\tt\t5\t+\t0\t90\t0\t2\t20,30,\t0,60,\n",
            "c\t21\t59\t1\t1\t0\t12\t0\t30\nc\t121\t159\t2\t2\t1\t3\t0\t30\n",
        ],
    ),
    "vcf": (
        lambda path: deque(read_vcf(path).rows, 0),
        [
            "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\nc\t5\t.\tA\tG,AT\t.\t.\tDP=3\n"
        ],
    ),
    "newick": (read_newick, ["((a:1,'b c':2.5e-1)95:1,[note](d_e)Clade)root;"]),
    "similarity": (read_similarity, [",a,b\na,1,0.5\nb,0.5,1\n"]),
    "table": (
        read_table,
        ['Title\nid;size;place\ng1;1,5;"nucleus; ER"\ng2;2;?\n', "g1  0.5 CYT\ng2  0.25 NUC\n"],
    ),
    "edges": (
        lambda path: read_edges(path, lambda name: name.startswith("g"), []),
        ["g1,g2,Physical,0.5.\ng2,g3,Genetic,?.\n", "protein1 protein2 combined_score\n1.g1 1.g2 900\n"],
    ),
    "windows": (read_windows, ["label,sequence\n1,ACAGGTAAGT\n0,CCTTGTCCAA\n1,CAAGGTGAGT\n0,AATTGTACAC\n"]),
}


def parse(name: str, content: bytes, path: Path) -> None:
    """Raises nothing but what would reach a user as a traceback."""
    path.write_bytes(content)
    with suppress(CladesiteError):
        PARSERS[name][0](path)
