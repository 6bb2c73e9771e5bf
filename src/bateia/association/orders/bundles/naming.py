"""What the products' names say of a family: what to call it, and which range it is part of."""

import re
from collections import Counter
from itertools import combinations, pairwise
from typing import NamedTuple

_WORD = re.compile(r"(?<![\w'’])[^\W\d_][\w'’-]*")
_FILLERS = frozenset("and the with for set pack com para sem dos das kit".split())  # noqa: SIM905
# Judgements: shorter words are units and particles, and later ones are details.
_SHORTEST_WORD = 3
_MOST_WORDS = 10
_SMALL = 3


class RangeWords(NamedTuple):
    """Pairs of words, such as "jumbo" and "bag": those that most of a family has, and any of it."""

    shared: set[tuple[str, str]]
    anywhere: set[tuple[str, str]]

    def is_sister_of(self, other: "RangeWords") -> bool:
        """Whether either family has a product that goes by the other's words."""
        return bool(self.shared & other.anywhere or other.shared & self.anywhere)


class FamilyNamer:
    """Finds the words that products share. A family is given as names, best seller first."""

    def __init__(self, catalogue: list[str]) -> None:
        uses = Counter(word for name in catalogue for word in _words(name))
        # A word that most products have, such as the shop's brand, tells no family from another.
        self._everywhere = {word for word, count in uses.items() if 2 * count > len(catalogue)}

    def name(self, family: list[str]) -> str:
        """Give the words that most of the family share, or else its best seller."""
        shared = self._shared(family)
        if len(family) == 1 or not shared:
            return family[0]
        # One word is too little for a small family's odd best seller: a descaler is not "beans".
        if len(shared) == 1 and len(family) <= _SMALL and shared.isdisjoint(_words(family[0])):
            return family[0]
        return _phrase(max(family, key=lambda name: len(shared & _words(name))), shared)

    def range_of(self, family: list[str]) -> RangeWords:
        anywhere = {pair for name in family for pair in combinations(sorted(_words(name)), 2)}
        return RangeWords(set(combinations(sorted(self._shared(family)), 2)), anywhere)

    def _shared(self, family: list[str]) -> set[str]:
        uses = Counter(word for name in family for word in _words(name))
        return {word for word, count in uses.items() if 2 * count > len(family)} - self._everywhere


def _phrase(name: str, shared: set[str]) -> str:
    """Give the shared words as `name` has them, with particles between two: "pão de queijo"."""
    typed, dropped = _WORD.findall(name), _words(name) - shared
    places = [at for at, word in enumerate(typed) if word.casefold() in shared]
    words = [typed[places[0]]]
    for before, at in pairwise(places):
        between = typed[before + 1 : at]
        if dropped.isdisjoint(word.casefold() for word in between):
            words += between
        words.append(typed[at])
    return " ".join(words)


def _words(name: str) -> set[str]:
    """Give the telling words of a name, in lower case."""
    # Items that share a label have their code after it.
    found = _WORD.findall(re.sub(r" \(\S+\)$", "", name))[:_MOST_WORDS]
    return {word.casefold() for word in found if len(word) >= _SHORTEST_WORD} - _FILLERS
