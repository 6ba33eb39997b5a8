"""Models as immutable numbered versions, with their members and aliases."""

import hashlib
import re
from collections import defaultdict
from dataclasses import asdict
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import BaseModel
from sqlalchemy import Connection, bindparam, delete, exists, insert, select, update

from cladesite.errors import ConflictError, NotFoundError, UsageError, near_names
from cladesite.modelfile.archive import Manifest, check_file_size, read_manifest
from cladesite.registry.tables import aliases, holds, members, models, versions

NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$"
ALIAS_PATTERN = r"^[A-Za-z][A-Za-z0-9._-]{0,99}$"


class Version(NamedTuple):
    id: int
    name: str
    version: int
    kind: str
    checksum: str

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def label(self) -> dict[str, Any]:
        """How an answer says which model gave it."""
        return {"name": self.name, "version": self.version}


class VersionSummary(BaseModel):
    name: str
    version: int
    kind: str
    aliases: list[str]
    created_at: datetime
    size: int
    checksum: str
    job_id: str | None


class VersionDetails(Manifest, VersionSummary):  # type: ignore[misc]
    """A version with its members, metrics, notes, parameters, provenance and structure."""


class ModelSummary(BaseModel):
    name: str
    kind: str
    latest: int
    aliases: dict[str, int]
    versions: list[VersionSummary]


VERSION_COLUMNS = [versions.c[field] for field in Version._fields]
_LIVE = ~versions.c.deleted
_NAMED = select(*VERSION_COLUMNS).where(_LIVE, versions.c.name == bindparam("name"))
_NEWEST = _NAMED.order_by(versions.c.version.desc()).limit(1)
_NUMBERED = _NAMED.where(versions.c.version == bindparam("tag"))
_ALIASED = _NAMED.join(aliases, aliases.c.version_id == versions.c.id).where(
    aliases.c.alias == bindparam("tag")
)


def resolve(connection: Connection, reference: str) -> Version:
    """The version that `name`, `name@3` or `name@alias` stands for."""
    name, at, tag = reference.partition("@")
    row = None
    if re.fullmatch(NAME_PATTERN, name):
        if not at:
            row = connection.execute(_NEWEST, {"name": name}).first()
        elif re.fullmatch(r"[0-9]{1,9}", tag):
            row = connection.execute(_NUMBERED, {"name": name, "tag": int(tag)}).first()
        elif re.fullmatch(ALIAS_PATTERN, tag):
            row = connection.execute(_ALIASED, {"name": name, "tag": tag}).first()
    if row is None:
        model = summary(connection, name)
        tags = [str(entry.version) for entry in model.versions] + list(model.aliases)
        raise NotFoundError(f"Model {name} has no version or alias {tag[:100]!r}. It has: {', '.join(tags)}.")
    return Version(*row)


def summaries(connection: Connection) -> list[ModelSummary]:
    tags = defaultdict(list)
    for alias in connection.execute(select(aliases).order_by(aliases.c.alias)):
        tags[alias.version_id].append(alias.alias)
    columns = [versions.c[field] for field in VersionSummary.model_fields if field != "aliases"]
    listed = defaultdict(list)
    for row in connection.execute(select(versions.c.id, *columns).where(_LIVE).order_by(versions.c.version)):
        listed[row.name].append(VersionSummary(**row._asdict(), aliases=tags[row.id]))
    return [
        ModelSummary(
            name=name,
            kind=entries[-1].kind,
            latest=entries[-1].version,
            aliases={alias: entry.version for entry in entries for alias in entry.aliases},
            versions=entries,
        )
        for name, entries in sorted(listed.items())
    ]


def summary(connection: Connection, name: str) -> ModelSummary:
    known = {model.name: model for model in summaries(connection)}
    if name not in known:
        raise NotFoundError(f"There is no model named {name[:100]!r}. {near_names(name, known)}".strip())
    return known[name]


def details(connection: Connection, version: Version) -> VersionDetails:
    row = _stored(connection, version, *(column for column in versions.c if column.name != "content"))
    parts = select(members).where(members.c.version_id == version.id).order_by(members.c.position)
    tags = select(aliases.c.alias).where(aliases.c.version_id == version.id).order_by(aliases.c.alias)
    return VersionDetails(
        **row._asdict(),
        members=[part._asdict() for part in connection.execute(parts)],  # type: ignore[misc]
        aliases=list(connection.scalars(tags)),
    )


def content(connection: Connection, version: Version) -> bytes:
    """The version's model file."""
    return _stored(connection, version, versions.c.content).content


def _stored(connection: Connection, version: Version, *columns: Any) -> Any:
    same = (versions.c.id == version.id) & (versions.c.checksum == version.checksum)
    if (row := connection.execute(select(*columns).where(same)).first()) is None:
        raise NotFoundError(f"Model {version} has just been deleted.")
    return row


def check_name(connection: Connection, name: str, kind: str) -> None:
    """Refuse a name that cannot take a new version of this kind."""
    if not re.fullmatch(NAME_PATTERN, name):
        raise UsageError(
            f"{name[:100]!r} cannot name a model: use up to 100 letters, digits, '.', '_' and '-', "
            "starting with a letter or digit."
        )
    newest = connection.execute(_NEWEST, {"name": name}).first()
    if newest and newest.kind != kind:
        raise ConflictError(f"{name} is a {newest.kind} model. Give this {kind} model another name.")


def add(connection: Connection, name: str, model_file: bytes, job_id: str | None = None) -> Version:
    check_file_size(len(model_file), name)
    manifest = read_manifest(model_file, name)
    check_name(connection, name, manifest.kind)
    values = {
        "name": name,
        "version": _next_number(connection, name),
        "checksum": checksum(model_file),
        "size": len(model_file),
        "job_id": job_id,
        "content": model_file,
        **manifest.model_dump(exclude={"members"}),
    }
    version = Version(*connection.execute(insert(versions).returning(*VERSION_COLUMNS), values).one())
    rows = [
        {"version_id": version.id, "position": position, **asdict(member)}
        for position, member in enumerate(manifest.members)
    ]
    if rows:
        connection.execute(insert(members), rows)
    return version


def checksum(model_file: bytes) -> str:
    return hashlib.sha256(model_file).hexdigest()


def _next_number(connection: Connection, name: str) -> int:
    advance = update(models).where(models.c.name == name).values(last_version=models.c.last_version + 1)
    if number := connection.scalar(advance.returning(models.c.last_version)):
        return number
    connection.execute(insert(models).values(name=name, last_version=1))
    return 1


def set_alias(connection: Connection, version: Version, alias: str) -> None:
    if not re.fullmatch(ALIAS_PATTERN, alias):
        raise UsageError(
            f"{alias[:100]!r} cannot be an alias: use up to 100 letters, digits, '.', '_' and '-', "
            "starting with a letter."
        )
    remove_alias(connection, version.name, alias)
    connection.execute(insert(aliases).values(name=version.name, alias=alias, version_id=version.id))


def remove_alias(connection: Connection, name: str, alias: str) -> None:
    connection.execute(delete(aliases).where(aliases.c.name == name, aliases.c.alias == alias))


def remove(connection: Connection, version: Version) -> None:
    connection.execute(delete(aliases).where(aliases.c.version_id == version.id))
    connection.execute(update(versions).where(versions.c.id == version.id).values(deleted=True))
    purge(connection)


def purge(connection: Connection) -> None:
    """Drop the deleted versions that no unfinished job needs."""
    held = exists().where(holds.c.version_id == versions.c.id)
    connection.execute(delete(versions).where(versions.c.deleted, ~held))
