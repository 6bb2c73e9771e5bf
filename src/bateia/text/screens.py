"""Plain text that is safe to print, and short enough for a `repr`."""

from bateia.text import say

# A judgement of what a screen holds.
_LINES = 30


def printable(text: str) -> str:
    """Blank the signs with which a user's text could steer the terminal."""
    return "".join(sign if sign.isprintable() else " " for sign in text)


def first_screen(text: str) -> str:
    """Keep the lines that fit a screen, and say how to see the rest."""
    lines = text.split("\n")
    if len(lines) <= _LINES:
        return text
    return "\n".join([*lines[: _LINES - 1], say("glance.lines", count=len(lines) - _LINES + 1)])
