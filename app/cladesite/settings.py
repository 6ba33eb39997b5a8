"""Where state lives, who may call the server, and its limits; each is set by a CLADESITE_ variable."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import ByteSize, Field, PositiveFloat, PositiveInt, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from cladesite.errors import UsageError

PREFIX = "CLADESITE_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    home: Path = Field(default_factory=lambda: user_data_path("cladesite", appauthor=False))
    database_url: str | None = Field(default=None, repr=False)
    storage_url: str | None = Field(default=None, repr=False)
    esm_folder: Path | None = None
    """Holds local copies of ESM-2 models, so that no client ever names a path."""

    api_key: SecretStr | None = None
    predict_key: SecretStr | None = None

    max_request_size: ByteSize = ByteSize(64 * 2**20)
    max_upload_size: ByteSize = ByteSize(32 * 2**30)
    max_job_memory: ByteSize = ByteSize(16 * 2**30)
    max_queued_jobs: PositiveInt = 1000
    cached_models: PositiveInt = 8

    worker_jobs: PositiveInt = 1
    """How many jobs one worker runs at a time."""
    worker_timeout: PositiveFloat = 10
    """Seconds of silence after which a worker counts as dead."""

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"{PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise UsageError("; ".join(faults)) from None
