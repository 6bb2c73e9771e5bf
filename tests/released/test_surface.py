"""A program written against a release keeps working: whatever a release had is still here."""

from pathlib import Path

import pytest

from tests.released.surface import surface


@pytest.mark.slow
def test_nothing_that_was_released_is_gone():
    records = list(Path(__file__).parent.glob("*.txt"))
    released = {fact for path in records for fact in path.read_text("utf-8").splitlines()}
    assert len(released) > 500
    assert sorted(released - surface()) == []
