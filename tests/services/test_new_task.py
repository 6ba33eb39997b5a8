"""A new task needs one declaration and one list entry to be a command and a job, with several outputs."""

import threading
from types import SimpleNamespace
from typing import Annotated, Literal

import pytest

from cladesite.cli import program, tasks
from cladesite.client import Client, RefusedError
from cladesite.errors import DataError
from cladesite.jobs import attempt, child
from cladesite.options import InputFiles, Option
from cladesite.progress import silent
from cladesite.services import kinds, parsing
from cladesite.services.tasks import Outcome, OutputTask


class Join(OutputTask):
    """Join files."""

    subject = "parts"
    model_kind = "splice"

    kind: Literal["evaluate"] = "evaluate"
    parts: Annotated[InputFiles, Option("A file to join.")]
    capitals: Annotated[bool, Option("The same in capitals.", "TEXT", output="capitals.txt")] = False
    save_as: Annotated[str | None, Option("Store a copy of the starter.")] = None

    @property
    def output_name(self):
        return "joined.txt"

    def write(self, output, models, progress, capitals=None):
        output.write(text := b"".join(path.read_bytes() for path in self.parts))
        if capitals:
            capitals.write(text.upper())
        if b"!" in text:
            raise DataError("Too loud.")
        return Outcome(model_file=models.export(models.resolve("eukaryotes")) if self.save_as else b"")


@pytest.fixture
def parts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a", "b", "!"):
        (tmp_path / name).write_text(name)
    return tmp_path


def test_as_a_command_it_writes_all_outputs_or_none(cli, parts, monkeypatch):
    group = program.GROUPS["evaluate"]
    monkeypatch.setattr(group, "registered_commands", list(group.registered_commands))
    tasks.add_command(Join)
    assert "--capitals TEXT" in cli("evaluate", "parts", "--help").out
    command = ["evaluate", "parts", "--parts", "a", "-o", "out", "--capitals", "OUT.txt"]
    assert cli(*command, "--parts", "b", "--save-as", "copy") == (0, "", "Stored copy@1.\n")
    assert cli(*command, "--parts", "!").code == 1
    assert cli(*command, "--capitals", "out").code == cli(*command, "--capitals", "a").code == 2
    written = {path.name: path.read_text() for path in parts.iterdir()}
    assert written == {"a": "a", "b": "b", "!": "!", "out": "ab", "OUT.txt": "AB"}


def test_as_a_job_it_stores_all_outputs_or_none(api, workspace, parts, monkeypatch):
    def process(assignment, memory_limit):
        ending = child._ending(assignment, silent)
        return SimpleNamespace(latest=None, wait=lambda _: ending, close=lambda: None)

    def run(names, **keys):
        ids = [client.upload(parts / name).id for name in names]
        job = workspace.jobs.submit(parsing.parse_task({"kind": "evaluate", "parts": ids, **keys}))
        attempt.JobRunner(workspace, job.id, threading.Event()).run(dead_workers=0)
        return client.job(job.id)

    monkeypatch.setitem(parsing.TASK_BY_TAG, Join.tag(), Join)
    monkeypatch.setitem(parsing._KINDS, Join.tag(), "evaluate")
    monkeypatch.setattr(attempt, "JobProcess", process)
    monkeypatch.setattr(child.tempfile, "tempdir", None)  # The job sets it, and this puts it back.
    client = Client(api)
    job = run("ab", capitals=True, save_as="copy")
    assert (list(job.result["outputs"]), job.result["model"]) == (
        ["capitals"],
        {"name": "copy", "version": 1},
    )
    client.download(job.id, "out")
    client.download(job.id, "OUT.txt", "capitals")
    assert [(parts / name).read_text() for name in ("out", "OUT.txt")] == ["ab", "AB"]
    with pytest.raises(RefusedError, match="Near names: capitals"):
        client.download(job.id, "out", "capital")

    failed = run("a!", capitals=True)
    assert failed.error == "Too loud."
    assert failed.id not in {file["job_id"] for file in api.get("/files").json()}


@pytest.mark.parametrize("task", kinds.TASKS)
def test_every_option_has_help(task):
    assert [name for name, option in task.options().items() if not option.help] == []


def test_null_in_a_job_means_the_default():
    request = {"kind": "train_splice", "name": "m", "windows": "id", "cost": None, "method": None}
    svm = parsing.parse_task(request).settings().svm
    assert svm == type(svm)()
