import shutil

import pytest

from bateia.results.base import page_of, set_command

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


# Playwright keeps an event loop running, which must not outlive these tests.
@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a result's report, or some HTML. Any error, dialog or request fails the test."""
    troubles, tabs = [], []

    def open_report(result, command="bateia", width=1200):
        path = tmp_path / f"{len(tabs)}.html"
        if not isinstance(result, str):
            set_command(result, command)
        html = result if isinstance(result, str) else page_of(result)
        path.write_text(html, encoding="utf-8")
        tabs.append(tab := browser.new_page(viewport={"width": width, "height": 800}))
        tab.on("console", lambda message: troubles.append(message.text))
        tab.on("pageerror", lambda error: troubles.append(error))
        tab.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        tab.on("request", lambda sent: sent.url == path.as_uri() or troubles.append(sent.url))
        tab.goto(path.as_uri())
        return tab

    yield open_report
    for tab in tabs:
        tab.close()
    assert troubles == []
