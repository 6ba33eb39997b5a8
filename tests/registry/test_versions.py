from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from cladesite.errors import ConflictError, NotFoundError, UsageError
from cladesite.registry import tables

pytestmark = pytest.mark.usefixtures("either_database", "no_starters")


@pytest.fixture
def models(workspace, model_file):
    for seed in (1, 2):
        workspace.models.add("rice", model_file(seed))
    return workspace.models


def test_a_reference_is_a_name_a_number_or_an_alias(models, model_file):
    models.set_alias("rice@1", "stable")
    assert [models.resolve(name).version for name in ("rice", "rice@1", "rice@stable")] == [2, 1, 1]
    models.set_alias("rice", "stable")
    assert models.export(models.resolve("rice@stable")) == model_file(2)
    models.remove_alias("rice", "stable")
    assert models.summary("rice").aliases == {}


def test_a_version_keeps_its_members_as_rows(models, workspace):
    details = models.details("rice@1")
    assert (details.parameters, details.notes, list(details.structure)) == (
        {"seed": 1},
        ["A note."],
        ["z", "a"],
    )
    assert [(member.name, member.parent, member.metrics) for member in details.members] == [
        ("root", None, {}),
        ("tip", "root", {"auprc": 0.5}),
    ]
    models.delete("rice@2")
    with workspace.database.reading() as connection:
        assert list(connection.scalars(select(tables.members.c.role))) == ["node", "organism"]


def test_an_unknown_reference_offers_the_known_ones(models):
    with pytest.raises(NotFoundError, match="Near names: rice"):
        models.resolve("Ricee")
    for reference in ("rice@3", "rice@", "rice@old", "rice@99999999999999999999", "rice@\0"):
        with pytest.raises(NotFoundError, match="It has: 1, 2"):
            models.resolve(reference)


def test_a_deleted_number_is_never_given_again(models, model_file):
    models.set_alias("rice@2", "stable")
    models.delete("rice")
    assert (models.summary("rice").latest, models.summary("rice").aliases) == (1, {})
    models.delete_all("rice")
    assert models.summaries() == []
    assert models.add("rice", model_file()).version == 3


def test_writers_at_one_name_get_distinct_versions(models, model_file):
    with ThreadPoolExecutor(6) as pool:
        added = pool.map(lambda seed: models.add("new", model_file(seed)).version, range(12))
    assert sorted(added) == list(range(1, 13))


def test_names_that_cannot_serve_are_refused(models, model_file):
    for name in ("Eukaryotes", "a@b", "../up", "", "line\n"):
        with pytest.raises(UsageError):
            models.add(name, model_file())
    with pytest.raises(UsageError, match="starting with a letter"):
        models.set_alias("rice", "3")
    with pytest.raises(ConflictError, match="rice is a splice model"):
        models.add("rice", model_file(kind="localization"))
