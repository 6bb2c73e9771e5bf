"""How much a page lists. A page that comes out too large is made again with half the room."""

from dataclasses import astuple, dataclass

MOST_BYTES = {"rules": 3_000_000, "sales": 3_000_000}
"""By subject, for the pages that may be larger than `USUAL_BYTES`."""
USUAL_BYTES = 1_000_000


@dataclass(frozen=True)
class PageBudget:
    groups: int = 60
    features: int = 24
    columns: int = 300
    tree_rules: int = 120
    notes: int = 100
    rules: int = 100
    """Those written out. The scripts read all that fit in `packed_bytes`."""
    packed_bytes: int = 2_800_000
    steps: int = 1_000

    def halved(self) -> "PageBudget":
        return PageBudget(*(max(1, most // 2) for most in astuple(self)))
