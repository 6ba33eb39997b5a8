"""A model file: a zip of one JSON manifest and .npy arrays. Equal models give equal bytes."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any, Literal
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
import orjson
from pydantic import BaseModel

from cladesite.errors import CladesiteError, DataError, LimitError
from cladesite.modelfile.stored import Member, StoredModel
from cladesite.modelfile.upgrade import upgraded

SUFFIX = ".cladesite"
FORMAT = 2
MAX_FILE_BYTES = 900 * 2**20  # Both databases hold a value of up to 10^9 bytes.
MAX_ARRAY_BYTES = 4 * 2**30
MAX_MANIFEST_BYTES = 256 * 2**20

_MANIFEST = "manifest.json"
_ARRAY = "arrays/{}.npy"


class Manifest(BaseModel):
    """All of a model but its arrays."""

    kind: Literal["splice", "localization"]
    parameters: dict[str, Any]
    structure: dict[str, Any]
    members: list[Member]
    metrics: dict[str, Any]
    notes: list[str]
    provenance: dict[str, Any]


def to_bytes(stored: StoredModel) -> bytes:
    """JSON has no NaN or infinity: outside the arrays they are stored as null."""
    described = {field.name: getattr(stored, field.name) for field in fields(stored)}
    described["arrays"] = sorted(stored.arrays)
    manifest = orjson.dumps(
        {"format": FORMAT, **described}, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    )
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr(_entry(_MANIFEST), manifest)
        for name in described["arrays"]:
            with archive.open(_entry(_ARRAY.format(name)), "w") as stream:
                np.save(stream, np.asarray(stored.arrays[name], order="C"), allow_pickle=False)
    return buffer.getvalue()


def from_bytes(content: bytes, source: str) -> StoredModel:
    """`source` names the file or model in messages."""
    with _opened(content, source) as archive:
        described = _described(archive, source)
        # The manifest has a checksum, and the zip's own list of entries has none.
        entries = {name: archive.getinfo(_ARRAY.format(name)) for name in described["arrays"]}
        _check_unpacked(sum(entry.file_size for entry in entries.values()), MAX_ARRAY_BYTES, source)
        arrays = {name: _array(archive, entry) for name, entry in entries.items()}
        stored = StoredModel(arrays=arrays, **dict(Manifest.model_validate(described)))
        return stored if described["format"] == FORMAT else upgraded(stored)


def read_manifest(content: bytes, source: str) -> Manifest:
    with _opened(content, source) as archive:
        return Manifest.model_validate(_described(archive, source))


def check_file_size(size: int, source: str) -> None:
    if size > MAX_FILE_BYTES:
        raise LimitError(f"{source} has {size:,} bytes, past the limit of {MAX_FILE_BYTES:,} for a model.")


def _entry(name: str) -> ZipInfo:
    """An entry that records neither the time nor the operating system."""
    entry = ZipInfo(name)
    entry.compress_type = ZIP_DEFLATED
    entry.create_system = 3
    return entry


@contextmanager
def _opened(content: bytes, source: str) -> Iterator[ZipFile]:
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            yield archive
    except CladesiteError:
        raise
    except Exception as error:  # Zip, its decompressors, JSON and NumPy each have types of their own.
        raise DataError(f"{source} is damaged, or is not a cladesite model file.") from error


def _described(archive: ZipFile, source: str) -> dict[str, Any]:
    entry = archive.getinfo(_MANIFEST)
    _check_unpacked(entry.file_size, MAX_MANIFEST_BYTES, source)
    with archive.open(entry) as stream:
        described = orjson.loads(stream.read(entry.file_size))
    if described["format"] > FORMAT:
        raise DataError(
            f"{source} has model format {described['format']}, and this release reads formats up to "
            f"{FORMAT}. Upgrade cladesite to use it."
        )
    return described


def _array(archive: ZipFile, entry: ZipInfo) -> np.ndarray:
    # Reading the whole entry first checks its CRC, so that NumPy never parses damaged bytes.
    with archive.open(entry) as stream:
        return np.load(io.BytesIO(stream.read(entry.file_size)), allow_pickle=False)


def _check_unpacked(size: int, limit: int, source: str) -> None:
    if size > limit:
        raise LimitError(f"{source} unpacks to {size:,} bytes, past the limit of {limit:,}.")
