"""The state that commands, servers and workers share."""

from functools import cached_property
from typing import TYPE_CHECKING

from cladesite.registry.database import Database
from cladesite.registry.starters import install_starters
from cladesite.services.models import Models
from cladesite.settings import Settings, read_settings

if TYPE_CHECKING:
    from cladesite.services.files import Files
    from cladesite.services.queue import JobQueue


class Workspace:
    """Opening one brings the schema and the starters up to date. Commands never load `files` or `jobs`."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or read_settings()
        self.scratch = self.settings.home / "scratch"
        self.database = Database(self.settings)
        self.database.migrate()
        install_starters(self.database)
        self.models = Models(self.database, self.settings.cached_models)

    @cached_property
    def files(self) -> "Files":
        from cladesite.registry.storage import Storage
        from cladesite.services.files import Files

        return Files(self.database, Storage(self.settings))

    @cached_property
    def jobs(self) -> "JobQueue":
        from cladesite.services.queue import JobQueue

        return JobQueue(self.database, self.models, self.settings.max_queued_jobs)

    def close(self) -> None:
        self.database.engine.dispose()
