"""Readable ASCII for the characters that an output's encoding lacks."""

import codecs
import unicodedata

ERRORS = "bateia.ascii_signs"
"""The name to give as `errors` when encoding."""

_SIGNS = {
    **dict(zip("≤≥≠±×−∞", ("<=", ">=", "!=", "+/-", "x", "-", "inf"), strict=True)),
    **dict(zip("→←–—•·€", ("->", "<-", "-", "--", "*", "*", "EUR"), strict=True)),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("“”", '"'),
    **dict(zip("▁▂▃▄▅▆▇█", "_.:-=+*#", strict=True)),
    **dict.fromkeys("─━", "-"),
    **dict.fromkeys("│┃", "|"),
    **dict.fromkeys("╭╮╰╯┌┐└┘├┤┬┴┼", "+"),
}


def fitted_to(encoding: str, text: str) -> str:
    """Give the text as it will be printed, so that its width can be measured first."""
    return text.encode(encoding, ERRORS).decode(encoding)


def _in_ascii(character: str) -> str:
    """Spell out a sign, drop a letter's accent, or failing those give the character's code."""
    parts = unicodedata.normalize("NFKD", character)
    bare = "".join(part for part in parts if not unicodedata.combining(part))
    return _SIGNS.get(character) or (bare if bare.isascii() else ascii(character)[1:-1])


def _replace(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(map(_in_ascii, error.object[error.start : error.end])), error.end


codecs.register_error(ERRORS, _replace)
