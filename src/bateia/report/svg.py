"""A chart's marks as SVG paths, in a square that stretches with the page."""

from bateia.drawing.chart import Mark, Plot

_SIDE = 1000


def svg_path(chart: Plot, mark: Mark) -> str:
    """Give a mark's path. Dots are sorted, so that the file does not tell which row a dot is."""
    across, down = _SIDE * chart.x.share(mark.xs), _SIDE * (1 - chart.y.share(mark.ys))
    points = [f"{x:.0f} {y:.0f}" for x, y in zip(across, down, strict=True)]
    if mark.shape == "dots":
        return "".join(f"M{at}h.1" for at in sorted(set(points)))
    return "M" + "L".join(points) + ("Z" if mark.shape == "area" else "")
