"""Coverage-guided fuzzing of one parser, with atheris installed: python -m benchmarks.fuzz PARSER [SECONDS]

A traceback or a hang stops the run, and libFuzzer saves the input in the current folder.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["cladesite.formats", "cladesite.splice.training.windows.table"]):
    from benchmarks.parsers import PARSERS, parse


def main(name: str, seconds: str = "60") -> None:
    folder = Path(tempfile.mkdtemp(prefix="fuzz-"))  # libFuzzer exits by itself, so the corpus stays.
    (folder / "corpus").mkdir()
    for number, text in enumerate(PARSERS[name][1]):
        (folder / "corpus" / str(number)).write_text(text)
    options = [f"-max_total_time={seconds}", "-timeout=20", "-max_len=2000", "-seed=1"]
    atheris.Setup([name, str(folder / "corpus"), *options], lambda data: parse(name, data, folder / "input"))
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
