"""The templates, and the few functions that they may call."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from bateia import __version__
from bateia.report.plots import PALETTE, tint
from bateia.report.scores import method_style
from bateia.text import language, say
from bateia.text.figures import figure, percent

_LOCALES = {"en": "en", "pt": "pt-BR"}


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(locale=_LOCALES[language()], **context)


def clip(text: object, letters: int = 80) -> str:
    """Names often differ only in their last letters, so a long one loses its middle."""
    whole, tail = str(text), letters // 4
    return whole if len(whole) <= letters else f"{whole[: letters - tail - 1]}…{whole[-tail:]}"


def listed(items: list[object]) -> str:
    return clip(" + ".join(map(clip, items)), 400)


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
    environment.globals["method_style"] = method_style
    environment.filters |= {"figure": figure, "percent": percent, "clip": clip, "listed": listed}
    environment.filters["emphasised"] = emphasised
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment
