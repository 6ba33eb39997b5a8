import io
import time
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cladesite.errors import DataError, LimitError
from cladesite.modelfile import Member, StoredModel, archive


def stored(**arrays):
    return StoredModel("splice", {"seed": np.int64(3)}, {"z": 1, "a": 2}, arrays, [Member("tip", "organism")])


def replaced(content, name, data):
    buffer = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as old, ZipFile(buffer, "w") as new:
        for entry in old.namelist():
            new.writestr(entry, data if entry == name else old.read(entry))
    return buffer.getvalue()


def test_a_model_comes_back_as_it_was():
    arrays = {
        "a/b": np.arange(6, dtype=np.float16).reshape(2, 3).T,
        "one": np.array(2),
        "no": np.empty(0, bool),
    }
    back = archive.from_bytes(archive.to_bytes(stored(**arrays)), "m")
    assert (back.parameters, list(back.structure)) == ({"seed": 3}, ["z", "a"])
    assert back.members == [Member("tip", "organism")]
    for name, array in arrays.items():
        np.testing.assert_array_equal(back.arrays[name], array, strict=True)
        # Numba would compile a kernel anew for a read-only or transposed array.
        assert back.arrays[name].flags.writeable and back.arrays[name].flags.c_contiguous


def test_equal_models_give_equal_bytes(monkeypatch):
    square = np.arange(4).reshape(2, 2)
    first = archive.to_bytes(stored(a=square, b=square))
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert archive.to_bytes(stored(b=np.asfortranarray(square), a=square)) == first


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.data())
def test_damage_is_refused_or_harmless(data):
    whole = archive.to_bytes(stored(a=np.arange(50), b=np.ones(3)))
    damaged = bytearray(whole)
    damaged[data.draw(st.integers(0, len(whole) - 1))] ^= data.draw(st.integers(1, 255))
    try:
        back = archive.from_bytes(bytes(damaged), "mine.cladesite")
    except (DataError, LimitError) as error:
        assert "mine.cladesite" in str(error)
    else:
        assert archive.to_bytes(back) == whole


@pytest.mark.parametrize("manifest", [b"", b"[]", b'{"format": "1"}', b'{"format": 1, "kind": "other"}'])
def test_a_wrong_manifest_is_refused(manifest):
    with pytest.raises(DataError, match="m is damaged"):
        archive.from_bytes(replaced(archive.to_bytes(stored()), "manifest.json", manifest), "m")


def test_a_newer_format_is_refused():
    newer = replaced(archive.to_bytes(stored()), "manifest.json", b'{"format": 99}')
    with pytest.raises(DataError, match=r"new\.cladesite has model format 99.*Upgrade"):
        archive.from_bytes(newer, "new.cladesite")


def test_pickled_arrays_are_neither_written_nor_read():
    objects, pickled = np.array([{}]), io.BytesIO()
    with pytest.raises(ValueError, match="allow_pickle"):
        archive.to_bytes(stored(a=objects))
    np.save(pickled, objects)
    with pytest.raises(DataError):
        archive.from_bytes(
            replaced(archive.to_bytes(stored(a=np.ones(1))), "arrays/a.npy", pickled.getvalue()), "m"
        )


def test_an_array_that_claims_more_than_it_holds_is_refused():
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**15,)})
    with pytest.raises(DataError, match="damaged"):
        archive.from_bytes(
            replaced(archive.to_bytes(stored(a=np.ones(1))), "arrays/a.npy", header.getvalue()), "m"
        )


def test_a_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(archive, "MAX_ARRAY_BYTES", 10_000)
    with pytest.raises(LimitError, match="big unpacks to"):
        archive.from_bytes(archive.to_bytes(stored(a=np.zeros(1000), b=np.zeros(1000))), "big")
