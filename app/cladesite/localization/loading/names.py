"""Matching genes between files that may name them otherwise."""

from collections.abc import Iterable, Sequence

from cladesite.formats.proteins import other_names


def aliases(name: str) -> list[str]:
    """The name, each member of a protein group such as `P1;P1-2`, and the parts of each."""
    members = filter(None, map(str.strip, name.split(";")))
    return list(
        dict.fromkeys([name, *(each for member in members for each in (member, *other_names(member)))])
    )


class Finder:
    """Finds a gene by any of its names. A name that several genes share finds nothing."""

    def __init__(self, genes: Iterable[tuple[str, Sequence[str]]]) -> None:
        """Each gene is given as its own name and its other names."""
        self._exact: dict[str, str | None] = {}
        self._any_case: dict[str, str | None] = {}
        own = {}
        for gene, others in genes:
            own[gene] = gene
            for alias in (gene, *others):
                for found, key in ((self._exact, alias), (self._any_case, alias.casefold())):
                    found[key] = gene if found.get(key, gene) == gene else None
        self._exact |= own

    def knows(self, name: str) -> bool:
        return any(self.match([[name]]))

    def match(self, queries: Iterable[Sequence[str]]) -> list[str | None]:
        """The gene for each list of names. Case is ignored only for a gene that no list names exactly.

        In the fly, `Dl` and `dl` are different genes.
        """
        spellings = [[alias for name in names for alias in aliases(name)] for names in queries]
        exact = [next(filter(None, map(self._exact.get, names)), None) for names in spellings]
        taken = {None, *exact}

        def loosely(names: list[str]) -> str | None:
            found = (self._any_case.get(name.casefold()) for name in names)
            return next((gene for gene in found if gene not in taken), None)

        return [gene or loosely(names) for gene, names in zip(exact, spellings, strict=True)]
