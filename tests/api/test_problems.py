import pytest

JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("body", "headers", "status", "detail"),
    [
        (b"{", JSON, 400, "not JSON"),
        (b'{"kind": "\\ud800"}', JSON, 400, "not JSON"),
        (b"[" * 100_000, JSON, 400, "not JSON"),
        (b"{}", {"Content-Type": "application/x-www-form-urlencoded"}, 415, "Content-Type: application/json"),
        (b"", JSON, 422, "body: Field required"),
        (b'{"kind": ["scan"]}', JSON, 422, "one of train_splice"),
        (b'{"kind": "scan", "fasta": "a", "organsim": "b"}', JSON, 422, "scan.organsim: Extra inputs"),
        (b'{"kind": "evaluate", "records": 1}', JSON, 422, "evaluate localization.records"),
        (b'{"kind": "scan", "fasta": "genome.fa"}', JSON, 404, "no file with the id 'genome.fa'"),
    ],
    ids=range(9),
)
def test_a_bad_request_gets_its_cause(api, body, headers, status, detail):
    answer = api.post("/jobs", content=body, headers=headers)
    assert (answer.status_code, answer.headers["content-type"]) == (status, "application/problem+json")
    assert answer.json()["status"] == status
    assert detail in answer.json()["detail"]


def test_an_unexpected_error_is_logged_and_not_shown(api, workspace, monkeypatch):
    monkeypatch.setattr(workspace.models, "summaries", lambda: {}["private"])
    answer = api.get("/models", headers={"X-Request-ID": "trace-7"})
    assert answer.status_code == 500
    assert "trace-7" in answer.json()["detail"] and "private" not in answer.text


def test_a_cancelled_job_stays_cancelled_and_has_no_output(api):
    file = api.post("/files", files={"file": ("a.fa", b">a\nACGT\n")}).json()
    location = api.post("/jobs", json={"kind": "scan", "fasta": file["id"]}).headers["location"]
    assert [api.post(f"{location}/cancel").json()["status"] for _ in range(2)] == ["cancelled"] * 2
    assert "status is cancelled" in api.get(f"{location}/output").json()["detail"]
    assert [
        len(api.get("/jobs", params={"status": status}).json()) for status in ("queued", "cancelled")
    ] == [0, 1]
