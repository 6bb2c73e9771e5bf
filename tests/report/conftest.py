import shutil
from itertools import count

import pytest

from bateia.results.base import page_of, set_command
from tests.report.firefox import running

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def written(result, command, path):
    if not isinstance(result, str):
        set_command(result, command)
    path.write_text(result if isinstance(result, str) else page_of(result), encoding="utf-8")
    return path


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
        path = written(result, command, tmp_path / f"{len(tabs)}.html")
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


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs firefox-esr or firefox on PATH")
    pytest.importorskip("websockets")
    with running(program, tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture
def visit_in_firefox(firefox, tmp_path):
    """As `visit`, but in one tab, which each call reuses. Any error or dialog fails the test."""
    numbers = count()

    def open_report(result, command="bateia", width=1200):
        path = written(result, command, tmp_path / f"firefox-{next(numbers)}.html")
        firefox.goto(path.as_uri(), width)
        return firefox

    firefox.troubles.clear()
    yield open_report
    assert firefox.troubles == []


@pytest.fixture(params=["visit", "visit_in_firefox"], ids=["chromium", "firefox"])
def visit_in_each(request):
    """Run a test in both browsers. It may use the methods that `Firefox` shares with Playwright."""
    return request.getfixturevalue(request.param)
