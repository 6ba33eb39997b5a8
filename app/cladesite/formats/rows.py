"""Text rows from columns of numbers. benchmarks/writers.py shows why no library writes them."""

from collections.abc import Iterator, Sequence

import numpy as np

from cladesite.compiled import kernel

_WORD = 8
_LONGEST_NUMBER = 3 * _WORD
_NINE_DIGITS = 10**_WORD
_POWERS = 10 ** np.arange(_WORD)
_BLOCK_BYTES = 2**20
_MINUS, _POINT = b"-."
_FOUR_DIGITS = (
    (np.arange(10_000)[:, None] // [1000, 100, 10, 1] % 10 + ord("0")).astype(np.uint8).view("<u4").ravel()
)


class RowFormat:
    """Rows of a name and a template with `{}` for each number; each row picks one of the templates."""

    def __init__(self, templates: Sequence[str], decimals: Sequence[int]) -> None:
        self._literals = [piece.encode() for template in templates for piece in template.split("{}")]
        self._decimals = np.array(decimals, np.int64)
        self._longest = max(map(len, templates)) + _LONGEST_NUMBER * len(decimals)

    def render(
        self, names: Sequence[str], name: np.ndarray, template: np.ndarray, *columns: np.ndarray
    ) -> Iterator[bytes]:
        """`name` and `template` are each row's indices. Numbers must be finite and under 1e15."""
        return (block for block, _ in self.blocks(names, name, template, *columns))

    def blocks(
        self, names: Sequence[str], name: np.ndarray, template: np.ndarray, *columns: np.ndarray
    ) -> Iterator[tuple[bytes, np.ndarray]]:
        """What `render` gives, each piece with the offsets at which its rows end."""
        texts = self._literals + [text.encode() for text in names]
        edges = np.cumsum([0, *map(len, texts)])
        words = _word_at_each_byte(bytearray().join([*texts, bytes(_WORD)]))
        longest = self._longest + max(map(len, texts))
        step = max(1, min(len(name), _BLOCK_BYTES // longest))  # Small blocks stay in the cache.
        block = bytearray(step * longest + _WORD)
        for start in range(0, len(name), step):
            rows = slice(start, start + step)
            ends = _render(
                words,
                edges,
                name[rows].astype(np.int64) + len(self._literals),
                template[rows].astype(np.int64),
                np.array([column[rows] for column in columns], np.float64),
                self._decimals,
                _word_at_each_byte(block),
            )
            yield bytes(memoryview(block)[: ends[-1]]), ends

    def lines(self, *columns: np.ndarray) -> list[str]:
        """Nameless rows of the first template, which must end its line."""
        first = np.zeros(len(columns[0]), np.int64)
        return b"".join(self.render([""], first, first, *columns)).decode().splitlines()


def _word_at_each_byte(buffer: bytearray) -> np.ndarray:
    """Overlapping words, so that text is copied eight bytes at a time with few branches."""
    return np.ndarray(len(buffer) - _WORD + 1, "<i8", buffer, strides=(1,))


@kernel
def _digits(number: int, count: int) -> np.int64:
    """The last `count` of a number's eight digits, as the letters of one word."""
    high, low = np.uint64(number) // np.uint64(10_000), np.uint64(number) % np.uint64(10_000)
    return (np.int64(_FOUR_DIGITS[high]) | np.int64(_FOUR_DIGITS[low]) << 32) >> 8 * (_WORD - count)


@kernel
def _render(
    words: np.ndarray,
    edges: np.ndarray,
    name: np.ndarray,
    template: np.ndarray,
    columns: np.ndarray,
    decimals: np.ndarray,
    out: np.ndarray,
) -> np.ndarray:
    at, count, ends = 0, len(decimals), np.empty(len(name), np.int64)
    scales = 10.0**decimals
    for row in range(len(name)):
        for piece in range(-1, count + 1):
            text = name[row] if piece < 0 else template[row] * (count + 1) + piece
            start, size = edges[text], edges[text + 1] - edges[text]
            out[at], copied = words[start], _WORD
            while copied < size:
                out[at + copied] = words[start + copied]
                copied += _WORD
            at += size
            if not 0 <= piece < count:
                continue
            scaled = np.rint(columns[piece, row] * scales[piece])
            out[at] = _MINUS
            at += scaled < 0
            whole = int(abs(scaled) / scales[piece])
            leading = whole // _NINE_DIGITS if whole >= _NINE_DIGITS else whole
            width = 1
            for power in range(1, _WORD):
                width += leading >= _POWERS[power]
            out[at] = _digits(leading, width)
            at += width
            if leading != whole:
                out[at] = _digits(whole % _NINE_DIGITS, _WORD)
                at += _WORD
            if decimals[piece]:
                out[at] = _POINT
                out[at + 1] = _digits(int(abs(scaled) - whole * scales[piece]), decimals[piece])
                at += 1 + decimals[piece]
        ends[row] = at
    return ends
