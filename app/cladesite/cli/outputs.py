"""A command's output files, which appear only once all of them are whole."""

import io
import os
import shutil
import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import typer

from cladesite.errors import CladesiteError, UsageError

STANDARD_STREAM = Path("-")
OutputOption = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Write here, not to standard output; .gz compresses."
    ),
]


@contextmanager
def opened_output(path: Path | None) -> Iterator[BinaryIO]:
    with opened_outputs({"": path or STANDARD_STREAM}) as streams:
        yield streams[""]


@contextmanager
def opened_outputs(paths: Mapping[str, Path]) -> Iterator[dict[str, BinaryIO]]:
    """A stream for each path. A failure or a signal leaves every earlier file as it was."""
    places = [path.resolve() for path in paths.values() if path != Path(os.devnull)]
    if len(set(places)) < len(places):
        raise UsageError("Two outputs are to go to the same place. Give each a file of its own.")
    drafts: dict[Path, Path] = {}
    try:
        with _exiting_on_signals() if paths else nullcontext(), ExitStack() as stack:
            yield {name: stack.enter_context(_writer(path, drafts)) for name, path in paths.items()}
        for draft, target in drafts.items():
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except BrokenPipeError:
        # The reader, such as `head`, has what it wants. Python's last flush must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if drafts:
            raise CladesiteError("The pipe was closed early, so no output file was written.") from None
        sys.exit(0)
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)


@contextmanager
def _writer(path: Path, drafts: dict[Path, Path]) -> Iterator[BinaryIO]:
    """Writes a hidden draft beside the file or, for a link, beside its target. Pipes get no draft."""
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    place, target = path, path.resolve()
    is_descriptor = path.absolute().is_relative_to("/dev/fd") or path.absolute().parent == Path("/dev")
    if not is_descriptor and (target.is_file() or not path.exists()):
        if not os.access(target.parent, os.W_OK):
            raise UsageError(f"Cannot write {path.name}: the folder {target.parent} is missing or read-only.")
        place = target.with_name(f".{os.getpid()}.{len(drafts)}{path.suffix}")
        drafts[place] = target
    from xopen import xopen

    blocked = path.suffix in (".gz", ".bgz")
    with io.BufferedWriter(_Bgzf(place), 2**16) if blocked else xopen(place, "wb", threads=0) as stream:
        yield stream


class _Bgzf(io.RawIOBase):
    """The form of gzip that tabix can index. Any gzip reader reads it too."""

    def __init__(self, path: Path) -> None:
        from pysam import BGZFile

        path.touch()  # Python names the cause if the file cannot be made; pysam does not.
        self._file = BGZFile(str(path), "wb", None)

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        return self._file.write(bytes(data))

    def close(self) -> None:
        super().close()
        self._file.close()


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """By default these signals end the process at once, with no chance to remove the drafts."""
    with ExitStack() as stack:
        for number in (signal.SIGTERM, signal.SIGHUP):
            if threading.current_thread() is threading.main_thread() and not signal.getsignal(number):
                signal.signal(number, lambda received, _: sys.exit(128 + received))
                stack.callback(signal.signal, number, signal.SIG_DFL)
        yield
