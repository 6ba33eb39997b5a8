"""The OpenAPI document is true: its examples work, and no input gets a 5xx or an answer off the schema."""

import re

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from benchmarks.processes import Deployment
from cladesite.api.app import create_app
from cladesite.client import Client
from cladesite.services.parsing import TASK_BY_TAG
from cladesite.services.workspace import Workspace
from cladesite.settings import Settings

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    workspace = Workspace(Settings(home=tmp_path_factory.mktemp("home"), database_url=None, api_key=None))
    created = create_app(workspace)
    created.state.warm = True
    yield created
    workspace.close()


@pytest.fixture(scope="module")
def schema(app):
    loaded = schemathesis.openapi.from_dict(app.openapi())
    loaded.app = app
    return loaded


lazy_schema = schemathesis.pytest.from_fixture("schema")


@lazy_schema.parametrize()
@settings(
    max_examples=10,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
def test_generated_requests_get_documented_answers(case):
    case.call_and_validate(base_url="http://localhost", checks=CHECKS)


class Examples:
    """Sends each operation's examples, with the ids that their placeholders stand for."""

    def __init__(self, api, folder):
        self.api, self.folder, self.ids = api, folder, {}
        self.document = api.get("/openapi.json").json()
        self.unsent = {
            (method.upper(), path): operation
            for path, operations in self.document["paths"].items()
            for method, operation in operations.items()
        }

    def send(self, method, path, **request):
        operation = self.unsent.pop((method, path))
        values = {
            parameter["name"]: parameter["examples"]["example"]["value"]
            for parameter in operation.get("parameters", [])
            if parameter["required"]
        }
        values = {name: self.ids.get(value, value) for name, value in values.items()}
        query = {name: value for name, value in values.items() if f"{{{name}}}" not in path}
        answers = [
            self.api.request(method, path.format(**values), params=query, **body, **request)
            for body in self.bodies(operation)
        ]
        assert answers, f"{method} {path} has no example"
        assert all(answer.is_success for answer in answers), (
            method,
            path,
            [answer.text for answer in answers],
        )
        return answers

    def bodies(self, operation):
        if not (media := operation.get("requestBody", {}).get("content", {}).get("application/json")):
            return [{}]
        declared = self.document["components"]["schemas"].get(
            media["schema"].get("$ref", "").split("/")[-1], {}
        )
        listed = [entry["value"] for entry in media.get("examples", {}).values()] or declared.get(
            "examples", []
        )
        return [{"json": self.with_uploads(body)} for body in listed]

    def with_uploads(self, value):
        if isinstance(value, dict):
            return {key: self.with_uploads(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.with_uploads(item) for item in value]
        if (
            isinstance(value, str)
            and re.fullmatch(r"[\w/]+(\.\w+)+", value)
            and (self.folder / value).is_file()
        ):
            return Client(self.api).upload(self.folder / value).id
        return value


def test_every_operation_has_an_example_that_works(api, home, example, tmp_path):
    api.app.state.warm = True
    examples, client = Examples(api, example), Client(api)
    jobs = [answer.json() for answer in examples.send("POST", "/jobs")]
    assert len(jobs) >= len(TASK_BY_TAG)
    with Deployment(tmp_path, home=home) as deployment:
        deployment.worker()
        for job in jobs:
            client.wait(job["id"], timeout=250)

    [upload] = examples.send("POST", "/files", files={"file": (example / "tree.nwk").read_bytes()})
    examples.ids = {
        "FILE_ID": upload.json()["id"],
        "JOB_ID": client.submit("scan", fasta=example / "tree.nwk").id,
    }
    examples.send("POST", "/jobs/{job_id}/cancel")
    examples.ids["JOB_ID"] = next(job["id"] for job in jobs if job["kind"] == "scan")
    [exported] = examples.send("GET", "/models/{name}/versions/{version}/export")
    examples.send("POST", "/models/{name}/versions", files={"file": exported.content})
    api.post("/models/my-model/versions", files={"file": exported.content})
    for method, path in sorted(examples.unsent, key=lambda call: call[0] == "DELETE"):
        examples.send(method, path)
