"""Take the pictures in docs/images: the top of a plan and of a page of groups, in each language.

It needs the `dev` extra, and Chromium on the PATH.
"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

import bateia

EXAMPLES = Path(__file__).parent
IMAGES = EXAMPLES.parent / "docs" / "images"
SUFFIXES = {"en": "", "pt": "-pt"}
# Each picture ends just below the first element that its selector finds.
LAST_SHOWN = {"plan": ".card", "groups": "#map"}
WIDTH, MARGIN, SCALE = 1100, 10, 1.5
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]


def photograph(page: Page, last_shown: str, picture: Path) -> None:
    """Save the top of the open page."""
    bottom = page.locator(last_shown).first.evaluate("e => e.getBoundingClientRect().bottom")
    top = {"x": 0, "y": 0, "width": WIDTH, "height": bottom + MARGIN}
    screen = Image.open(io.BytesIO(page.screenshot(clip=top, full_page=True))).convert("RGB")
    # A palette keeps each file under 200 KB.
    screen.quantize(256, method=Image.Quantize.FASTOCTREE).save(picture, optimize=True)


def draw_plots() -> None:
    """Save the plots that the guides on groups show, each from its own example's options."""
    options = {
        "map": {},
        "profiles": {"exclude": "channel", "method": "kmeans", "k": 4},
        "dendrogram": {"method": "ward", "k": 4},
    }
    for kind, chosen in options.items():
        axes = bateia.cluster(EXAMPLES / "customers.csv", **chosen).plot(kind)
        axes.figure.savefig(IMAGES / f"customers-{kind}.png", dpi=100)


def main() -> None:
    """Write each report in each language, and photograph it."""
    results = {
        "plan": bateia.sales(EXAMPLES / "orders.csv"),
        "groups": bateia.cluster(EXAMPLES / "customers.csv"),
    }
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=OFFLINE).new_page(
            viewport={"width": WIDTH, "height": 900}, device_scale_factor=SCALE
        )
        for name, result in results.items():
            for lang, suffix in SUFFIXES.items():
                report = Path(folder) / f"{name}{suffix}.html"
                result.report(report, lang=lang)
                page.goto(report.as_uri())
                photograph(page, LAST_SHOWN[name], IMAGES / f"{name}{suffix}.png")


if __name__ == "__main__":
    main()
    draw_plots()
