import hashlib
import io
from datetime import timedelta

import pytest

from cladesite.errors import UnavailableError
from cladesite.services import files as service


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("Größe 1.fa", "Größe 1.fa"),
        ("../../up.fa", "up.fa"),
        ("C:\\data\\genome.fa", "genome.fa"),
        ("..", "upload"),
        ("é" * 300 + ".fa", "é" * 98 + ".fa"),
    ],
    ids=range(5),
)
def test_an_upload_is_listed_returned_and_deleted(api, home, sent, kept):
    content = bytes(range(256)) * 5000
    file = api.post("/files", files={"file": (sent, content)}).json()
    assert (file["name"], file["size"], file["checksum"]) == (
        kept,
        len(content),
        hashlib.sha256(content).hexdigest(),
    )
    assert api.get("/files").json() == [file]
    assert api.get(f"/files/{file['id']}/content").content == content
    assert api.delete(f"/files/{file['id']}").status_code == 204
    assert api.get(f"/files/{file['id']}").status_code == 404
    assert list((home / "files").iterdir()) == []


def test_bytes_left_by_a_crash_are_hidden_and_later_purged(workspace, home, monkeypatch):
    class Interrupted(io.BytesIO):
        def read(self, size):
            raise KeyboardInterrupt

    for patience, left in ((timedelta(0), 0), (timedelta(hours=1), 1)):
        monkeypatch.setattr(service, "LONGEST_UPLOAD", patience)
        with pytest.raises(KeyboardInterrupt):
            workspace.files.add("a.fa", Interrupted())
        workspace.files.purge()
        assert (workspace.files.newest(10, 0), len(list((home / "files").iterdir()))) == ([], left)


def test_a_file_missing_from_the_storage_is_reported_before_the_answer_starts(workspace, home):
    file = workspace.files.add("a.fa", io.BytesIO(b"A"))
    (home / "files" / file.id).unlink()
    with pytest.raises(UnavailableError, match="storage"):
        workspace.files.read(file)
