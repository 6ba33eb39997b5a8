"""Rebuild the `proteins` starter from DeepLoc 2 and TargetP 2."""

import argparse
import sys
from pathlib import Path

import torch

from cladesite import __version__
from cladesite.localization.starter.build import build_starter
from cladesite.localization.starter.corpus import PARTITIONS, read_corpus
from cladesite.modelfile.archive import to_bytes


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m cladesite.localization.starter", description=__doc__)
    parser.add_argument("data", type=Path, help="The folder that holds deeploc2 and targetp2.")
    parser.add_argument("model_file", type=Path, help="Where to write the model.")
    parser.add_argument("--hold-out", type=int, choices=PARTITIONS, help="Learn nothing from this partition.")
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    corpus = read_corpus(options.data)
    model = build_starter(corpus.take(corpus.partitions != options.hold_out), 1, _report)
    stored = model.to_stored()
    stored.provenance = {"software": f"cladesite {__version__}", "options": {"hold_out": options.hold_out}}
    options.model_file.write_bytes(to_bytes(stored))
    print(*model.notes, file=sys.stderr)


def _report(done: float, doing: str) -> None:
    print(f"{done:4.0%} {doing}", file=sys.stderr)


if __name__ == "__main__":
    main()
