import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import insert, select

from cladesite.errors import UnavailableError
from cladesite.registry import starters, tables
from cladesite.registry.bundled import MIGRATIONS, STARTER_FILES
from cladesite.services.workspace import Workspace


def test_the_code_knows_the_newest_migration():
    assert ScriptDirectory(MIGRATIONS).get_current_head() == tables.REVISION


@pytest.mark.usefixtures("either_database")
class TestOnBothDatabases:
    def test_migrations_make_the_schema_that_the_code_expects(self, workspace):
        with workspace.database.reading() as connection:
            assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []

    def test_a_failed_transaction_stores_nothing(self, workspace):
        with pytest.raises(ZeroDivisionError), workspace.database.writing() as connection:
            connection.execute(insert(tables.workers).values(id="a", beats=1))
            raise ZeroDivisionError
        with workspace.database.reading() as connection:
            assert connection.execute(select(tables.workers)).all() == []

    def test_a_schema_from_a_newer_release_is_refused(self, workspace):
        with workspace.database.writing() as connection:
            connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
        with pytest.raises(UnavailableError, match="newer release"):
            Workspace()

    def test_processes_that_start_together_migrate_once(self):
        script = "import alembic.command, cladesite.services.workspace as w; print(); input(); w.Workspace()"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        processes = [subprocess.Popen([sys.executable, "-uc", script], **pipes) for _ in range(3)]
        for process in processes:
            process.stdout.readline()
        for process in processes:
            process.stdin.write(b"\n")
            process.stdin.flush()
        assert [process.wait() for process in processes] == [0, 0, 0]
        with closing(Workspace()) as workspace:
            found = {model.name: model.latest for model in workspace.models.summaries()}
        assert found == dict.fromkeys(starters.STARTERS, 1)


def test_the_starters_fit_their_budget():
    assert sum(path.stat().st_size for path in STARTER_FILES.iterdir()) < 10**7


def test_a_changed_starter_becomes_a_new_version(model_file, tmp_path, monkeypatch):
    monkeypatch.setattr(starters, "STARTER_FILES", tmp_path)
    for release in (0, 0, 1, 0):  # Two releases may share a registry during an upgrade.
        (tmp_path / "eukaryotes.cladesite").write_bytes(model_file(release))
        Workspace().close()
    with closing(Workspace()) as workspace:
        assert workspace.models.summary("eukaryotes").latest == 2
        assert workspace.models.export(workspace.models.resolve("eukaryotes@1")) == model_file(0)


@pytest.mark.parametrize(
    ("variable", "value", "code", "message"),
    [
        ("DATABASE_URL", "nonsense", 2, "not a database URL"),
        ("DATABASE_URL", "mysql://user:secret@127.0.0.1/db", 2, "PostgreSQL database or an SQLite file"),
        ("DATABASE_URL", "sqlite:///{home}/missing/registry", 1, "database is unavailable"),
        ("DATABASE_URL", "sqlite:///{home}/text", 1, "cannot be read"),
        ("MAX_JOB_MEMORY", "lots", 2, "CLADESITE_MAX_JOB_MEMORY"),
    ],
)
def test_a_wrong_setting_is_named(cli, home, monkeypatch, variable, value, code, message):
    (home / "text").write_text("Not a database. " * 100)
    monkeypatch.setenv(f"CLADESITE_{variable}", value.format(home=home))
    finished = cli("models", "list")
    assert finished.code == code
    assert message in finished.err and "secret" not in finished.err
