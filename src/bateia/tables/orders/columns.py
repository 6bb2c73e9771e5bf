"""The record of what each column of an order export is for."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from bateia.text import Message

# The roles that order lines can do without.
OTHER_ROLES = "label", "quantity", "price", "amount", "customer", "time"


@dataclass(frozen=True)
class OrderColumns:
    """Names the column of each of the eight roles, or None where the export has none."""

    basket: tuple[str, ...]
    item: str
    label: str | None = None
    quantity: str | None = None
    price: str | None = None
    """Of one unit."""
    amount: str | None = None
    """Of the whole line."""
    customer: str | None = None
    time: str | None = None
    first_line_only: tuple[str, ...] = ()
    """Those of these columns that have a value only on the first line of an order."""
    by_day: bool = False
    """Whether `time` is part of `basket` and has hours, of which only the day counts."""

    def with_named(self, named: dict[str, str]) -> Self:
        """Give these roles their columns. One that is named is not also guessed for another."""
        taken = {*named.values(), self.item}
        roles: dict[str, Any] = {role: None for role in OTHER_ROLES if getattr(self, role) in taken}
        if named.keys() & {"price", "amount"}:
            roles |= {"price": None, "amount": None}
        roles |= named
        return replace(self, **roles)

    @property
    def flags(self) -> list[str]:
        """The flags that name these columns to `bateia rules`."""
        named = {
            "--basket": ",".join(self.basket),
            "--item": self.item,
            "--label": self.label,
            "--quantity": self.quantity,
        }
        return [word for flag, column in named.items() if column for word in (flag, column)]

    @property
    def filled_ids(self) -> list[str]:
        """The columns of `basket` that have to be filled down."""
        return [name for name in self.basket if name in self.first_line_only]

    @property
    def detail_flags(self) -> list[str]:
        """The flags for the customer, the time and the money. An amount goes before a price."""
        money = {"--amount": self.amount} if self.amount else {"--price": self.price}
        named = {**money, "--customer": self.customer, "--time": self.time}
        return [word for flag, column in named.items() if column for word in (flag, column)]

    def notes(self, in_full: bool = False) -> list[Message]:
        """Say what was taken, with the flags to change it."""
        flags = self.flags + self.detail_flags if in_full else self.flags
        notes = [Message("orders.taken", flags=shlex.join(flags))]
        *others, last = self.basket
        if others and last == self.time:
            notes.append(Message("orders.by_day", columns=others, time=last))
        if self.filled_ids:
            notes.append(Message("orders.filled_down", columns=self.filled_ids))
        return notes


class ReadingsQuestion(Message):
    """Asks which of several readings is meant. `choices` has the flags for each."""

    def __init__(self, readings: Sequence[OrderColumns]) -> None:
        self.choices = [shlex.join(reading.flags) for reading in readings]
        numbered = (f"({number}) {flags}" for number, flags in enumerate(self.choices, 1))
        super().__init__("orders.which", choices="; ".join(numbered))


class OrderLinesNote(Message):
    """Says that the rows of a table are order lines, which a reader should learn first."""
