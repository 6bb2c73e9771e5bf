"""Scikit-learn's `random_state` argument."""

from typing import Any, cast

import numpy as np

from bateia.errors import InputError
from bateia.text import Message

RandomState = int | np.random.RandomState | np.random.Generator | None


def random_source(random_state: RandomState) -> Any:
    """Give the source of numbers that scikit-learn would use. None follows `numpy.random.seed`."""
    if random_state is None or cast(object, random_state) is np.random:
        return np.random
    if isinstance(random_state, np.random.RandomState):
        return random_state
    if isinstance(random_state, np.random.Generator):
        return np.random.RandomState(random_state.bit_generator)
    try:
        return np.random.RandomState(random_state)
    except (TypeError, ValueError):
        raise InputError(Message("metrics.random_state", value=random_state)) from None


def random_seed(random_state: RandomState) -> int:
    """Draw one seed from a `random_state`."""
    return int(random_source(random_state).randint(2**31 - 1))
