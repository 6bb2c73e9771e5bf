"""Setting a long headline so that the eye finds its point."""

import re

from markupsafe import Markup

_ASIDE = re.compile(r"\([^()<>\"]*\d[^()<>\"]*\)(?![^<]*>)")


def with_quiet_asides(html: Markup) -> Markup:
    """Set figures in brackets, such as intervals, in lighter type."""
    return Markup(_ASIDE.sub(r"<small>\g<0></small>", str(html)))
