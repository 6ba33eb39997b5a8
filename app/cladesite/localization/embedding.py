"""ESM-2 embeddings of proteins, cached on disk. Only a cache miss needs the `esm` extra."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from cladesite.errors import UnavailableError, UsageError
from cladesite.progress import Progress, silent

HEAD, TAIL = 250, 100
"""The residues kept from each end of a long protein: sorting signals sit at the ends."""
N_TERMINUS, C_TERMINUS = 32, 8
BATCH_RESIDUES = 1400


@dataclass(frozen=True)
class Embedder:
    source: str
    """A Hugging Face name or a folder."""
    cache_folder: Path

    def embed(self, sequences: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """One row of pooled hidden states for each sequence."""
        clipped = [both_ends(sequence) for sequence in sequences]
        with closing(self._open_cache()) as database:
            vectors = _cached(database, clipped)
            missing = sorted(set(clipped) - set(vectors), key=lambda sequence: (len(sequence), sequence))
            done, total = 0, sum(map(len, missing))
            for batch in _batches(missing):
                progress(done / total, "embedding proteins")
                fresh = {
                    sequence: row.tobytes() for sequence, row in zip(batch, self._run(batch), strict=True)
                }
                with database:
                    database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", fresh.items())
                vectors |= fresh
                done += sum(map(len, batch))
        return np.array([np.frombuffer(vectors[sequence], np.float16) for sequence in clipped], np.float32)

    def _open_cache(self) -> sqlite3.Connection:
        self.cache_folder.mkdir(parents=True, exist_ok=True)
        name = hashlib.sha256(self.source.encode()).hexdigest()[:16]
        database = sqlite3.connect(self.cache_folder / f"{name}.sqlite", timeout=60)
        database.execute("CREATE TABLE IF NOT EXISTS vectors (sequence TEXT PRIMARY KEY, vector BLOB)")
        return database

    def _run(self, batch: list[str]) -> np.ndarray:
        tokenizer, network = _load(self.source)
        tokens = tokenizer(batch, padding=True, return_tensors="pt")
        layers = network(**tokens, output_hidden_states=True).hidden_states
        states = np.concatenate([layers[2 * (len(layers) - 1) // 3].numpy(), layers[-1].numpy()], axis=2)
        pooled = [_pool(state[1 : len(sequence) + 1]) for state, sequence in zip(states, batch, strict=True)]
        return np.array(pooled, np.float16)


def both_ends(sequence: str) -> str:
    """The residues that the network reads; J is the one letter that it has no token for."""
    kept = sequence if len(sequence) <= HEAD + TAIL else sequence[:HEAD] + sequence[-TAIL:]
    return kept.replace("J", "X")


def _pool(residues: np.ndarray) -> np.ndarray:
    ends = residues[:N_TERMINUS].mean(0), residues[-C_TERMINUS:].mean(0)
    return np.concatenate([residues.mean(0), residues.max(0), *ends])


def _cached(database: sqlite3.Connection, sequences: list[str]) -> dict[str, bytes]:
    query = "SELECT sequence, vector FROM vectors WHERE sequence = ?"
    return dict(row for sequence in sequences for row in database.execute(query, (sequence,)))


def _batches(by_length: list[str]) -> Iterator[list[str]]:
    start = 0
    while start < len(by_length):
        size = min(32, max(1, BATCH_RESIDUES // len(by_length[start])))
        yield by_length[start : start + size]
        start += size


@cache
def _load(source: str) -> tuple[Any, Any]:
    try:
        from transformers import EsmModel, EsmTokenizer, logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        network = EsmModel.from_pretrained(source, add_pooling_layer=False, use_safetensors=True)
        return EsmTokenizer.from_pretrained(source), network.eval().requires_grad_(False)
    except ImportError as error:
        raise UsageError(
            'ESM-2 embeddings need the esm extra: pip install ".[esm]" in the checkout.'
        ) from error
    except (OSError, ValueError) as error:
        raise UnavailableError(f"The ESM-2 model {source} cannot be loaded: {error}") from error
