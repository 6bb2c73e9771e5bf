"""Printing. Results go to standard output, the rest to standard error, and all text stays text."""

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bateia.cli import ascii_signs
from bateia.runtime import progress
from bateia.text import say

# Control characters, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_PIPE_WIDTH = 100


def plain(text: object, style: str = "") -> Text:
    """Make text that is shown as it is: no markup, no emoji codes, no escape sequences."""
    return Text(_UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text)), style)


def prepare_streams() -> None:
    """Make standard output and error take any character, and take it even if they are closed."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=ascii_signs.ERRORS)


class Terminal:
    """Prints lines and tables to standard output, and notes and errors to standard error."""

    def __init__(self) -> None:
        self._out, self._errors = (
            Console(file=stream, width=None if stream.isatty() else _PIPE_WIDTH)
            for stream in (sys.stdout, sys.stderr)
        )

    @property
    def width(self) -> int:
        return self._out.width

    def headline(self, text: object) -> None:
        self._out.print(self._fitted(text, "bold"))

    def line(self, text: object = "", style: str = "") -> None:
        self._out.print(self._fitted(text, style))

    def trace(self, lines: Iterable[tuple[str, bool]]) -> None:
        """Print the lines of a trace, each of which says whether it is a title."""
        for line, is_title in lines:
            self.line(line, "bold" if is_title else "")
        self.line()

    def command(self, text: str) -> None:
        """Print a command without wrapping it, so that it can be copied."""
        self._out.print(plain(f"  {text}", "bold cyan"), soft_wrap=True)

    def code(self, text: str) -> None:
        """Print text for another program: exactly, and in UTF-8, unless it goes to a screen."""
        if sys.stdout.isatty() or not isinstance(sys.stdout, io.TextIOWrapper):
            print(*(plain(line).plain for line in text.split("\n")), sep="\n")
        else:
            sys.stdout.flush()
            sys.stdout.buffer.write(f"{text}\n".encode())

    def table(
        self, title: str, headers: Sequence[str], rows: Iterable[Sequence[object]], align: str
    ) -> None:
        """Print a table. `align` has a letter a column: l for left, r for right, b for bars."""
        table = Table(
            box=box.SIMPLE_HEAD,
            show_edge=False,
            pad_edge=False,
            header_style="none",
            padding=(0, 1, 0, 0),
        )
        for header, kind in zip(headers, align, strict=True):
            table.add_column(
                self._fitted(header, "dim"),
                justify="right" if kind == "r" else "left",
                overflow="fold",
                no_wrap=kind != "l",
                style="cyan" if kind == "b" else "",
            )
        for row in rows:
            table.add_row(*map(self._fitted, row))
        self.line()
        self.line(title, "bold")
        self._out.print(table)

    def left_out(self, count: int) -> None:
        if count:
            self.line(say("terminal.more", count=count), "dim")

    def json(self, value: dict[str, Any]) -> None:
        print(json.dumps(value, allow_nan=False, default=date.isoformat), flush=True)

    def notes(self, notes: Sequence[object]) -> None:
        """List the notes under a heading, if there are any."""
        if notes:
            self._errors.print()
            self._errors.print(plain(say("terminal.notes"), "bold"))
        for note in notes:
            self._errors.print(plain(f"- {note}"), soft_wrap=True)

    def aside(self, text: str) -> None:
        self._errors.print(plain(text, "dim"), soft_wrap=True)

    def wrote(self, paths: Iterable[Path]) -> None:
        """Name the files that were written."""
        for path in paths:
            self.aside(say("terminal.wrote", path=str(path)))

    def error(self, text: str, commands: Sequence[str] = ()) -> None:
        """Print an error, and under it any commands that would settle it."""
        self._errors.print(
            plain(say("terminal.error"), "bold red") + plain(f" {text}"), soft_wrap=True
        )
        for command in commands:
            self._errors.print(plain(f"  {command}", "bold cyan"), soft_wrap=True)

    @contextmanager
    def progress(self) -> Iterator[None]:
        """Show the progress of the work inside the `with` block."""
        from bateia.cli.progress_bars import ProgressBars

        bars = ProgressBars(self._errors)
        with bars.shown(), progress.reported_to(bars):
            yield

    def _fitted(self, text: object, style: str = "") -> Text:
        return plain(ascii_signs.fitted_to(self._out.encoding, str(text)), style)
