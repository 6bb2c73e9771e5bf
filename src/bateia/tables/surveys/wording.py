"""How answers are spelt, and which of them are no answer at all."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

# "3 - Neutral", "3. Neutral", "(3) Neutral", "Neutral (3)" and a bare "3".
_NUMBERED = (
    r"\(?(?P<number>-?\d{1,2})(?: ?[-.):=(] ?(?P<label>[^\d\W][^)]*)\)?)?",
    r"(?P<label>[^\d(]+?) ?\((?P<number>-?\d{1,2})\)",
)
_IGNORED = re.compile(r"(?<=o) ?[(/]a\b\)?|,(?= )|['’`]|(?<=[a-z])[.!]$|\s")


@cache
def known_words() -> dict[str, Any]:
    """Read the data file of scales, bands and ways not to answer."""
    return tomllib.loads(Path(__file__).with_name("answers.toml").read_text(encoding="utf-8"))


def plain(answer: str) -> str:
    """Put an answer in lower case, with no accents, one kind of dash and single spaces."""
    letters = unicodedata.normalize("NFKD", answer.replace("´", "'").replace("\u200b", " "))
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(re.sub("[–—−]", "-", bare).lower().split())


@lru_cache(maxsize=4096)
def spelling_of(answer: str) -> str:
    """Reduce an answer to what its variants share. Signs stay, since `A+` is not `A-`."""
    return _IGNORED.sub("", plain(answer))


def spellings_in(wordings: str) -> list[str]:
    """Give the spellings in a line of the data file."""
    return [spelling_of(wording) for wording in wordings.removeprefix("*").split("|")]


def numbered(answer: str) -> tuple[int, str] | None:
    """Split an answer such as "3 - Neutral" into its number and its label, which may be empty."""
    matches = (re.fullmatch(pattern, plain(answer)) for pattern in _NUMBERED)
    return next(((int(one["number"]), one["label"] or "") for one in matches if one), None)


def is_no_answer(answer: str) -> bool:
    """Whether the answer is blank, or says "Don't know" or its like, with or without a code."""
    _, label = numbered(answer) or (0, "")
    return spelling_of(label or answer) in no_answers()


@cache
def no_answers() -> frozenset[str]:
    return frozenset(["", *spellings_in(known_words()["no_answer"])])
