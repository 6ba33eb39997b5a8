"""The OpenAPI document is true: its examples work, and no input gets a 5xx or an answer off the schema."""

import io
import re
import threading

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from cladesite.client import Client
from cladesite.jobs.attempt import JobRunner
from cladesite.progress import silent
from cladesite.services.parsing import TASK_BY_TAG, parse_task, task_tag

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


def test_generated_requests_get_documented_answers(api):
    api.app.state.warm = True
    schema = schemathesis.openapi.from_dict(api.app.openapi())
    schema.app = api.app

    @settings(
        max_examples=10,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(data=st.data())
    def fuzz(operation, data):
        case = data.draw(operation.as_strategy())
        case.call_and_validate(base_url="http://localhost", checks=CHECKS)

    for operation in schema.get_all_operations():
        fuzz(operation.ok())


class Examples:
    """Sends each operation's examples, with the ids that their placeholders stand for."""

    def __init__(self, api, folder):
        self.api, self.folder, self.ids, self.uploads = api, folder, {}, {}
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
            file_id = Client(self.api).upload(self.folder / value).id
            self.uploads[file_id] = self.folder / value
            return file_id
        return value


def run_here(job, paths, models):
    """What the job's own process would do, without the seconds that starting one takes."""
    task = parse_task(job["request"]).with_files(lambda file_id: paths[str(file_id)])
    outputs = {name: io.BytesIO() for name in task.output_files()}
    outcome = task.run(outputs, models, silent)
    assert outcome.model_file or outputs["output"].getvalue()
    return outcome


def test_every_operation_has_an_example_that_works(api, workspace, example):
    api.app.state.warm = True
    examples, client = Examples(api, example), Client(api)
    jobs = [answer.json() for answer in examples.send("POST", "/jobs")]
    assert {task_tag(job["request"]) for job in jobs} == set(TASK_BY_TAG)
    for job in jobs:
        assert run_here(job, examples.uploads, workspace.models).model_dump_json()

    [upload] = examples.send("POST", "/files", files={"file": (example / "tree.nwk").read_bytes()})
    examples.ids = {
        "FILE_ID": upload.json()["id"],
        "JOB_ID": client.submit("scan", fasta=example / "tree.nwk").id,
    }
    examples.send("POST", "/jobs/{job_id}/cancel")
    examples.ids["JOB_ID"] = next(job["id"] for job in jobs if job["kind"] == "scan")
    JobRunner(workspace, examples.ids["JOB_ID"], threading.Event()).run(dead_workers=0)
    [exported] = examples.send("GET", "/models/{name}/versions/{version}/export")
    examples.send("POST", "/models/{name}/versions", files={"file": exported.content})
    api.post("/models/my-model/versions", files={"file": exported.content})
    for method, path in sorted(examples.unsent, key=lambda call: (call[0] == "DELETE", -len(call[1]))):
        examples.send(method, path)
