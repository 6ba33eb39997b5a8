"""A bigWig track of site probabilities."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import numpy as np

from cladesite.errors import LimitError, UsageError
from cladesite.splice.outputs.text import probabilities
from cladesite.splice.scanning.sites import ScanBatch

MOST_SEQUENCES = 30_000
"""The library spends 20 kB on each, and past 65,535 writes a broken file."""
_POINT = np.dtype([("record", np.int32), ("position", np.uint32), ("value", np.float32)])
_POINTS_AT_A_TIME = 2**16


def write_bigwig(batches: Iterable[ScanBatch], stream: BinaryIO) -> None:
    """The library needs every sequence's length first, so the sites are kept in a temporary file."""
    try:
        import pybigtools
    except ImportError:
        raise UsageError(
            "The bigwig format needs pybigtools, which is installed with cladesite on Python 3.11 to 3.13 "
            "and has no build for later ones. Use one of those, or the bed format."
        ) from None

    lengths: dict[str, int] = {}
    with TemporaryDirectory() as folder, (Path(folder) / "points").open("w+b") as points:
        for batch in batches:
            lengths.update(zip(batch.names, batch.lengths, strict=True))
            if len(lengths) > MOST_SEQUENCES:
                raise LimitError(
                    f"A bigWig takes up to {MOST_SEQUENCES:,} sequences. Use the bed format for more."
                )
            points.write(_points(batch).tobytes())
        if not points.tell():  # The library cannot write an empty track.
            longest = np.argmax(list(lengths.values()))
            points.write(np.array([(longest, 1, 0)], _POINT).tobytes())
        points.seek(0)
        track = Path(folder) / "track.bw"
        pybigtools.open(str(track), "w").write(lengths, _intervals(points, list(lengths)))
        with track.open("rb") as finished:
            shutil.copyfileobj(finished, stream)


def _points(batch: ScanBatch) -> np.ndarray:
    """A base that is both a donor and an acceptor, as the G of AGT is, keeps the higher probability."""
    sites = batch.sites
    firsts = np.flatnonzero(np.diff(sites.position, prepend=0) | np.diff(sites.record, prepend=-1))
    points = np.empty(len(firsts), _POINT)
    points["record"] = sites.record[firsts] + batch.first_record
    points["position"] = sites.position[firsts]
    points["value"] = probabilities(np.maximum.reduceat(sites.score, firsts))
    return points


def _intervals(points: BinaryIO, names: list[str]) -> Iterator[tuple[str, int, int, float]]:
    while block := points.read(_POINTS_AT_A_TIME * _POINT.itemsize):
        for record, position, value in np.frombuffer(block, _POINT).tolist():
            yield names[record], position - 1, position, value
