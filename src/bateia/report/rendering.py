"""The templates, and the few functions that they may call."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from bateia import __version__
from bateia.drawing.colours import HEAT, PALETTE, STYLES, heat_step, tint
from bateia.drawing.scores import method_style
from bateia.report.headlines import with_quiet_asides
from bateia.report.labels import LONGEST, label_key, short
from bateia.report.svg import svg_path
from bateia.text import language, say
from bateia.text.figures import figure, item_text, percent
from bateia.text.labels import clip, short_labels

_LOCALES = {"en": "en", "pt": "pt-BR"}


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(locale=_LOCALES[language()], **context)


def listed(items: list[object]) -> str:
    return clip(" + ".join(clip(item_text(item)) for item in items), 400)


def emphasised(sentence: str, /, **names: str) -> Markup:
    """Each `{name}` that is left in the sentence becomes that text, in bold."""
    return escape(sentence).format(**{key: Markup("<b>%s</b>") % names[key] for key in names})


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("bateia.report"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    environment.globals |= {"say": say, "tint": tint, "palette": PALETTE, "version": __version__}
    environment.globals |= {"method_style": method_style, "svg_path": svg_path}
    environment.globals |= {"styles": STYLES, "heat_colours": HEAT, "heat_step": heat_step}
    environment.filters |= {"figure": figure, "percent": percent, "clip": clip, "listed": listed}
    environment.filters["emphasised"] = emphasised
    environment.filters |= {"short": short, "with_quiet_asides": with_quiet_asides}
    environment.globals |= {
        "short_labels": short_labels,
        "label_key": label_key,
        "longest_label": LONGEST,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment
