"""Take the pictures in docs/images: the top of a plan and of a page of groups, in each language.

It needs Playwright, Pillow, and Chromium on the PATH.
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
WIDTH, HEIGHT, SCALE = 1100, 900, 1.5
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]


def photograph(page: Page, report: Path, picture: Path) -> None:
    """Save the first screen of a report."""
    page.goto(report.as_uri())
    screen = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    # A palette keeps each file under 200 KB.
    screen.quantize(256, method=Image.Quantize.FASTOCTREE).save(picture, optimize=True)


def main() -> None:
    """Write each report in each language, and photograph it."""
    results = {
        "plan": bateia.sales(EXAMPLES / "orders.csv"),
        "groups": bateia.cluster(EXAMPLES / "customers.csv"),
    }
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=OFFLINE).new_page(
            viewport={"width": WIDTH, "height": HEIGHT}, device_scale_factor=SCALE
        )
        for name, result in results.items():
            for lang, suffix in SUFFIXES.items():
                report = Path(folder) / f"{name}{suffix}.html"
                result.report(report, lang=lang)
                photograph(page, report, IMAGES / f"{name}{suffix}.png")


if __name__ == "__main__":
    main()
