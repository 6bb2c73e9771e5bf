"""Categories, ordered answers and tick boxes, in the spellings that the model takes for one.

Databases disagree on the lower case of `É`, and most cannot normalise Unicode. So a query lists
the characters that matter for the column at hand, with what each becomes.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from string import digits

from bateia.sql.nodes import (
    Node,
    among,
    call,
    case,
    cast,
    joined,
    negated,
    replaced,
    runs,
)
from bateia.sql.numbers import number
from bateia.sql.query import SqlQuery
from bateia.tables.preparing.features import CategoryFeature
from bateia.tables.spelling import folded, lowered
from bateia.tables.surveys.order import AnswerOrder
from bateia.tables.surveys.tick_boxes import TickBoxes
from bateia.tables.surveys.wording import no_answers, plain, spelling_of

# These are looked for in any column, besides the other forms of its own letters: Western accents,
# raised digits, dashes, ligatures, and full-width letters.
_USUAL_VARIANTS = "".join(map(chr, [*range(0xC0, 0x100), *range(0xFF01, 0xFF5F)])) + "ºª¹²³´–—−…ﬁﬂ"
# The usual spaces beyond ASCII.
_WIDE_SPACES = "\xa0\u2002\u2003\u2009\u200b\u202f\u3000"
# It closes each part of an answer, and nobody types it.
_END = "\1"
# What `spelling_of` ignores anywhere, and what it ignores at the end of a word or an answer.
_IGNORED = " '’`"
_ENDINGS = (("o(a)", "o"), ("o/a", "o"), (f".{_END}", _END), (f"!{_END}", _END))
# SQLite's parser has room for about 20 calls, one inside another.
_NESTED_CALLS = 10
_SPELLED_NUMBER = r"-?(0|[1-9][0-9]{0,14})(\.[0-9]*[1-9])?"


def position(query: SqlQuery, feature: CategoryFeature, mark: str | None, dash: str) -> Node:
    """Give a cell's place among the categories, or -1."""
    typed = {category: at for at, category in enumerate(feature.categories)}
    places = {fold(one): at for fold in (folded, lowered) for one, at in typed.items()}
    if places.keys() <= {"true", "false"}:
        # SQLite keeps flags as 1 and 0.
        places |= {str(int(word == "true")): at for word, at in places.items()}
    text, unknown = _text_unless_known(query, feature.name, typed)
    variants = _variants([*typed, *places], folded)
    # A model of format version 1 may hold both m2 and m².
    variants = {old: new for old, new in variants.items() if old not in "".join(places)}
    lower = _tidied(query, unknown, variants)
    accents = {unicodedata.normalize("NFD", letter): letter for letter in sorted("".join(places))}
    key = _rewritten(query, lower, accents.items())
    found = _looked_up(query, call("COALESCE", key, text), places | typed)
    coded = _by_number(query, feature.name, places, mark, dash)
    return query.let("category", call("COALESCE", found, *coded, -1))


def step(query: SqlQuery, column: str, order: AnswerOrder) -> Node:
    """Give an ordered answer's step, or null."""
    typed = dict(zip(order.words, order.held.tolist(), strict=True))
    steps = dict(zip(order.spellings, order.steps, strict=True))
    text, unknown = _text_unless_known(query, column, typed)
    key = call("RTRIM", _spelling(query, unknown, [*typed, *steps]), _END)
    keys = {_key([spelling]).strip(_END): value for spelling, value in steps.items()}
    found = _looked_up(query, call("COALESCE", key, text), keys | typed)
    coded = _by_number(query, column, steps, ".", "missing")
    return cast(call("COALESCE", found, *coded) if coded else found, "DOUBLE")


