"""Stored models: loading them for prediction, and managing their versions."""

import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from cachetools import LRUCache, TTLCache

from cladesite.errors import DataError, UnavailableError, UsageError
from cladesite.modelfile.archive import from_bytes
from cladesite.registry import versions
from cladesite.registry.database import Database
from cladesite.registry.starters import refuse_starter
from cladesite.registry.versions import ModelSummary, Version, VersionDetails

if TYPE_CHECKING:
    from cladesite.localization.model import LocalizationModel
    from cladesite.splice.model import SpliceModel

Model = TypeVar("Model")


class Loaded(NamedTuple, Generic[Model]):
    version: Version
    model: Model


class Models:
    """A `reference` is `name`, `name@3` or `name@alias`. Safe to share between threads."""

    def __init__(self, database: Database, capacity: int, pinned: Mapping[str, Version] = {}) -> None:
        """`pinned` holds what a job's references meant when it was submitted."""
        self._database = database
        self._pinned = pinned
        self._loaded: LRUCache[str, Any] = LRUCache(capacity)
        self._last_resolved: LRUCache[str, Version] = LRUCache(1024)
        self._in_outage: TTLCache[str, Version] = TTLCache(1024, ttl=1)
        self._cache_lock = threading.Lock()
        self._loading_lock = threading.Lock()

    @property
    def loaded_count(self) -> int:
        return len(self._loaded)

    def splice(self, reference: str) -> "Loaded[SpliceModel]":
        return self._load(reference, "splice")

    def localization(self, reference: str) -> "Loaded[LocalizationModel]":
        return self._load(reference, "localization")

    def resolve(self, reference: str) -> Version:
        """Asks the database every time, so that all replicas follow an alias at once."""
        if version := self._pinned.get(reference):
            return version
        with self._database.reading() as connection:
            return versions.resolve(connection, reference)

    def summaries(self) -> list[ModelSummary]:
        with self._database.reading() as connection:
            return versions.summaries(connection)

    def summary(self, name: str) -> ModelSummary:
        with self._database.reading() as connection:
            return versions.summary(connection, name)

    def details(self, reference: str) -> VersionDetails:
        with self._database.reading() as connection:
            return versions.details(connection, versions.resolve(connection, reference))

    def export(self, version: Version) -> bytes:
        with self._database.reading() as connection:
            return versions.content(connection, version)

    def check_name(self, name: str, kind: str) -> None:
        """Refuse, before any work is spent, a name that `add` would refuse."""
        refuse_starter(name)
        with self._database.reading() as connection:
            versions.check_name(connection, name, kind)

    def add(self, name: str, model_file: bytes) -> Version:
        refuse_starter(name)
        with self._database.writing() as connection:
            return versions.add(connection, name, model_file)

    def import_file(self, name: str, model_file: bytes, source: str) -> Version:
        """Like `add`, for a file from elsewhere: it must load first."""
        _build(model_file, source)
        return self.add(name, model_file)

    def set_alias(self, reference: str, alias: str) -> Version:
        with self._database.writing() as connection:
            version = versions.resolve(connection, reference)
            versions.set_alias(connection, version, alias)
        return version

    def remove_alias(self, name: str, alias: str) -> None:
        with self._database.writing() as connection:
            versions.resolve(connection, f"{name}@{alias}")
            versions.remove_alias(connection, name, alias)

    def delete(self, *references: str) -> list[Version]:
        with self._database.writing() as connection:
            doomed = [versions.resolve(connection, reference) for reference in references]
            for version in doomed:
                refuse_starter(version.name)
                versions.remove(connection, version)
        return doomed

    def delete_all(self, name: str) -> list[Version]:
        return self.delete(*(f"{name}@{entry.version}" for entry in self.summary(name).versions))

    def _load(self, reference: str, kind: str) -> Loaded[Any]:
        version = self._resolve_despite_outage(reference)
        if version.kind != kind:
            raise UsageError(f"{version} is a {version.kind} model, and this needs a {kind} model.")
        if (model := self._cached(version)) is None:
            # Requests that arrive together for a new version load it once; others are not held up.
            with self._loading_lock:
                if (model := self._cached(version)) is None:
                    model = _build(self.export(version), f"Model {version}")
                    with self._cache_lock:
                        self._loaded[version.checksum] = model
        return Loaded(version, model)

    def _cached(self, version: Version) -> Any:
        with self._cache_lock:
            return self._loaded.get(version.checksum)

    def _resolve_despite_outage(self, reference: str) -> Version:
        """During a database outage, uses the version last found, and asks again at most once a second."""
        with self._cache_lock:
            if version := self._in_outage.get(reference):
                return version
        try:
            version = self.resolve(reference)
        except UnavailableError:
            with self._cache_lock:
                if reference not in self._last_resolved:
                    raise
                version = self._in_outage[reference] = self._last_resolved[reference]
        with self._cache_lock:
            self._last_resolved[reference] = version
            self._last_resolved[str(version)] = version
        return version


def _build(model_file: bytes, source: str) -> Any:
    stored = from_bytes(model_file, source)
    try:
        if stored.kind == "splice":
            from cladesite.splice.model import SpliceModel

            return SpliceModel.from_stored(stored)
        from cladesite.localization.model import LocalizationModel

        return LocalizationModel.from_stored(stored)
    except ValueError as error:
        raise DataError(f"{source} is damaged, or from a later release: {str(error)[:300]}.") from error
    except (LookupError, TypeError, AttributeError) as error:
        raise DataError(f"{source} is damaged: it lacks a part of a {stored.kind} model.") from error
