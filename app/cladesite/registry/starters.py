"""The models that ship with the package, and are in every registry."""

from sqlalchemy import Connection, select

from cladesite.errors import UsageError
from cladesite.modelfile.archive import SUFFIX
from cladesite.registry import versions
from cladesite.registry.bundled import STARTER_FILES
from cladesite.registry.database import Database
from cladesite.registry.tables import versions as table

STARTERS = ("eukaryotes", "proteins", "yeast-genes")


def install_starters(database: Database) -> None:
    """A starter that a release has changed becomes a new version, and the old one stays."""
    for path in sorted(STARTER_FILES.glob(f"*{SUFFIX}")):
        model_file = path.read_bytes()
        checksum = versions.checksum(model_file)
        with database.reading() as connection:
            if _installed(connection, path.stem, checksum):
                continue
        with database.writing() as connection:
            if not _installed(connection, path.stem, checksum):
                versions.add(connection, path.stem, model_file)


def refuse_starter(name: str) -> None:
    if name.casefold() in STARTERS:
        raise UsageError(f"The name {name} is reserved for a starter model, which cannot be changed.")


def _installed(connection: Connection, name: str, checksum: str) -> bool:
    same = select(table.c.id).where(table.c.name == name, table.c.checksum == checksum)
    return connection.execute(same).first() is not None
