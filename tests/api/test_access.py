import pytest

from cladesite.api import server
from cladesite.errors import UsageError
from cladesite.settings import Settings

PUBLIC = {"GET /health", "GET /ready"}
READING_MODELS = {
    "GET /models",
    "GET /models/{name}",
    "GET /models/{name}/versions/{version}",
    "GET /models/{name}/versions/{version}/logos",
    "GET /metrics",
}


@pytest.fixture
def keys(home, monkeypatch):
    monkeypatch.setenv("CLADESITE_API_KEY", "full-key")
    monkeypatch.setenv("CLADESITE_PREDICT_KEY", "predict-key")


def admitted(api, headers):
    """The operations that are not refused for want of a key."""
    return {
        f"{method.upper()} {path}"
        for path, operations in api.get("/openapi.json").json()["paths"].items()
        for method in operations
        if api.request(method, path, headers=headers).status_code not in (401, 403)
    }


def test_each_key_opens_only_its_own_operations(keys, api):
    everything = admitted(api, {"Authorization": "bearer full-key"})
    assert {"POST /jobs", "DELETE /models/{name}"} < everything
    predictions = {call for call in everything if " /predict/" in call}
    assert admitted(api, {"Authorization": "Bearer predict-key"}) == PUBLIC | READING_MODELS | predictions
    for offered in ("", "Bearer ", "Bearer full-ke", "Basic full-key", "Bearer füll-key"):
        assert admitted(api, {b"Authorization": offered.encode()}) == PUBLIC


def test_a_refusal_says_how_to_send_the_key(keys, api):
    refusal = api.get("/models")
    assert (refusal.status_code, refusal.headers["www-authenticate"]) == (401, "Bearer")
    assert "Authorization: Bearer" in refusal.json()["detail"]
    assert api.get("/docs").is_success and api.get("/docs/assets/swagger-ui.css").is_success
    assert api.get("/docs/assets/%2e%2e/%2e%2e/models").status_code == 404


def test_with_a_key_any_host_name_is_served(keys, api):
    assert api.get("/models", headers={"Authorization": "Bearer full-key", "Host": "lab.example"}).is_success


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("localhost:8000", None, 200),
        ("127.0.0.1:8000", "http://127.0.0.1:8000", 200),
        ("[::1]:8000", "http://[::1]:8000", 200),
        ("other.example:8000", None, 403),
        ("other.example", "http://other.example", 403),
        ("localhost.other.example", None, 403),
        ("localhost:8000", "http://other.example", 403),
        ("localhost:8000", "http://localhost:9000", 403),
        ("localhost:8000", "null", 403),
    ],
)
def test_without_a_key_only_the_servers_own_page_may_call(api, host, origin, status):
    assert (
        api.get("/files", headers={"Host": host} | ({"Origin": origin} if origin else {})).status_code
        == status
    )


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "lab.example"])
def test_only_loopback_is_served_without_a_key(host, monkeypatch):
    monkeypatch.delattr(server.socket, "create_server")
    with pytest.raises(UsageError, match="Set CLADESITE_API_KEY"):
        server.listen(host, 0, Settings())


def test_a_predict_key_alone_would_protect_nothing():
    with pytest.raises(UsageError, match="needs a different CLADESITE_API_KEY"):
        server.listen("127.0.0.1", 0, Settings(predict_key="key"))


def test_a_port_in_use_is_named():
    with server.listen("127.0.0.1", 0, Settings()) as first, pytest.raises(UsageError, match="in use"):
        server.listen(*first.getsockname(), Settings())
