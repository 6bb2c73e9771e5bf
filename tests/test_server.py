"""The real server process, on loopback."""

import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

import bateia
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
            for age in ('"old"', "[1]", "1e999", "9" * 400, '"\\ud800"')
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


def test_the_wrong_route_names_the_right_one(groups):
    assert "Use predict" in groups[1].post("/recommend", json={"basket": []}).json()["detail"]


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
