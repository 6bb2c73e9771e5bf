"""Counting the bits of a word, in one instruction."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable


def count_ones(word: np.uint64) -> np.uint64:
    return np.uint64(int(word).bit_count())


def trailing_zeros(word: np.uint64) -> np.uint64:
    """The position of the lowest one in a word that is not zero."""
    return np.uint64((int(word) & -int(word)).bit_length() - 1)


def _compile_as(function: Callable[..., Any], emit: Callable[..., Any]) -> None:
    type_callable(function)(lambda _: lambda word: types.uint64)
    lower_builtin(function, types.uint64)(lambda _, builder, __, words: emit(builder, *words))


_compile_as(count_ones, lambda builder, word: builder.ctpop(word))
_compile_as(trailing_zeros, lambda builder, word: builder.cttz(word, cgutils.true_bit))
