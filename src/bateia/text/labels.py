"""Short forms of long labels, which keep the words in which the labels differ."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile, zip_longest

LETTERS = 48
"""A judgement of the longest label that reads as a label."""

# Judgements: the letters that questions must open with alike to be one question asked of several
# things, and the most letters taken for a word.
_STEM = 20
_WORD = 20

_Words = tuple[str, ...]


def short_labels(labels: Iterable[str], letters: int = LETTERS) -> dict[str, str]:
    """Give each label a form of at most `letters` letters, and no two labels the same form.

    A label that fits stays as it is. Give all the labels that a reader will meet together.

    Examples:
        >>> ask = "On a scale from 1 to 10, how would you rate the {} of our service?".format
        >>> list(short_labels([ask("price"), ask("speed"), "age"]).values())
        ['…price…', '…speed…', 'age']
        >>> bag = "Organic Colombian coffee, medium roast, {} bag of whole beans".format
        >>> list(short_labels([bag("250g"), bag("500g")], 32).values())
        ['Organic Colombian…250g bag of…', 'Organic Colombian…500g bag of…']
    """
    forms = {label: label for label in labels}
    word = re.compile(rf"[^\s_]{{1,{max(1, min(_WORD, letters - 6))}}}[\s_]?|[\s_]")
    long = {tuple(word.findall(label)): label for label in forms if len(label) > letters}
    spread = Counter(word for words in long for word in set(words))
    rare = {word for word, count in spread.items() if count <= max(1, len(long) // 4)}
    partings = dict(_partings(list(long)))
    for words, label in long.items():
        forms[label] = _shortened(words, partings[words], letters, rare, drops_stem=True)
    uses = Counter(forms.values())
    for words, label in long.items():
        if uses[forms[label]] > 1:
            forms[label] = _shortened(words, partings[words], letters, rare, drops_stem=False)
    return _numbered(forms, letters)


class ShortLabels:
    """The short forms of a set of labels, to put in their place in any sentence."""

    def __init__(self, labels: Iterable[str], letters: int = LETTERS) -> None:
        forms = short_labels(labels, letters)
        self.forms = {label: form for label, form in forms.items() if form != label}
        """Only the labels that were too long."""
        longest_first = sorted(self.forms, key=len, reverse=True)
        self._any = re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})")

    def __call__(self, sentence: object) -> str:
        """Write the sentence, or the one label, with the short forms."""
        return self._any.sub(lambda found: self.forms[found[0]], str(sentence))

    def split(self, sentence: object) -> list[str]:
        """Cut a sentence into pieces, of which every second one is a long label."""
        return self._any.split(str(sentence))

    def in_full(self, shown: str) -> dict[str, str]:
        """Give the full text of each short form that is in `shown`."""
        return {form: label for label, form in self.forms.items() if form in shown}


def _partings(labels: list[_Words]) -> Iterator[tuple[_Words, list[range]]]:
    """For each label, the stretches of words where it parts from those that open as it does."""
    waiting: list[tuple[list[_Words], list[range]]] = [(labels, [])] if labels else []
    while waiting:
        alike, earlier = waiting.pop()
        if len(alike) == 1:
            yield alike[0], earlier
            continue
        start = _shared(alike)
        ending = _shared([words[start:][::-1] for words in alike])
        branches = defaultdict(list)
        for words in alike:
            branches[words[start : start + 1]].append(words)
        for branch in branches.values():
            end = len(branch[0]) - ending if len(branch) == 1 else start + 1
            stretch = range(start, min(max(end, start + 1), len(branch[0])))
            waiting.append((branch, [*earlier, stretch]))


def _shared(labels: list[_Words]) -> int:
    """Count the words that all the labels open with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*labels, strict=False))))


def _shortened(
    words: _Words, partings: list[range], letters: int, rare: set[str], drops_stem: bool
) -> str:
    """Keep what differs, and then as much of the opening and of what follows as there is room."""
    last = partings[-1] if partings else range(0)
    kept: set[int] = set()

    def keep(*runs: Iterable[int], room: int = letters) -> None:
        """Take words from each run in turn. A run ends at its first word that does not fit."""
        ended = set()
        for places in zip_longest(*runs):
            for run, place in enumerate(places):
                if place is None or run in ended or len(_written(words, {*kept, place})) > room:
                    ended.add(run)
                else:
                    kept.add(place)
            if len(ended) == len(runs):
                return

    keep(last[:1])
    has_stem = len("".join(words[: last.start])) >= _STEM
    is_question = any("?" in word for word in words) or words[-1].endswith(":")
    if drops_stem and has_stem and kept and is_question:
        keep(last)
        return _written(words, kept)
    keep(stretch.start for stretch in reversed(partings) if stretch)
    if is_question and not has_stem:
        # What a question asks about starts at the first long word that few others have.
        own = (at for at, word in enumerate(words) if word in rare and len(word.strip()) > 4)
        start = next(own, 0)
        keep(range(start, len(words)), room=letters * 3 // 5)
        keep(reversed(range(start)))
        keep(range(start, len(words)))
        return _written(words, kept)
    if has_stem:
        keep(last, room=letters * 2 // 3)
    after = range(last.start + 1, len(words)) if has_stem else reversed(range(len(words)))
    keep(range(len(words)), room=letters * 3 // 5)
    keep(range(len(words)), after)
    return _written(words, kept)


def _written(words: _Words, kept: set[int]) -> str:
    """Join the kept words, with an ellipsis for each gap."""
    runs = groupby(enumerate(sorted(kept)), key=lambda pair: pair[1] - pair[0])
    parts = ["".join(words[place] for _, place in run).rstrip(" _,") for _, run in runs]
    text = "…" * (0 not in kept) + "…".join(parts) + "…" * (len(words) - 1 not in kept)
    return text.replace(".…", ". …")


def _numbered(forms: dict[str, str], letters: int) -> dict[str, str]:
    """Number the short forms that are still alike."""
    uses, numbers = Counter(forms.values()), Counter[str]()
    for label, form in forms.items():
        while forms[label] != label and uses[forms[label]] > 1:
            mark = numbers[form] = numbers[form] + 1
            numbered = f"{form[: max(0, letters - len(str(mark)) - 4)].rstrip('…')}… ({mark})"
            if not uses[numbered]:
                forms[label], uses[numbered] = numbered, 1
    return forms


def clip(text: object, letters: int = 80) -> str:
    """Cut the middle out of a long text. For labels that must differ, see `short_labels`."""
    whole, tail = str(text), letters // 4
    return whole if len(whole) <= letters else f"{whole[: letters - tail - 1]}…{whole[-tail:]}"
