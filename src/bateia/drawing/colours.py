"""The colours of every page and plot."""

INK, SOFT, RULE, GRID, BAR = "#1c2430", "#5a6472", "#dfe2e6", "#eceef1", "#3d4f66"

# Okabe and Ito's colours, then Tol's, each with an ink that reads on it.
PALETTE = (
    ("#0072b2", "#fff"),
    ("#e69f00", "#000"),
    ("#009e73", "#000"),
    ("#cc79a7", "#000"),
    ("#56b4e9", "#000"),
    ("#d55e00", "#000"),
    ("#332288", "#fff"),
    ("#ddcc77", "#000"),
    ("#882255", "#fff"),
    ("#222222", "#fff"),
)

# From far below the average to far above it, each with its ink.
HEAT = {
    -4: ("#542788", "#fff"),
    -3: ("#7566a5", "#fff"),
    -2: ("#b2abd2", INK),
    -1: ("#dedfee", INK),
    0: ("#f6f6f6", INK),
    1: ("#fee7c6", INK),
    2: ("#fdc27a", INK),
    3: ("#e8932b", INK),
    4: ("#a85206", "#fff"),
}

# The colour and the ink of each style that a mark may have.
STYLES = {
    **{f"g{place}": colours for place, colours in enumerate(PALETTE)},
    "noise": ("#a9afb8", "#fff"),
    "weak": ("#b9bfc7", "#fff"),
    "lead": (INK, "#fff"),
    "lift0": ("#d55e00", "#000"),
    "lift1": ("#8fbfdd", "#000"),
    "lift2": ("#2f80bd", "#fff"),
    "lift3": ("#0b2f66", "#fff"),
}

LIFT_BANDS = (1, 2, 5)

_STEPS_A_DEVIATION = 2.5


def tint(group: int) -> str:
    """The style that colours a group. Noise is grey."""
    return "noise" if group < 0 else f"g{group % len(PALETTE)}"


def lift_style(lift: float) -> str:
    """The style that colours a rule."""
    return f"lift{sum(lift >= band for band in LIFT_BANDS)}"


def heat_step(effect: float | None) -> int:
    """The key in `HEAT` for a difference of means, in standard deviations."""
    return max(min(HEAT), min(max(HEAT), round((effect or 0) * _STEPS_A_DEVIATION)))
