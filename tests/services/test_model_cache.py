from concurrent.futures import ThreadPoolExecutor

import pytest

from cladesite.errors import DataError, NotFoundError, UsageError
from cladesite.services import models as service
from cladesite.services.models import Models


@pytest.fixture
def loads(monkeypatch):
    sources = []
    monkeypatch.setattr(service, "_build", lambda content, source: sources.append(source) or content)
    return sources


def test_the_least_recently_used_model_makes_room(workspace, model_file, loads):
    models = Models(workspace.database, capacity=2)
    for seed, name in enumerate("abc"):
        models.add(name, model_file(seed))
    for name in "abacab":
        assert models.splice(name).model == model_file("abc".index(name))
    assert loads == ["Model a@1", "Model b@1", "Model c@1", "Model b@1"]
    assert models.loaded_count == 2


def test_requests_that_arrive_together_load_once(workspace, model_file, loads):
    workspace.models.add("a", model_file())
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(workspace.models.splice, "a" * 16))
    assert loads == ["Model a@1"]


def test_a_cached_model_that_is_deleted_stops_answering(workspace, model_file, loads):
    workspace.models.add("a", model_file())
    workspace.models.splice("a")
    Models(workspace.database, capacity=1).delete("a")
    with pytest.raises(NotFoundError):
        workspace.models.splice("a")


def test_a_model_of_the_other_kind_is_refused(workspace):
    with pytest.raises(UsageError, match="eukaryotes@1 is a splice model"):
        workspace.models.localization("eukaryotes")


@pytest.mark.parametrize("kind", ["splice", "localization"])
def test_a_model_that_lacks_its_parts_is_not_imported(workspace, model_file, kind):
    with pytest.raises(DataError, match=r"odd\.cladesite is damaged"):
        workspace.models.import_file("odd", model_file(kind=kind), "odd.cladesite")
    with pytest.raises(NotFoundError):
        workspace.models.resolve("odd")
