"""Newick trees, as NCBI, TimeTree, OpenTree and tree builders write them, or as people type them.

Biopython's reader is not used: it reads an unquoted `Homo sapiens` as `sapiens`, with no warning.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from cladesite.errors import DataError, LimitError, listing
from cladesite.formats.opening import name_of, read_text
from cladesite.multitask.phylogeny import JOINER, ROOT_NAME, Phylogeny, name_key, tidy_name

MAX_DEPTH = 1_000
MAX_NODES = 500_000
MAX_BYTES = 2**26

_TOKEN = re.compile(r"""\s+|'(?:[^']++|'')*+'|"[^"]*+"|[^()\[\]':;,\r\n]+|.""")
_BRACKET = re.compile(r"[\[\]]")
_NOT_A_NAME = re.compile(
    r"[<>=~+-]*[.,]?\d[\d.,_-]*(e[+-]?\d+)?[%*]*|[-*?.#+\N{EN DASH}]*|nan?|none|null|mrcaott\d+ott\d+|.*=.*",
    re.IGNORECASE,
)
"""Support values, marks for a missing one, serial numbers, OpenTree's placeholders and ASTRAL's key=value."""
_BETWEEN_VALUES = re.compile(r"_*[/|:]_*")


@dataclass(eq=False)
class _Node:
    label: str = ""
    length: float | None = None
    children: list["_Node"] = field(default_factory=list)


class _Misplaced(Exception):
    def __init__(self, offset: int, cause: str) -> None:
        self.offset, self.cause = offset, cause


def read_newick(path: Path) -> Phylogeny:
    return parse_newick(read_text(path, MAX_BYTES), name_of(path))


def parse_newick(text: str, source: str = "the tree") -> Phylogeny:
    if text.lstrip().upper().startswith(("#NEXUS", "<", ">")):
        raise DataError(f"{source} starts with {text.split()[0][:20]!r}, so it is not a Newick tree.")
    try:
        nodes = _parse(text, source)
    except _Misplaced as fault:
        line = text.count("\n", 0, fault.offset) + 1
        column = fault.offset - text.rfind("\n", 0, fault.offset)
        raise DataError(f"{source}, line {line}, column {column}: {fault.cause}.") from None
    _name_nodes(nodes, source)
    return _to_phylogeny(nodes[0])


def _tokens(text: str) -> Iterator[tuple[int, str]]:
    """Each token with its offset; spaces and comments, which may nest, are dropped."""
    offset = 0
    while match := _TOKEN.match(text, offset):
        token, offset = match.group().strip(), match.end()
        if token == "[":
            depth = 0
            for bracket in _BRACKET.finditer(text, match.start()):
                depth += 1 if bracket.group() == "[" else -1
                if not depth:
                    offset = bracket.end()
                    break
            else:
                raise _Misplaced(match.start(), "this comment is never closed")
        elif token in ("'", "]"):
            raise _Misplaced(match.start(), f"this {token} has no partner")
        elif token:
            yield match.start(), token


def _parse(text: str, source: str) -> list[_Node]:
    """The nodes as written, parents first."""
    nodes = [_Node()]
    path = [nodes[0]]
    tokens = _tokens(text)
    for offset, token in tokens:
        node = path[-1]
        if token == ";":
            break
        if token in (",", ")"):
            if len(path) == 1:
                raise _Misplaced(offset, f"this {token!r} is outside all parentheses")
            if not (node.label or node.children):
                raise _Misplaced(offset, "a tip has no name")
            path.pop()
        elif token == ":":
            node.length = _branch_length(*next(tokens, (offset, "")))
        elif node.label or node.length is not None or (token == "(" and node.children):
            raise _Misplaced(offset, f"expected ',' or ')' before {token[:40]!r}")
        elif token != "(":
            node.label = tidy_name(token[1:-1].replace("''", "'") if token[0] in "'\"" else token)
        if token in ("(", ","):
            nodes.append(_Node())
            path[-1].children.append(nodes[-1])
            path.append(nodes[-1])
            if len(path) > MAX_DEPTH or len(nodes) > MAX_NODES:
                raise LimitError(
                    f"{source} is past the limit of {MAX_DEPTH:,} levels or {MAX_NODES:,} nodes."
                )
    if len(path) > 1:
        raise _Misplaced(len(text.rstrip()), f"the tree ends with {len(path) - 1} '(' still open")
    if extra := next(tokens, None):
        raise _Misplaced(extra[0], "text follows the tree's closing ';'; give one tree only")
    if not (nodes[0].label or nodes[0].children):
        raise DataError(f"{source} holds no tree.")
    return nodes


def _branch_length(offset: int, token: str) -> float:
    try:
        if math.isfinite(length := float(token)):
            return length
    except ValueError:
        pass
    raise _Misplaced(offset, f"expected a branch length after ':', not {token[:40]!r}")


def _clade_name(label: str) -> str:
    """Without support values, of which there may be several, and which may share a label with a name."""
    parts = _BETWEEN_VALUES.split(re.sub(r"\bn/a\b", "", label, flags=re.IGNORECASE))
    words = [part for part in parts if not _NOT_A_NAME.fullmatch(part)]
    return label if len(words) == len(parts) else "/".join(words)


def _name_nodes(nodes: list[_Node], source: str) -> None:
    """Give each fork a name of its own. Of equal labels, a tip's or else the outermost stands."""
    tips = [node.label for node in nodes if not node.children]
    taken = Counter(map(name_key, tips))
    if repeated := [tip for tip in dict.fromkeys(tips) if taken[name_key(tip)] > 1]:
        raise DataError(f"{source} has more than one tip named {listing(repeated)}.")
    first_tip: dict[_Node, str] = {}
    for node in reversed(nodes):
        first_tip[node] = first_tip[node.children[0]] if node.children else node.label
    for node in (node for node in nodes if node.children):
        names = [name] if (name := _clade_name(node.label)) else []
        if node is nodes[0]:
            names.append(ROOT_NAME)
        if len(node.children) > 1:
            names.append(first_tip[node] + JOINER + first_tip[node.children[-1]])
        node.label = next((name for name in names if name_key(name) not in taken), "")
        taken[name_key(node.label)] = 1


def _to_phylogeny(root: _Node) -> Phylogeny:
    """A node still without a name is dropped, and its branch joins those below it."""
    parents: dict[str, str | None] = {}
    lengths: dict[str, float] = {}
    pending: list[tuple[_Node, str | None, float]] = [(root, None, 0.0)]
    while pending:
        node, parent, carried = pending.pop()
        carried += node.length or 0.0
        if node.label:
            parents[node.label] = parent
            if node.length is not None:
                lengths[node.label] = carried
            parent, carried = node.label, 0.0
        pending.extend((child, parent, carried) for child in reversed(node.children))
    return Phylogeny(parents, lengths)
