"""The real server process, on loopback."""

import json
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bateia
from bateia.server import outline
from benchmarks.serving import served

TOKEN = "only for this test"


@pytest.fixture(scope="module")
def groups(examples, tmp_path_factory):
    found = bateia.cluster(examples / "customers.csv", k=4)
    found.save(path := tmp_path_factory.mktemp("models") / "groups.bateia")
    flags = "--limit", "request_bytes=100000", "--limit", "request_rows=500"
    with served(path, *flags) as port, client(port) as http:
        yield found, http


@pytest.fixture(scope="module", params=["rules", "recommender"])
def offers(request, examples, tmp_path_factory):
    found = getattr(bateia, request.param)(
        examples / "bakery.csv", **({"min_count": 3} if request.param == "rules" else {})
    )
    found.save(path := tmp_path_factory.mktemp("models") / "offers.bateia")
    with served(path, token=TOKEN) as port, client(port, Authorization=f"Bearer {TOKEN}") as http:
        yield found, http


def client(port, **headers):
    return httpx.Client(
        base_url=f"http://127.0.0.1:{port}", headers=headers, trust_env=False, timeout=60
    )


def test_health_model_and_documentation(groups):
    found, http = groups
    assert http.get("/health").json() == {"status": "ok"}
    assert http.head("/health").status_code == 200
    about = http.get("/model").json()
    assert (about["kind"], about["names"]) == ("segmentation", found.names)
    assert {"column": "channel", "role": "category"} in about["columns"]
    assert set(http.get("/openapi.json").json()["paths"]) == {
        "/health",
        "/model",
        "/predict",
        "/recommend",
    }


def test_predictions_are_the_librarys(groups, examples):
    found, http = groups
    rows = bateia.read(examples / "customers.csv").to_dicts()

    def labels(part):
        return http.post("/predict", json={"rows": part}).json()["labels"]

    assert labels(rows) == found.labels.tolist()
    assert labels([]) == []
    with ThreadPoolExecutor(8) as pool:
        assert [label for (label,) in pool.map(labels, zip(rows))] == found.labels.tolist()


def test_what_was_assumed_is_noted(groups):
    row = {"age": "30", "income": None, "visits": 5, "spend": 40, "channel": "phone"}
    notes = " ".join(groups[1].post("/predict", json={"rows": [row]}).json()["notes"])
    assert "phone" in notes
    assert "income (1)" in notes


ROW = '"income": 1, "visits": 1, "spend": 1, "channel": "store"'


@pytest.mark.parametrize(
    "body",
    [
        *("", "{", "[]", '{"rows": 3}', '{"rows": [3]}', '{"rows": [{}]}', '{"rows": NaN}'),
        '{"rows": [{"age": 30}]}',
        *(
            f'{{"rows": [{{"age": {age}, {ROW}}}]}}'
            for age in ("[1]", "1e999", "9" * 400, '"\\ud800"')
        ),
        "[" * 5000,
        b"\xff\xfe\xfd",
    ],
    ids=lambda body: ascii(body[:30]),
)
def test_bad_input_gets_422(groups, body):
    reply = groups[1].post("/predict", content=body, headers={"Content-Type": "application/json"})
    assert reply.status_code == 422
    assert reply.json()["detail"]


def test_too_much_gets_413(groups):
    _, http = groups
    large = json.dumps({"rows": [{"a": "x" * 200_000}]}).encode()
    for content in (large, iter([large[:90_000], large[90_000:]])):
        reply = http.post("/predict", content=content, headers={"Content-Type": "application/json"})
        assert (reply.status_code, "request_bytes" in reply.text) == (413, True)
    assert http.post("/predict", json={"rows": [{}] * 501}).status_code == 413


def test_an_offer_to_upgrade_is_declined_and_the_body_kept(groups):
    """As Java's HttpClient and `curl --http2` make it."""
    found, http = groups
    row = json.loads(f'{{"age": 30, {ROW}}}')
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}
    for _ in range(2):
        reply = http.post("/predict", json={"rows": [row]}, headers=offer)
        assert reply.json()["labels"] == found.predict([row]).tolist()


@pytest.mark.parametrize(
    ("content_type", "status", "words"),
    [
        (None, 422, "no Content-Type"),
        ("text/plain", 422, "Content-Type is text/plain"),
        ("application/x-www-form-urlencoded", 422, "Content-Type is application/x-www"),
        ("Application/JSON; charset=UTF-8", 200, "labels"),
        ("application/vnd.api+json", 200, "labels"),
    ],
)
def test_content_types(groups, content_type, status, words):
    headers = {"Content-Type": content_type} if content_type else {}
    reply = groups[1].post("/predict", content='{"rows": []}', headers=headers)
    assert (reply.status_code, words in reply.text) == (status, True)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([[30, 1]], "body.rows.0: Input should be a valid dictionary"),
        ([{"age": [30]}], "body.rows.0.age: a cell must be"),
        ([{f"column {number}": 1} for number in range(400)], "400 columns that the model"),
        ([[1] * 45_000], "body.rows.0"),
    ],
    ids=["lists", "nested", "scattered", "long list"],
)
def test_a_wrong_shape_is_named(groups, rows, words):
    reply = groups[1].post("/predict", json={"rows": rows})
    assert (reply.status_code, words in reply.text) == (422, True)


