"""The look at a file before any modelling."""

from dataclasses import replace
from typing import Unpack

import numpy as np

from bateia.errors import InputError
from bateia.facts.inspection import BasketSummary, InspectionFacts
from bateia.results.inspection import Inspection
from bateia.results.speaking import takes_lang
from bateia.runtime.keywords import checked_keywords
from bateia.runtime.limits import Limits
from bateia.tables.baskets.coding import CodedBaskets
from bateia.tables.baskets.contents import Contents, contents_of
from bateia.tables.baskets.loading import BasketReading, from_source
from bateia.tables.grid import Table
from bateia.tables.inference import summary
from bateia.tables.inference.columns import reading_notes
from bateia.tables.inference.loading import with_types
from bateia.tables.inference.roles import role_notes
from bateia.tables.names import Names
from bateia.tables.options import ReadOptions
from bateia.tables.orders.columns import ReadingsQuestion
from bateia.tables.reading.files import FilePath, is_file
from bateia.tables.reading.sources import open_file, table_of
from bateia.tables.surveys.questions import SurveyOptions, survey_notes, survey_roles
from bateia.text import Message

# A judgement of what fits a screen.
_BEST_SELLERS = 10


@takes_lang
@checked_keywords
def inspect(
    path: FilePath,
    *,
    limits: Limits | None = None,
    lang: str | None = None,
    **reading: Unpack[ReadOptions],
) -> Inspection:
    """Show how a file is read and what it holds, before any modelling.

    Args:
        path: A file of a table or of baskets.
        limits: The sizes past which the file is refused.
        lang: The language of the result and of errors: "en" or "pt". By default,
            that of the environment variable `BATEIA_LANG`, or else English.
        **reading: How to read it. What is not given is worked out from the file.

            - `separator`: The character between fields, or "tab" or "space".
            - `decimal`: The decimal mark, "." or ",".
            - `encoding`: Any text encoding that Python knows, such as "latin-1".
            - `sheet`: A workbook's sheet, by name or by position from 1.
            - `header_row`: The header's line in the file, from 1, or "none".
            - `dash`: What a lone "-" among numbers means: "missing", the default, or "zero".

    Returns:
        Each column's role, or the baskets' best sellers, with notes.

    Raises:
        InputError: If `path` is no file, or the file cannot be read.
        LimitError: If it has more bytes, columns or cells than `limits` allows.

    Examples:
        >>> bateia.inspect("examples/customers.csv").to_dict()["rows"]
        400
    """
    if not is_file(path):
        raise InputError(Message("glance.not_a_file", kind=type(path).__name__))
    options = BasketReading(**reading)
    return Inspection(look_at(path, options, limits or Limits(), None, None, SurveyOptions()))


def look_at(
    path: FilePath,
    reading: BasketReading,
    limits: Limits,
    columns: Names | None,
    exclude: Names | None,
    survey: SurveyOptions,
) -> InspectionFacts:
    """Read a file as a table or as baskets, and describe it."""
    source = open_file(path, reading, limits)
    contents = (
        Contents(reading.layout)
        if reading.layout
        else contents_of(source, reading, limits, reading.item_separator)
    )
    layout, table = contents.layout, contents.table
    if layout in ("rows", "onehot") or reading.layout == "long":
        baskets = _of_baskets(from_source(source, reading, limits, contents))
        unused = _flags_given(columns=columns, exclude=exclude, **vars(survey))
        baskets = _noting(baskets, "no_effect.on_baskets", unused)
        if layout != "onehot" or reading.layout:
            return baskets
        # Flags and counts can also be clustered, so their columns are shown too.
        both = _of_table(
            table or table_of(source, reading, limits), reading, limits, columns, exclude, survey
        )
        return replace(baskets, columns=both.columns)
    table = table or table_of(source, reading, limits)
    found = _of_table(table, reading, limits, columns, exclude, survey)
    unused = _flags_given(
        exclude_items=reading.exclude_items,
        keep_case=reading.keep_case,
        item_separator=reading.item_separator,
    )
    found = _noting(found, "no_effect.on_table", unused)
    if not (export := contents.export).is_evident:
        return found
    notes = [*export.notes(), *found.notes]
    if len(export.readings) > 1:
        notes.append(ReadingsQuestion(export.readings))
    return replace(found, notes=notes, next_command="rules", next_flags=export.flags)


def _flags_given(**options: object) -> list[str]:
    return ["--" + name.replace("_", "-") for name, value in options.items() if value]


def _noting(found: InspectionFacts, key: str, flags: list[str]) -> InspectionFacts:
    return replace(found, notes=[*found.notes, Message(key, flags=flags)]) if flags else found


def _of_table(
    table: Table,
    reading: BasketReading,
    limits: Limits,
    columns: Names | None,
    exclude: Names | None,
    survey: SurveyOptions,
) -> InspectionFacts:
    loaded = with_types(table, reading)
    roles, _ = survey_roles(loaded, limits, columns, exclude, reading.categories, survey)
    facts = list(table.facts)
    if any(column.decimal == "," for column in loaded.columns):
        facts.append(Message("fact.decimal_comma"))
    notes = [
        *loaded.table.notes,
        *reading_notes([role.column for role in roles], reading),
        *role_notes(roles),
        *survey_notes(roles, survey),
        *summary.warnings(roles),
    ]
    return InspectionFacts(
        len(loaded.table.cells),
        facts,
        [summary.summarise(role) for role in roles],
        None,
        notes,
        "cluster",
        [],
    )


def _of_baskets(coded: CodedBaskets) -> InspectionFacts:
    distinct = len(coded.vocabulary)
    owners = np.repeat(np.arange(len(coded)), np.diff(coded.bounds))
    held = np.sort(owners * distinct + coded.items)
    held = held[np.diff(held, prepend=-1) > 0]
    sizes, counts = (
        np.bincount(held // distinct, minlength=len(coded)),
        np.bincount(held % distinct),
    )
    best = np.argsort(-counts, kind="stable")[:_BEST_SELLERS].tolist()
    baskets = BasketSummary(
        baskets=len(coded),
        items=int((counts > 0).sum()),
        smallest=int(sizes.min()),
        median=float(np.median(sizes)),
        largest=int(sizes.max()),
        sizes=np.bincount(sizes).tolist(),
        best_sellers=[
            (coded.vocabulary.names[code], int(counts[code])) for code in best if counts[code]
        ],
    )
    return InspectionFacts(len(coded), coded.facts, [], baskets, coded.notes, "rules", [])
