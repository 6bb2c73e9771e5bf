"""How much a page lists. A page that comes out too large is made again with half the room."""

from dataclasses import astuple, dataclass

MOST_BYTES = 1_000_000


@dataclass(frozen=True)
class PageBudget:
    groups: int = 60
    features: int = 24
    columns: int = 300
    tree_rules: int = 120
    notes: int = 100
    rules: int = 1_000
    items: int = 2_500
    links: int = 24_000
    steps: int = 1_000

    def halved(self) -> "PageBudget":
        return PageBudget(*(max(1, most // 2) for most in astuple(self)))
