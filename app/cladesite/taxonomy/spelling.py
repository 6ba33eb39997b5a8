"""The ways that one name is written, and the names that a slip of the fingers is close to."""

import re
import unicodedata
from string import ascii_lowercase

_MARKS = re.compile(r"""[\[\]"]|(?<!\w)'|'(?!\w)|^Candidatus |(?<!\S)x """)
"""NCBI's marks of a doubtful genus and an uncultured prokaryote, and the sign of a hybrid."""


def plain(name: str) -> str:
    letters = unicodedata.normalize(
        "NFKD", name.replace("_", " ").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    )
    return " ".join(_MARKS.sub("", " ".join(letters.encode("ascii", "ignore").decode().split())).split())


def key_of(name: str) -> str:
    """What all spellings of a name share."""
    return plain(name.capitalize()).lower()


def one_slip_from(word: str) -> set[str]:
    """With a letter dropped, added or changed, or two neighbours swapped."""
    slips = set()
    for place in range(len(word) + 1):
        left, right = word[:place], word[place:]
        slips |= {left + right[1:], left + right[1:2] + right[:1] + right[2:]}
        slips |= {left + letter + rest for letter in ascii_lowercase for rest in (right, right[1:])}
    return slips - {word}
