"""The first bundles and cross-sells, in the terminal."""

from bateia.cli.terminal import Terminal
from bateia.facts.baskets.bundle_listing import BundleListing, bundle_listings
from bateia.facts.baskets.bundles import BundleFacts
from bateia.text import say

_SHOWN = 5


def show_bundles(facts: BundleFacts, terminal: Terminal) -> None:
    """Print a short table of each, and what their values mean."""
    for listing in bundle_listings(facts, _SHOWN):
        _show_listing(listing, terminal)
    terminal.line()
    terminal.line(facts.notes[0])
    for note in facts.notes[1:]:
        terminal.line(note, "dim")


def _show_listing(listing: BundleListing, terminal: Terminal) -> None:
    if not listing.rows:
        terminal.line()
        terminal.line(listing.legend)
        return
    rows = [[*(family.title for family in families), *cells] for families, cells in listing.rows]
    align = "l" * len(listing.sides) + "r" * len(listing.measures)
    terminal.table(listing.title, [*listing.sides, *listing.measures], rows, align)
    if rest := listing.total - len(rows):
        terminal.line(say("bundles.more", count=rest), "dim")
    terminal.line(listing.legend, "dim")
