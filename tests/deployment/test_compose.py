import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from cladesite.settings import PREFIX, Settings

SECRETS = {"POSTGRES_PASSWORD": "p@ss/word", "CLADESITE_API_KEY": "key"}


@pytest.fixture
def config(require):
    program = require(shutil.which("docker-compose"), "docker-compose")
    file = Path(__file__).parents[2] / "docker-compose.yml"
    command = [program, "--file", file, "--env-file", os.devnull, "config", "--format", "json"]
    return lambda environment: subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(config, missing):
    finished = config({name: value for name, value in SECRETS.items() if name != missing})
    assert finished.returncode != 0
    assert f"set {missing} in .env" in finished.stderr


def test_the_services_are_checked_and_only_the_api_is_published(config):
    services = json.loads(config(SECRETS).stdout)["services"]
    published = {
        name: [port["host_ip"] for port in service.get("ports", [])] for name, service in services.items()
    }
    assert published == {"database": [], "api": ["127.0.0.1"], "worker": []}
    assert all(service["healthcheck"]["test"] and service["volumes"] for service in services.values())
    variables = {name for name in services["api"]["environment"] if name.startswith(PREFIX)}
    assert variables <= {PREFIX + name.upper() for name in Settings.model_fields}
