"""A Python client of a cladesite server. Its answers are the types that the server declares."""

import functools
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import quote

import httpx

from cladesite.api.genes import GeneAnswer
from cladesite.api.localization import LocalizationAnswer
from cladesite.api.problems import MEDIA_TYPE
from cladesite.api.splice import SpliceAnswer, VariantAnswer
from cladesite.errors import CladesiteError
from cladesite.progress import Progress, silent
from cladesite.registry.files import StoredFile
from cladesite.registry.jobs import UNFINISHED, Job
from cladesite.registry.versions import ModelSummary, VersionDetails
from cladesite.services.tasks import MAIN_OUTPUT, ModelLabel, replace_paths

OUTAGE_SECONDS = 120
"""How long `wait` keeps trying while the server or its database restarts."""


class RefusedError(CladesiteError):
    """The server's refusal; the message is its `detail`."""

    def __init__(self, response: httpx.Response) -> None:
        is_problem = response.headers.get("content-type") == MEDIA_TYPE
        super().__init__(response.json()["detail"] if is_problem else response.reason_phrase)
        self.status = response.status_code


class JobError(CladesiteError):
    """A job that failed or was cancelled."""

    def __init__(self, job: Job) -> None:
        super().__init__(job.error or f"Job {job.id} was {job.status}.")
        self.job = job


class Client:
    """Keyword `options` are the keys of the REST request."""

    def __init__(
        self, server: str | httpx.Client = "http://127.0.0.1:8000", api_key: str | None = None
    ) -> None:
        """`server` is a URL, or an httpx client with your own base URL, proxy or certificates."""
        timeout = httpx.Timeout(600, connect=10)
        self.http = httpx.Client(base_url=server, timeout=timeout) if isinstance(server, str) else server
        if api_key:
            self.http.headers["Authorization"] = f"Bearer {api_key}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.http.close()

    def predict_splice(self, sequences: Mapping[str, str], **options: Any) -> SpliceAnswer:
        """`sequences` holds DNA by id."""
        return SpliceAnswer.model_validate_json(self._predict("/predict/splice", sequences, options))

    def predict_genes(self, sequences: Mapping[str, str], **options: Any) -> GeneAnswer:
        return GeneAnswer.model_validate_json(self._predict("/predict/genes", sequences, options))

    def predict_variants(self, **options: Any) -> VariantAnswer:
        return VariantAnswer.model_validate_json(
            self._call("POST", "/predict/variants", json=options).content
        )

    def predict_localization(
        self, records: Iterable[Mapping[str, Any]], **options: Any
    ) -> LocalizationAnswer:
        answer = self._call("POST", "/predict/localization", json={"records": list(records), **options})
        return LocalizationAnswer.model_validate_json(answer.content)

    def upload(self, path: Path | str) -> StoredFile:
        with Path(path).open("rb") as stream:
            return StoredFile(**self._call("POST", "/files", files={"file": stream}).json())

    def submit(self, kind: str, idempotency_key: str | None = None, **options: Any) -> Job:
        """Uploads every `Path` in the options, at any depth; a string is taken as a file's id."""
        uploaded = functools.cache(lambda path: self.upload(path).id)
        body = {"kind": kind, **replace_paths(options, uploaded)}
        headers = {"Idempotency-Key": idempotency_key} if idempotency_key else {}
        return Job(**self._call("POST", "/jobs", json=body, headers=headers).json())

    def job(self, job_id: str) -> Job:
        return Job(**self._call("GET", f"/jobs/{_segment(job_id)}").json())

    def cancel(self, job_id: str) -> Job:
        return Job(**self._call("POST", f"/jobs/{_segment(job_id)}/cancel").json())

    def wait(self, job_id: str, progress: Progress = silent, timeout: float = float("inf")) -> Job:
        """The job once it has succeeded. After a `TimeoutError` it is still running."""
        started = time.monotonic()
        while (job := self._job_despite_outage(job_id)).status in UNFINISHED:
            progress(job.progress, job.step or job.status)
            if (waited := time.monotonic() - started) > timeout:
                raise TimeoutError(f"Job {job_id} is still {job.status} after {timeout:g} seconds.")
            time.sleep(min(2, 0.1 + waited / 30))
        if job.status != "succeeded":
            raise JobError(job)
        progress(1, job.status)
        return job

    def train(
        self, kind: Literal["splice", "localization"], name: str, progress: Progress = silent, **options: Any
    ) -> ModelLabel:
        """Upload, submit and wait."""
        job = self.wait(self.submit(f"train_{kind}", name=name, **options).id, progress)
        return ModelLabel(**(job.result or {})["model"])

    def download(self, job_id: str, path: Path | str, name: str = MAIN_OUTPUT) -> None:
        """Save a job's output, or one of its named outputs."""
        with self.http.stream("GET", f"/jobs/{_segment(job_id)}/outputs/{_segment(name)}") as response:
            _check(response)
            with Path(path).open("wb") as stream:
                stream.writelines(response.iter_bytes())

    def models(self) -> list[ModelSummary]:
        return [ModelSummary(**entry) for entry in self._call("GET", "/models").json()]

    def model(self, reference: str) -> VersionDetails:
        """`reference` is `name`, `name@3` or `name@alias`."""
        name, _, tag = reference.partition("@")
        path = f"/models/{_segment(name)}"
        tag = tag or str(self._call("GET", path).json()["latest"])
        return VersionDetails(**self._call("GET", f"{path}/versions/{_segment(tag)}").json())

    def _predict(self, path: str, sequences: Mapping[str, str], options: Mapping[str, Any]) -> bytes:
        listed = [{"id": id, "sequence": letters} for id, letters in sequences.items()]
        return self._call("POST", path, json={"sequences": listed, **options}).content

    def _job_despite_outage(self, job_id: str) -> Job:
        deadline = time.monotonic() + OUTAGE_SECONDS
        while True:
            try:
                return self.job(job_id)
            except (httpx.TransportError, RefusedError) as error:
                if getattr(error, "status", 503) not in (502, 503, 504) or time.monotonic() > deadline:
                    raise
                time.sleep(1)

    def _call(self, method: str, path: str, **request: Any) -> httpx.Response:
        return _check(self.http.request(method, path, **request))


def _check(response: httpx.Response) -> httpx.Response:
    if not response.is_success:
        response.read()
        raise RefusedError(response)
    return response


def _segment(text: str) -> str:
    return quote(text, safe="")
