"""The state that commands, servers and workers share."""

from cladesite.registry.database import Database
from cladesite.registry.starters import install_starters
from cladesite.services.models import Models
from cladesite.settings import Settings, read_settings


class Workspace:
    """Opening one brings the schema and the starter models up to date."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or read_settings()
        self.database = Database(self.settings)
        self.database.migrate()
        install_starters(self.database)
        self.models = Models(self.database, self.settings.cached_models)

    def close(self) -> None:
        self.database.engine.dispose()
