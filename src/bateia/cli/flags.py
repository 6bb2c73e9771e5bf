"""Flags, in the groups that commands share. They are the library's arguments with dashes."""

import os
import re
import shlex
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from bateia.errors import InputError
from bateia.runtime.arguments import one_of
from bateia.runtime.limits import Limits
from bateia.text import Message, say


def flag(name: str, **settings: Any) -> Parameter:
    """Declare a flag, with its help in the current language."""
    return Parameter(help=say(f"flag.{name}"), **settings)


def _group(name: str) -> Parameter:
    return Parameter(name="*", group=Group.create_ordered(say(f"help.{name}")))


File = Annotated[Path, flag("file")]
ModelFile = Annotated[Path, flag("model")]
Address = Annotated[str | None, flag("scheduler")]
CsvLikeInput = Annotated[bool, flag("csv_like_input", show_default=False)]
Seed = Annotated[int, flag("seed")]


class _Flags:
    """A group of flags that are all off by default."""

    def given(self) -> dict[str, Any]:
        """List the flags that were given, as keyword arguments for the library."""
        return {name: value for name, value in vars(self).items() if value not in (None, False)}

    def names(self) -> list[str]:
        """Name the flags that were given, as they were typed."""
        return ["--" + name.replace("_", "-") for name in self.given()]

    def retyped(self) -> list[str]:
        """Spell the flags and their values as they would be typed again."""
        return [
            word
            for name, value in zip(self.names(), self.given().values(), strict=True)
            for one in (value if isinstance(value, list) else [value])
            for word in [name, *([] if one is True else [str(one)])]
        ]


@_group("column_flags")
@dataclass(frozen=True, kw_only=True)
class ColumnFlags(_Flags):
    """Which columns of a table to use."""

    columns: Annotated[str | None, flag("columns")] = None
    exclude: Annotated[str | None, flag("exclude")] = None


@_group("outcome_flags")
@dataclass(frozen=True, kw_only=True)
class OutcomeFlags(_Flags):
    """Which columns to report for each group."""

    outcome: Annotated[str | None, flag("outcome")] = None
    value: Annotated[str | None, flag("value")] = None


@_group("survey_flags")
@dataclass(frozen=True, kw_only=True)
class SurveyFlags(_Flags):
    """What a survey's columns mean."""

    ordered: Annotated[list[str] | None, flag("ordered")] = None
    multiple: Annotated[list[str] | None, flag("multiple")] = None
    center_rows: Annotated[str | None, flag("center_rows")] = None
    row_weights: Annotated[str | None, flag("row_weights")] = None

    def parsed(self) -> dict[str, Any]:
        """Give the library's arguments. Bars separate answers that hold commas."""
        orders = _by_column(self.ordered, Message("survey.bad_ordered"))
        return self.given() | {
            "ordered": {
                column: [one.strip() for one in text.split("|" if "|" in text else ",")]
                for column, text in orders.items()
            },
            "multiple": _by_column(self.multiple, Message("survey.bad_multiple")),
        }


def _by_column(pairs: list[str] | None, problem: Message) -> dict[str, str]:
    if not all("=" in pair for pair in pairs or ()):
        raise InputError(problem)
    return {column: text for column, _, text in (pair.partition("=") for pair in pairs or ())}


@_group("basket_flags")
@dataclass(frozen=True, kw_only=True)
class BasketFlags(_Flags):
    """How to find baskets and items in a file."""

    layout: Annotated[str | None, flag("layout")] = None
    basket: Annotated[str | None, flag("basket")] = None
    item: Annotated[str | None, flag("item")] = None
    quantity: Annotated[str | None, flag("quantity")] = None
    label: Annotated[str | None, flag("label")] = None
    item_separator: Annotated[str | None, flag("item_separator")] = None
    exclude_items: Annotated[str | None, flag("exclude_items")] = None
    keep_case: Annotated[bool, flag("keep_case", show_default=False)] = False


@_group("order_flags")
@dataclass(frozen=True, kw_only=True)
class OrderFlags(_Flags):
    """The columns of order lines that say who bought, when, and for how much."""

    customer: Annotated[str | None, flag("customer")] = None
    time: Annotated[str | None, flag("time")] = None
    price: Annotated[str | None, flag("price")] = None
    amount: Annotated[str | None, flag("amount")] = None