def ticks(query: SqlQuery, column: str, boxes: TickBoxes) -> tuple[Node, list[Node]]:
    """Give a test of whether the cell is blank, and one of each option."""
    separator = boxes.separator.strip() or boxes.separator
    parted = query.let("text", replaced(cast(query.cell(column), "TEXT"), [(separator, _END)]))
    spelled = joined(_END, _spelling(query, parted, [*boxes.options, *no_answers()]))
    answer = query.let("answer", replaced(spelled, [(_END * 2, _END)] * 3))
    keys = [_key(boxes.spellings(option)) for option in boxes.options]
    tests = []
    for key in keys:
        # "Books, music" is one option, and does not tick "music" too.
        longer = [(other, f"{_END} {_END}") for other in keys if key in other and key != other]
        tests.append(query.engine.contains(_rewritten(query, answer, longer), key))
    options = {key.replace(_END, "") for key in keys}
    refusals = {_key([one]).strip(_END).replace(separator, "") for one in no_answers()} - options
    whole = call("COALESCE", replaced(answer, [(_END, "")]), "")
    # A refusal may carry a code, as "99 - Don't know" does.
    label = call("COALESCE", call("NULLIF", call("TRIM", whole, f"{digits}-.:=()"), ""), whole)
    return query.let("blank", among(label, sorted(refusals))), tests


def _text_unless_known(query: SqlQuery, column: str, known: Iterable[str]) -> tuple[Node, Node]:
    """Give a cell's text, and a copy to tidy. That is null for a known one, to save the work."""
    text = query.let("text", cast(query.cell(column), "TEXT"))
    return text, query.let("text", case((negated(among(text, known)), text)))


def _variants(words: Iterable[str], fold: Callable[[str], str]) -> dict[str, str]:
    """Map the characters beyond ASCII that could stand in these words to their folded forms."""
    own = "".join(words)
    kept = set(own + fold(own) + unicodedata.normalize("NFD", fold(own)) + _IGNORED)
    letters = own + _USUAL_VARIANTS
    letters += unicodedata.normalize("NFD", letters)
    forms = sorted(set(letters + letters.upper() + letters.lower()))
    changes = {one: fold(one) for one in forms if not one.isascii() and not one.isspace()}
    return {old: new for old, new in changes.items() if old != new and set(new) <= kept}


def _tidied(query: SqlQuery, text: Node, variants: Mapping[str, str]) -> Node:
    """Put text in lower case, with single spaces and with its variants replaced."""
    changes = {**variants, **dict.fromkeys(_WIDE_SPACES, " ")}
    # Those that are to be dropped come last.
    olds = sorted(
        (old for old in changes if len(changes[old]) < 2), key=lambda old: not changes[old]
    )
    news = "".join(changes[old] for old in olds)
    text = query.let("text", query.engine.translated(text, "".join(olds), news))
    text = _rewritten(query, text, (pair for pair in changes.items() if len(pair[1]) > 1))
    return query.let("text", call("TRIM", call("LOWER", query.engine.single_spaced(text))))


def _rewritten(query: SqlQuery, text: Node, pairs: Iterable[tuple[str, str]]) -> Node:
    for run in runs([(old, new) for old, new in pairs if old != new], _NESTED_CALLS):
        text = query.let("text", replaced(text, run))
    return text


def _spelling(query: SqlQuery, text: Node, words: list[str]) -> Node:
    """Reduce text as `spelling_of` does, and close it."""
    closed = joined(_tidied(query, text, _variants(words, plain)), _END)
    return _rewritten(query, closed, [(", ", " "), *((one, "") for one in _IGNORED), *_ENDINGS])


def _key(spellings: Iterable[str]) -> str:
    """Write an answer's parts as the query will have rewritten them."""
    key = _END.join(["", *map(spelling_of, spellings), ""])
    for old, new in _ENDINGS:
        key = key.replace(old, new)
    return key


def _looked_up(query: SqlQuery, key: Node, values: Mapping[str, float]) -> Node:
    spellings = defaultdict(list)
    for spelling, value in values.items():
        spellings[value].append(spelling)
    key = query.let("key", key)
    return case(*((among(key, some), value) for value, some in spellings.items()))


def _by_number(
    query: SqlQuery, column: str, values: Mapping[str, float], mark: str | None, dash: str
) -> list[Node]:
    """Match the words that are numbers by their value, since a database may write 1 as 1.0."""
    codes = [
        (float(word), at) for word, at in values.items() if re.fullmatch(_SPELLED_NUMBER, word)
    ]
    return [case(*codes, of=query.let("code", number(query, column, mark, dash)))] if codes else []
