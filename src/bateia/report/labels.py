"""Long labels on a page: a short form in the text, and the full one under the pointer."""

from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from bateia.text.labels import ShortLabels, clip

LONGEST = 500
"""The most letters of a full text that a page spells out."""
_WORD = 16


@pass_context
def short(context: Context, sentence: object) -> Markup:
    """Write a label or a sentence with the short forms of the page's view."""
    labels: ShortLabels = context["view"].labels
    return Markup().join(
        _abbreviated(piece, labels.forms[piece]) if at % 2 else _breakable(piece)
        for at, piece in enumerate(labels.split(sentence))
    )


def _abbreviated(label: str, form: str) -> Markup:
    # A line must not end between an ellipsis and its one word.
    is_word = " " not in form and len(form) <= _WORD
    tag = Markup(
        '<abbr title="{}" class="word">{}</abbr>' if is_word else '<abbr title="{}">{}</abbr>'
    )
    return tag.format(clip(label, LONGEST), _breakable(form))


def _breakable(text: str) -> Markup:
    """Let a name such as CASH_ADVANCE_FREQUENCY break between its words."""
    return Markup(" ").join(
        Markup("_<wbr>").join(word.split("_")) if len(word) > _WORD else word
        for word in text.split(" ")
    )


def label_key(html: str, *sets: ShortLabels) -> dict[str, list[str]]:
    """Give the full text of each label that this HTML shortens, with its short forms."""
    shown = Markup(str(html).replace("<wbr>", "")).unescape()
    key: dict[str, list[str]] = {}
    for labels in sets:
        for form, label in labels.in_full(shown).items():
            if form not in key.setdefault(label, []):
                key[label].append(form)
    return key