@_group("reading_flags")
@dataclass(frozen=True, kw_only=True)
class ReadingFlags(_Flags):
    """How to read a file, where that is not to be worked out."""

    separator: Annotated[str | None, flag("separator")] = None
    decimal: Annotated[str | None, flag("decimal")] = None
    encoding: Annotated[str | None, flag("encoding")] = None
    sheet: Annotated[str | None, flag("sheet")] = None
    header_row: Annotated[str | None, flag("header_row")] = None
    dash: Annotated[str | None, flag("dash")] = None
    categories: Annotated[str | None, flag("categories")] = None

    def given(self) -> dict[str, Any]:
        given = super().given()
        if self.header_row and self.header_row.isdecimal():
            given["header_row"] = int(self.header_row)
        return given


@_group("output_flags")
@dataclass(frozen=True, kw_only=True)
class BasicFlags:
    """The language and the limits, which every command takes."""

    lang: Annotated[str | None, flag("lang")] = None
    limit: Annotated[list[str] | None, flag("limit")] = None

    def limits(self) -> Limits:
        """Parse each `--limit name=number`."""
        names = [field.name for field in fields(Limits)]
        given = {}
        for pair in self.limit or ():
            name, _, value = pair.partition("=")
            if not re.fullmatch(r"\d+(_\d+)*", value):
                raise InputError(Message("argument.limit", value=pair))
            given[one_of("--limit", name.replace("-", "_"), names)] = int(value)
        return Limits(**given)


@dataclass(frozen=True, kw_only=True)
class LookFlags(BasicFlags):
    """The flags of a command that prints a result."""

    json: Annotated[bool, flag("json", show_default=False)] = False


@dataclass(frozen=True, kw_only=True)
class RunFlags(LookFlags):
    """The flags of a command that can also write a table."""

    out: Annotated[Path | None, flag("out")] = None
    threads: Annotated[int | None, flag("threads")] = None


@dataclass(frozen=True, kw_only=True)
class ResultFlags(RunFlags):
    """The flags of a command that can also write a report and a model."""

    report: Annotated[Path | None, flag("report")] = None
    save: Annotated[Path | None, flag("save")] = None


def parse_init(text: str) -> Any:
    """Read `--init` as a name, a file, or centres such as "1,1; 5,7".

    Where spaces part a centre's values, a comma inside one is a decimal mark: "1,5 2; 5 7".
    """
    if ";" not in text or os.path.exists(text):
        return text
    centers = [center.strip() for center in text.split(";") if center.strip()]
    between = next(
        mark for mark in (r",\s+", r"\s+", ",", "$") if re.search(mark, "|".join(centers))
    )
    return [[_number_or_text(cell) for cell in re.split(between, one) if cell] for one in centers]


def _number_or_text(cell: str) -> float | str:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return cell


def parse_k(text: str) -> Any:
    """Read `--k` as "auto", a number, or a range such as "2-8"."""
    if text == "auto":
        return text
    if not (match := re.fullmatch(r"(\d{1,9})(?:\s*(?:-|\.\.)\s*(\d{1,9}))?", text.strip())):
        raise InputError(Message("argument.k", value=text))
    return range(int(match[1]), int(match[2]) + 1) if match[2] else int(match[1])


def parse_names(pairs: list[str] | None) -> dict[Any, str]:
    """Read each `--name`, such as "0=Champions"."""
    return _by_column(pairs, Message("rename.not_a_mapping"))


def parse_weights(text: str | None) -> dict[str, float] | None:
    """Read `--weights`, such as "age=2,income=0.5". A decimal comma is allowed."""
    if text is None:
        return None
    pair = r"(.+?)=\s*([-+]?(?:\d+(?:[.,]\d+)?|\.\d+))\s*(?:,|$)"
    if re.sub(pair, "", text):
        raise InputError(Message("argument.weights"))
    return {
        name.strip(): float(weight.replace(",", ".")) for name, weight in re.findall(pair, text)
    }


def command_line(*words: str) -> str:
    """Quote a `bateia` command for a shell."""
    return shlex.join(["bateia", *words])
