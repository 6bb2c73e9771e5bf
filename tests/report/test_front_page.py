"""The server's front page in a browser, against servers that the tests start on loopback."""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from datetime import date, timedelta
from threading import Thread

import httpx
import numpy as np
import polars as pl
import pytest
import uvicorn

import bateia
from bateia.server import application
from benchmarks.serving import served

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow

TOKEN = "só-para-este-teste"
MARKUP = "<img src=x onerror=alert(1)>'\"$(echo)</script>"
BEARER = {"Authorization": f"Bearer {TOKEN}".encode()}


@contextmanager
def in_a_thread(model, token=None):
    app = application(model, bateia.Limits(), token)
    server = uvicorn.Server(uvicorn.Config(app, ws="none", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def client(address, headers=None):
    return httpx.Client(base_url=address, headers=headers, trust_env=False, timeout=60)


@pytest.fixture(scope="module")
def groups(tmp_path_factory):
    """A model with every kind of column, served by the command itself, in Portuguese."""
    side, random = np.arange(80) % 2, np.random.default_rng(0)
    table = {
        "peso": (2.5 + 2000 * side + random.uniform(0, 2, 80)).round(2),
        "cadastro": [date(2020, 1, 25) + timedelta(days=day) for day in range(80)],
        MARKUP: [MARKUP, "loja", "loja", "site"] * 20,
        "tamanho": ["P", "M", "G", "M"] * 20,
        "apps": ["mapa;chat", "chat", "chat;foto", "mapa"] * 20,
    }
    found = bateia.cluster(
        pl.DataFrame(table),
        method="kmeans",
        k=2,
        columns=list(table),
        weights={"peso": 5},
        ordered={"tamanho": ["P", "M", "G"]},
        multiple={"apps": ";"},
    )
    found = found.rename({int(found.labels[0]): MARKUP, int(found.labels[1]): "Pesados"})
    found.save(path := tmp_path_factory.mktemp("front") / "groups.bateia")
    with served(path, "--lang", "pt") as port:
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="module")
def shop():
    """A recommender with customers, behind a token."""
    baskets = [["tea", MARKUP], ["ham", "cheese"], ["ham", "cheese", "bread"]] * 20
    lines = [
        {"order": order, "who": f"buyer-{order % 6}", "product": item}
        for order, items in enumerate(baskets)
        for item in items
    ]
    found = bateia.recommender(pl.DataFrame(lines), basket="order", item="product", customer="who")
    with in_a_thread(found, TOKEN) as address:
        yield found, address


@pytest.fixture
def go_to(browser):
    """Open an address. An error, a dialog, or a request to anywhere else fails the test."""
    troubles, tab = [], browser.new_page(viewport={"width": 375, "height": 700})

    def open_page(address):
        tab.on("console", lambda said: "status of 401" in said.text or troubles.append(said.text))
        tab.on("pageerror", lambda error: troubles.append(error))
        tab.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        tab.on(
            "request", lambda sent: sent.url.startswith((address, "data:")) or troubles.append(sent)
        )
        tab.goto(address)
        return tab

    yield open_page
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375
    tab.close()
    assert troubles == []


def unlock(tab, token=TOKEN):
    tab.get_by_label("Token").fill(token)
    tab.keyboard.press("Enter")
    return tab


def replies_to_examples(tab):
    """Run each example as the page shows it, and give what it printed."""
    environment = {"PATH": os.environ["PATH"], "BATEIA_TOKEN": TOKEN, "no_proxy": "127.0.0.1"}
    for code in tab.locator("#calls pre").all_text_contents():
        program = "sh" if code.startswith("curl") else sys.executable
        yield subprocess.run(
            [program, "-c", code], env=environment, capture_output=True, text=True, check=True
        ).stdout


def test_the_form_places_a_row_and_reads_brazilian_numbers(go_to, groups):
    tab = go_to(groups)
    expect(tab.get_by_text("nos dados: 25/01/2020 a 13/04/2020")).to_be_visible()
    assert tab.get_by_label(MARKUP).input_value() == "loja"
    assert tab.get_by_label("tamanho").locator("option").all_inner_texts()[:3] == ["P", "M", "G"]
    for typed, name in (("2.003", "Pesados"), ("2,003", MARKUP)):
        tab.get_by_label("peso", exact=True).fill(typed)
        tab.get_by_role("button", name="Descobrir o grupo").click()
        expect(tab.locator(".verdict > .named")).to_contain_text(name)
    expect(tab.locator("#group")).to_contain_text("A probabilidade deste grupo é de")

    tab.get_by_label("peso", exact=True).fill("")
    tab.keyboard.press("Enter")
    expect(tab.locator("#group .notes")).to_contain_text("mediana do ajuste, em peso")
    tab.get_by_label("peso", exact=True).fill("2.5")
    assert "como 12,5" in tab.locator("input:invalid").evaluate("field => field.validationMessage")
    expect(tab.locator("#group")).to_be_empty()


def test_the_examples_for_groups_succeed(go_to, groups):
    replies = list(replies_to_examples(go_to(groups)))
    assert ["probability" in reply for reply in replies] == [True, True]


def test_the_token_opens_the_basket_the_next_order_and_the_examples(go_to, shop):
    found, address = shop
    tab = unlock(go_to(address), "wrong")
    expect(tab.get_by_text("not this server's token")).to_be_visible()
    unlock(tab).locator(".held button").click()
    tab.keyboard.type("tea\n")
    offers = [offer.item for offer in found.recommend(["tea"])]
    expect(tab.locator("#offers b")).to_have_text(offers)
    tab.keyboard.type(f"caviar {MARKUP}\n")
    expect(tab.locator("#offers .notes")).to_contain_text(f"caviar {MARKUP} is in none")

    tab.get_by_label("The customer's id").fill("buyer-1")
    tab.keyboard.press("Enter")
    expect(tab.locator("#next-order b")).to_have_text(list(found.next_order("buyer-1")["label"]))
    assert "buyer-" not in tab.content()
    assert TOKEN not in tab.content()
    assert ["because" in reply for reply in replies_to_examples(tab)] == [True] * 4


def test_without_the_token_nothing_of_the_model_is_told(shop):
    with client(shop[1]) as stranger, client(shop[1], BEARER) as owner:
        assert stranger.get("/form").status_code == 401
        assert "cheese" in owner.get("/form").text
        for route in ("/", "/docs", "/openapi.json"):
            reply = stranger.get(route)
            assert reply.status_code == 200
            assert not any(word in reply.text for word in ("cheese", "onerror", '"example"'))
        policy = stranger.get("/").headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy


def test_the_examples_in_openapi_succeed(groups, shop, examples):
    def answered(address):
        with client(address, BEARER) as http:
            for route, ways in http.get("/openapi.json").json()["paths"].items():
                content = ways.get("post", {}).get("requestBody", {}).get("content", {})
                if example := content.get("application/json", {}).get("example"):
                    assert "buyer-" not in json.dumps(example)
                    yield route, http.post(route, json=example).raise_for_status().json()

    assert list(dict(answered(groups))) == ["/predict"]
    assert list(dict(answered(shop[1]))) == ["/recommend", "/next-order"]
    with in_a_thread(bateia.rules(examples / "store.csv", min_count=3)) as address:
        first = dict(answered(address))["/recommend"]["recommendations"][0]
    assert "of baskets with" in first["reason"]


def test_the_form_works_in_firefox(firefox, groups):
    firefox.troubles.clear()
    firefox.goto(groups)
    answer = firefox.evaluate(
        """new Promise((done) => {
            const place = document.getElementById("group");
            new MutationObserver(() => done(place.innerText)).observe(place, { childList: true });
            document.querySelector("#row button").click();
        })"""
    )
    assert "A probabilidade deste grupo" in answer
    assert firefox.troubles == []
