"""ESM-2 embeddings of proteins, cached on disk. Only a protein not yet cached needs the `esm` extra."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from cladesite.errors import UnavailableError, UsageError
from cladesite.localization.settings import EsmSize
from cladesite.progress import Progress, silent

MODELS: dict[EsmSize, str] = {
    "8M": "esm2_t6_8M_UR50D",
    "35M": "esm2_t12_35M_UR50D",
    "150M": "esm2_t30_150M_UR50D",
    "650M": "esm2_t33_650M_UR50D",
}
HEAD, TAIL = 250, 100
"""The residues kept from each end of a long protein: sorting signals sit at the ends."""
N_TERMINUS, C_TERMINUS = 32, 8
BATCH_RESIDUES = 1400


def embed(sequences: Sequence[str], size: EsmSize, progress: Progress = silent) -> np.ndarray:
    """A row of pooled hidden states for each sequence."""
    from cladesite.settings import read_settings

    settings = read_settings()
    source = str(settings.esm_folder / MODELS[size]) if settings.esm_folder else f"facebook/{MODELS[size]}"
    clipped = [both_ends(sequence) for sequence in sequences]
    with closing(_open_cache(settings.home / "embeddings" / f"{MODELS[size]}.sqlite")) as database:
        query = "SELECT vector FROM vectors WHERE digest = ?"
        vectors = {each: row[0] for each in clipped for row in database.execute(query, (_digest(each),))}
        missing = sorted(set(clipped) - set(vectors), key=lambda sequence: (len(sequence), sequence))
        done, total = 0, sum(map(len, missing))
        for batch in _batches(missing):
            progress(done / total, "embedding proteins")
            vectors |= {each: row.tobytes() for each, row in zip(batch, _run(source, batch), strict=True)}
            with database:
                fresh = [(_digest(each), vectors[each]) for each in batch]
                database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", fresh)
            done += sum(map(len, batch))
    return np.array([np.frombuffer(vectors[sequence], np.float16) for sequence in clipped], np.float32)


def embedding_names(width: int) -> list[str]:
    pools = "mean", "maximum", f"first {N_TERMINUS}", f"last {C_TERMINUS}"
    return [f"{pool} {unit}" for pool in pools for unit in range(width // len(pools))]


def both_ends(sequence: str) -> str:
    """The residues that the network reads; J is the one letter that it has no token for."""
    kept = sequence if len(sequence) <= HEAD + TAIL else sequence[:HEAD] + sequence[-TAIL:]
    return kept.replace("J", "X")


def _digest(sequence: str) -> bytes:
    return hashlib.sha256(sequence.encode()).digest()


def _open_cache(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, timeout=60)
    database.execute("CREATE TABLE IF NOT EXISTS vectors (digest BLOB PRIMARY KEY, vector BLOB)")
    return database


def _batches(by_length: list[str]) -> Iterator[list[str]]:
    start = 0
    while start < len(by_length):
        size = min(32, max(1, BATCH_RESIDUES // len(by_length[start])))
        yield by_length[start : start + size]
        start += size


def _run(source: str, batch: list[str]) -> np.ndarray:
    tokenizer, network = _load(source)
    states = network(**tokenizer(batch, padding=True, return_tensors="pt")).last_hidden_state.numpy()
    pooled = [_pool(state[1 : len(sequence) + 1]) for state, sequence in zip(states, batch, strict=True)]
    return np.array(pooled, np.float16)


def _pool(residues: np.ndarray) -> np.ndarray:
    ends = residues[:N_TERMINUS].mean(0), residues[-C_TERMINUS:].mean(0)
    return np.concatenate([residues.mean(0), residues.max(0), *ends])


@cache
def _load(source: str) -> tuple[Any, Any]:
    try:
        from transformers import EsmModel, EsmTokenizer, logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        network = EsmModel.from_pretrained(source, add_pooling_layer=False, use_safetensors=True)
        # The last third of the layers serves the guessing of residues. It costs time and adds no accuracy.
        encoder = network.encoder
        encoder.layer, encoder.emb_layer_norm_after = encoder.layer[: 2 * len(encoder.layer) // 3], None
        return EsmTokenizer.from_pretrained(source), network.eval().requires_grad_(False)
    except ImportError as error:
        raise UsageError('ESM-2 needs the esm extra: run pip install ".[esm]" in the checkout.') from error
    except (OSError, ValueError) as error:
        raise UnavailableError(f"The ESM-2 model {Path(source).name} cannot be loaded: {error}") from error
