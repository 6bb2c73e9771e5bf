"""Delimited text as a grid of cells, before anything is known about where the table lies."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from bateia.errors import InputError
from bateia.runtime.limits import Limits, limit_error
from bateia.tables import spelling
from bateia.tables.grid import Grid, require_cells
from bateia.text import Message

# A tie goes to the first: commas also occur inside numbers and sentences.
SEPARATORS = ("\t", ";", "|", ",")
# A judgement: enough lines to outnumber any titles.
_SAMPLE_LINES = 300
_END_MARK = "\0"


class Delimited:
    """Splits UTF-8 text into fields. Excel's opening `sep=;` line, if any, names the separator."""

    def __init__(self, text: bytes, separator: str | None) -> None:
        if b"\r" in text[:1_000_000] and b"\n" not in text[:1_000_000]:
            text = text.replace(b"\r", b"\n")
        declared = re.match(rb'(?i)"?sep=([\x01-\x7f])"?[,;\t]*\r?\n', text)
        self.text = text[declared.end() :] if declared else text
        self.first_line = 2 if declared else 1
        self.separator = separator or (declared[1].decode() if declared else None)
        self.notes: list[Message] = []
        if (requoted := _with_doubled_quotes(self.text, self.separator)) is not None:
            self.text = requoted
            self.notes.append(Message("reading.backslashes"))
        self.head = [line.decode() for line in islice(io.BytesIO(self.text), _SAMPLE_LINES)]

    def sample(self, separator: str) -> list[list[str]]:
        """The first records that are not blank."""
        if separator == " ":
            return [fields for line in self.head if (fields := line.split())]
        try:
            return [fields for fields in _reader(self.head, separator) if "".join(fields).strip()]
        except csv.Error:
            return []

    def table_separator(self) -> str:
        """The separator that gives the most lines one and the same number of fields."""
        if self.separator:
            return self.separator
        lines = [line.strip() for line in self.head if line.strip()]
        if lines and "," not in lines[0] and all(map(_is_lone_number, lines[1:])):
            # One column, whose commas are inside its numbers. A tab implies no decimal mark.
            return max(SEPARATORS, key=lines[0].count)
        best = max(SEPARATORS, key=self._equal_lines)
        spaced = self.sample(" ")[1:]
        numbers = sum(len(fields) > 1 and all(map(spelling.is_number, fields)) for fields in spaced)
        return " " if numbers > max(self._equal_lines(best), len(spaced) / 2) else best

    def records(self, separator: str) -> Iterator[list[str]]:
        """Every record, read the forgiving way: a quote in the middle of a field is a character."""
        lines = io.TextIOWrapper(io.BytesIO(self.text), "utf-8", newline="")
        reader = _reader(chain(lines, [_END_MARK]), separator)
        line = 0
        try:
            for fields in reader:
                if fields == [_END_MARK]:
                    return
                if fields and fields[-1].endswith(_END_MARK):
                    break
                yield fields
                line = reader.line_num
        except csv.Error:
            pass
        raise InputError(Message("reading.open_quote", line=line + self.first_line))

    def grid(self, separator: str, limits: Limits) -> Grid:
        """Split all the text into a grid of cells, with short lines padded."""
        if separator == " ":
            return self._tabbed().grid("\t", limits)
        width = max(map(len, self.sample(separator)), default=1)
        lines = self.text.count(b"\n") + (not self.text.endswith(b"\n"))
        _require_room(width, lines, limits)
        cells = self._fast_cells(separator, width)
        if cells is None:
            records = list(self.records(separator))
            width = max(map(len, records), default=1)
            _require_room(width, len(records), limits)
            padded = (
                [field or None for field in row] + [None] * (width - len(row)) for row in records
            )
            cells = pl.DataFrame(padded, _text_schema(width), orient="row")
        starts = np.arange(len(cells)) + self.first_line
        if len(cells) < lines:
            breaks = cells.select(pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True)))
            starts[1:] += np.cumsum(breaks.to_series().to_numpy()[:-1], dtype=np.int64)
        return Grid(cells, starts, self._widths(separator))

    def _widths(self, separator: str) -> dict[int, int]:
        """How many fields each of the first records has, by the line on which it starts."""
        reader, widths, line = _reader(self.head, separator), {}, 0
        with suppress(csv.Error):
            for fields in reader:
                widths[line + self.first_line], line = len(fields), reader.line_num
        return widths

    def _fast_cells(self, separator: str, width: int) -> pl.DataFrame | None:
        """Split with Polars, or give None for loose quotes or a line longer than the first ones."""
        if b'"' in self.text and self._has_loose_quotes(separator):
            return None
        try:
            # Under a full header, every version of Polars keeps short and blank first lines.
            header = f"{separator.join(_text_schema(width))}\n".encode()
            return pl.read_csv(header + self.text, separator=separator, schema=_text_schema(width))
        except (pl.exceptions.PolarsError, OSError):  # it takes text that starts x^ for zlib
            return None

    def _has_loose_quotes(self, separator: str) -> bool:
        characters = np.frombuffer(self.text, np.uint8)
        opening = np.flatnonzero(characters == ord('"'))[::2]
        before = characters[opening[opening > 0] - 1]
        return not np.isin(before, list(f'{separator}\n"'.encode())).all()

    def _tabbed(self) -> "Delimited":
        """Turn each run of spaces into one tab."""
        lines = (b"\t".join(re.findall(rb'"[^"]*"|\S+', line)) for line in io.BytesIO(self.text))
        return Delimited(b"\n".join(lines), "\t")

    def _equal_lines(self, separator: str) -> int:
        widths = Counter(len(fields) for fields in self.sample(separator))
        single = widths.pop(1, 0)
        equal = max(widths.values(), default=0)
        return equal if equal > 1 or not single else 0


def _with_doubled_quotes(text: bytes, separator: str | None) -> bytes | None:
    """The text with `\\"` written as `""`, or None unless that explains more of its quotes.

    A field may also simply end in a backslash, as a Windows folder does.
    """
    if b"\\" not in text or b'\\"' not in text:
        return None
    edge = rb"[^\r\n%s]" % re.escape((separator or "".join(SEPARATORS)).encode())
    doubled, escaped = (
        re.compile(rb'(?s)(?<!%s) ?"(?:%s)*+"(?!%s)' % (edge, inside, edge))
        for inside in (rb'[^"]++|""', rb'[^"\\]++|\\.')
    )
    if escaped.sub(b"", text).count(b'"') >= doubled.sub(b"", text).count(b'"'):
        return None
    plain = {b'\\"': b'""', b"\\\\": b"\\"}
    return escaped.sub(
        lambda field: re.sub(rb'\\["\\]', lambda pair: plain[pair[0]], field[0]), text
    )


def _is_lone_number(line: str) -> bool:
    return spelling.is_gap(line) or (
        spelling.is_number(line) and line.count(",") < 2 and " " not in line.removeprefix("R$ ")
    )


def _reader(lines: Iterator[str] | list[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _text_schema(width: int) -> dict[str, type[pl.String]]:
    return {str(position): pl.String for position in range(width)}


def _require_room(width: int, lines: int, limits: Limits) -> None:
    if width > limits.columns + 1:  # a separator may end every line
        raise limit_error(limits, "columns", found=width)
    require_cells(lines, width, limits)