def test_the_outline_is_checked_before_the_body_is_parsed(groups):
    headers = {"Content-Type": "application/json"}
    reply = groups[1].post("/predict", content='{"rows": [' + "," * 60_000, headers=headers)
    assert (reply.status_code, "60,001 rows" in reply.text) == (413, True)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"rows": [[1, 2, 3]] * 300_000}, "300,000 rows"),
        ({"rows": [{}] * 300_000}, "300,000 rows"),
        ({"basket": ["tea"] * 300_000}, "300,000 rows or items"),
        ({"rows": [dict.fromkeys(range(100_000))]}, "100,000 columns"),
        ([[1]] * 300_000, "wrong shape"),
        ({"rows": {"age": [1] * 300_000}}, "wrong shape"),
        ({"rows": [[1] * 100] * 5_000}, "wrong shape"),
        ({"rows": [{"a": {"b": {}}, "c": dict.fromkeys("defghijk", ())}] * 9_000}, "wrong shape"),
        (dict.fromkeys(range(100_000)), "wrong shape"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_large_wrong_body_is_refused_in_little_memory(body, words):
    text = json.dumps(body).encode()
    tracemalloc.start()
    try:
        with pytest.raises(bateia.BateiaError, match=words):
            outline.require_outline(text, bateia.Limits(), "")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 8 * len(text)


def test_a_full_request_passes_with_punctuation_in_its_text_and_fields_of_its_own():
    row = {f'"[{number}],\\': '{"a": [1, 2]}\\' for number in range(20)}
    body = json.dumps({"rows": [row] * 10_000, "ids": list(range(10_000))}).encode()
    assert outline.require_outline(body, bateia.Limits(), "") is None


TEXT = st.text('a"\\[]{},:é')


@given(
    st.recursive(
        TEXT | st.integers(),
        lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner),
        max_leaves=10,
    )
)
def test_punctuation_inside_strings_is_passed_over(value):
    def marks(value):
        if isinstance(value, list):
            return "[" + ",".join(map(marks, value)) + "]"
        if isinstance(value, dict):
            return "{" + ",".join(":" + marks(inner) for inner in value.values()) + "}"
        return ""

    assert (
        outline._punctuation(json.dumps(value, ensure_ascii=False).encode())
        == marks(value).encode()
    )


def test_next_orders_need_a_model_with_customers(offers):
    reply = offers[1].post("/next-order", json={"customers": [1, "a", 2.0]})
    assert (reply.status_code, "customer=" in reply.json()["detail"]) == (422, True)
    stranger = offers[1].post("/next-order", json={}, headers={"Authorization": ""})
    assert stranger.status_code == 401


def test_the_wrong_route_names_the_right_one(groups):
    assert "Use predict" in groups[1].post("/recommend", json={"basket": []}).json()["detail"]


@pytest.mark.slow
@pytest.mark.parametrize("basket", [[], ["ham"], ["bread", "cheese", "ham", "caviar"]])
def test_offers_are_the_librarys(offers, basket):
    found, http = offers
    reply = http.post("/recommend", json={"basket": basket, "n": 3}).json()
    expected = [(offer.item, offer.score) for offer in found.recommend(basket, 3)]
    assert [(offer["item"], offer["score"]) for offer in reply["recommendations"]] == expected
    assert ("notes" in reply) == ("caviar" in basket)


@pytest.mark.parametrize("body", [{"basket": "ham"}, {"basket": [[]]}, {"basket": [], "n": -1}])
def test_a_bad_basket_gets_422(offers, body):
    assert offers[1].post("/recommend", json=body).status_code == 422


@pytest.mark.parametrize("given", ["", "Bearer wrong", TOKEN])
def test_the_token_guards_all_but_health(offers, given):
    http, headers = offers[1], {"Authorization": given}
    assert http.get("/model").status_code == http.get("/health", headers=headers).status_code == 200
    assert http.get("/model", headers=headers).status_code == 401
    assert http.post("/recommend", json={"basket": []}, headers=headers).status_code == 401


def test_a_port_in_use(groups, run, tmp_path):
    groups[0].save(tmp_path / "model.bateia")
    code, _, err = run("serve", tmp_path / "model.bateia", "--port", groups[1].base_url.port)
    assert (code, "Cannot listen" in err) == (2, True)
