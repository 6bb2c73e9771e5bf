"""Plain data to JSON and back. Only the listed record types are ever built."""

import math
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from datetime import date
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np
import polars as pl

from bateia.store.records import RECORDS
from bateia.text import Message, catalog, in_language

_NAMES = {kind: name for name, kind in RECORDS.items()}
_DTYPES = {str(dtype): dtype for dtype in (pl.String, pl.Int64, pl.Float64, pl.Boolean, pl.Date)}


class Encoder:
    """Turns plain data into JSON values, and sets its arrays aside to be saved beside them."""

    def __init__(self) -> None:
        self.arrays: list[np.ndarray] = []

    def encode(self, value: Any) -> Any:
        """Encode a value. What JSON has no type for becomes {kind: content}."""
        match value:
            case np.generic():
                return self.encode(value.item())
            case float() if not math.isfinite(value):
                return {"float": str(value)}
            case None | str() | int() | float():
                return value
            case list():
                return [self.encode(part) for part in value]
            case date():
                return {"date": value.isoformat()}
            case dict():
                return {"map": self._each(value)}
            case np.ndarray():
                return {"array": self._number(value)}
            case pl.Series():
                column = value.cast(pl.Int64) if value.dtype.is_integer() else value
                return {"column": [value.name, str(column.dtype), self.encode(column.to_list())]}
            case pl.DataFrame():
                return {"table": self.encode(value.get_columns())}
            case Message():
                with in_language("en"):
                    return {"message": [value.key, self._each(value.arguments), str(value)]}
            case tuple() if type(value) is tuple:
                return {"tuple": self.encode(list(value))}
        names = [field.name for field in fields(value)] if is_dataclass(value) else value._fields
        return {_NAMES[type(value)]: self._each({name: getattr(value, name) for name in names})}

    def _each(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.encode(value) for name, value in values.items()}

    def _number(self, array: np.ndarray) -> int:
        """The array's position in `arrays`. One that is met twice is saved once."""
        if not any(array is known for known in self.arrays):
            self.arrays.append(array)
        return next(number for number, known in enumerate(self.arrays) if array is known)


class Decoder:
    """Rebuilds what `Encoder` took apart. `array` reads a saved array by its number."""

    def __init__(self, array: Callable[[int], np.ndarray]) -> None:
        self._array = cache(lambda number: np.ascontiguousarray(array(number)))

    def decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.decode(part) for part in value]
        if not isinstance(value, dict):
            return value
        ((kind, content),) = value.items()
        match kind:
            case "float":
                return float(content)
            case "date":
                return date.fromisoformat(content)
            case "map":
                return self._each(content)
            case "array":
                return self._array(content)
            case "column":
                return pl.Series(content[0], self.decode(content[2]), _DTYPES[content[1]])
            case "table":
                return pl.DataFrame(self.decode(content))
            case "message":
                return _message(content[0], self._each(content[1]), content[2])
            case "tuple":
                return tuple(self.decode(content))
        return _record(RECORDS[kind], self._each(content))

    def _each(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.decode(value) for name, value in values.items()}


def require(condition: object) -> None:
    """Refuse a model whose parts do not fit together, since kernels do not check bounds."""
    if not condition:
        raise ValueError("the parts of the model do not fit together")


def are_within(positions: np.ndarray, count: int) -> bool:
    return positions.ndim == 1 and bool(((positions >= 0) & (positions < count)).all())


def _record(kind: type, parts: dict[str, Any]) -> Any:
    """Build a record, if each part has its field's type and no required field is missing."""
    hints = get_type_hints(kind)
    require(all(_fits(part, hints[name]) for name, part in parts.items()))
    for field in fields(kind) if is_dataclass(kind) else ():
        require(field.name in parts or not (field.default is field.default_factory is MISSING))
    return kind(**parts)


def _message(key: str, arguments: dict[str, Any], english: str) -> Message:
    """Rebuild a message. One that this version lacks is shown in English, as it was saved."""
    section, name = key.split(".")
    known = name in catalog("en").get(section, ())
    return Message(key, **arguments) if known else Message("store.as_saved", text=english)


def _fits(value: Any, hint: Any) -> bool:
    """Whether a value has the type that a field is annotated with."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hasattr(hint, "__value__"):  # a type alias, as newer NumPy makes NDArray
        return isinstance(value, np.ndarray) and value.dtype == arguments[0]
    if origin is np.ndarray:
        return isinstance(value, np.ndarray) and value.dtype == get_args(arguments[1])[0]
    if origin in (Union, UnionType):
        return any(_fits(value, option) for option in arguments)
    if origin is Literal:
        return value in arguments
    if origin in (list, tuple):
        return isinstance(value, origin) and all(_fits(part, arguments[0]) for part in value)
    return isinstance(value, int | float if hint is float else origin or hint)
