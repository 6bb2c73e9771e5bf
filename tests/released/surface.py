"""List the public surface, one fact a line: names, arguments, flags, JSON keys and routes.

At a release, record it: `python -m tests.released.surface > tests/released/VERSION.txt`.
"""

import contextlib
import dataclasses
import importlib
import inspect
import io
import json
import re
import tempfile
import typing
from pathlib import Path

import bateia
from bateia.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"
CUSTOMERS, BAKERY, STORE = (EXAMPLES / f"{name}.csv" for name in ("customers", "bakery", "store"))
MODULES = (
    "bateia",
    "bateia.metrics",
    "bateia.estimators",
    "bateia.compat",
    "bateia.compat.frequent_patterns",
)
COMMANDS = "inspect", "cluster", "itemsets", "rules", "recommend", "predict", "serve"
ROW = {"age": 30, "income": 2800, "visits": 9, "spend": 35, "channel": "online"}
# Users receive these, and never build them.
RESULTS = "Itemsets", "Recommender", "Rules", "Segmentation"
_PROTOCOLS = "__len__", "_repr_html_"


def arguments(name, function):
    """Each argument with its default, and its position if it may be given by position."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for position, parameter in enumerate(parameters):
        if parameter.kind is parameter.VAR_KEYWORD:
            for options in typing.get_args(parameter.annotation):
                yield from (f"{name}({key}=)" for key in typing.get_type_hints(options))
            continue
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{name}({parameter.name} at {position})"
        if parameter.default is not parameter.empty:
            yield f"{name}({parameter.name}={parameter.default!r})"


def members(name, kind):
    """What Bateia defines on a class. What scikit-learn or Python adds is theirs to keep."""
    for base in kind.__mro__:
        if not base.__module__.startswith("bateia"):
            continue
        fields = (
            [f.name for f in dataclasses.fields(base)] if dataclasses.is_dataclass(base) else []
        )
        for member in [*vars(base), *fields]:
            if not member.startswith("_") or member in _PROTOCOLS:
                yield f"{name}.{member}"
                if inspect.isfunction(method := getattr(kind, member, None)):
                    yield from arguments(f"{name}.{member}", method)


def names():
    for module in MODULES:
        for public in importlib.import_module(module).__all__:
            name, value = f"{module}.{public}", getattr(importlib.import_module(module), public)
            yield name
            if inspect.isclass(value):
                yield from members(name, value)
            is_error = inspect.isclass(value) and issubclass(value, Exception)
            if is_error:
                yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:-2])
            elif public not in RESULTS:
                yield from arguments(name, value)


def results():
    """The members and tables of what the functions return."""
    from sklearn.cluster import KMeans

    groups, rules = bateia.cluster(CUSTOMERS, k=3, method="kmeans"), bateia.rules(BAKERY)
    trace = bateia.rules(STORE, min_count=2).trace()
    returned = {
        "explain()": bateia.explain(CUSTOMERS, KMeans(3, n_init=1), columns="age,spend"),
        "tree()": groups.tree(),
        "why()": groups.why(0),
        "trace()": trace,
    }
    for name, value in returned.items():
        yield from members(name, type(value))
    tables = {
        "centers": groups.centers,
        "candidates": groups.candidates,
        "preparation": groups.preparation,
        "importance()": groups.importance(),
        "profiles()": groups.profiles(),
        "stability()": groups.stability(),
        "tree().rules": groups.tree().rules,
        "itemsets().table": bateia.itemsets(STORE, min_count=2).table,
        "rules().table": rules.table,
        "rules().measures()": rules.measures(),
        "trace().table": trace.table,
    }
    for name, table in tables.items():
        yield from (f"{name}[{column!r}]" for column in table.columns)


def printed(*words):
    with (
        contextlib.redirect_stdout(io.StringIO()) as out,
        contextlib.redirect_stderr(io.StringIO()),
    ):
        assert main([str(word) for word in words]) == 0, words
    return out.getvalue()


def flags():
    for command in COMMANDS:
        # The help lists each flag at the start of a line, with its other spellings beside it.
        for listed in re.findall(r"^\W {1,5}(-\S+(?: -\S+)*)", printed(command, "--help"), re.M):
            yield from (f"{command} {flag.rstrip(',')}" for flag in listed.split())


def keys(value, path):
    if isinstance(value, list):
        for part in value:
            yield from keys(part, f"{path}[]")
    elif isinstance(value, dict):
        for key, part in value.items():
            yield f"{path}.{key}"
            yield from keys(part, f"{path}.{key}")


def outputs():
    """The keys of each command's JSON, and the routes and replies of the models that they save."""
    with tempfile.TemporaryDirectory() as folder:
        groups, offers, rules = (Path(folder, name) for name in ("groups", "offers", "rules"))
        runs = {
            "inspect table": ["inspect", CUSTOMERS],
            "inspect baskets": ["inspect", BAKERY],
            "cluster": ["cluster", CUSTOMERS, "--why", 0, "--save", groups],
            "cluster medoids": ["cluster", CUSTOMERS, "--k", 3, "--method", "kmedoids"],
            "predict": ["predict", groups, CUSTOMERS],
            "itemsets": ["itemsets", BAKERY],
            "rules": ["rules", BAKERY, "--save", rules],
            "rules trace": ["rules", STORE, "--min-count", 2, "--trace"],
            "recommend": ["recommend", BAKERY, "ham", "--save", offers],
        }
        for name, words in runs.items():
            yield from keys(json.loads(printed(*words, "--json")), f"json {name} ")
        yield from replies("groups", groups, "/predict", {"rows": [ROW, ROW | {"age": None}]})
        for name, model in (("rules", rules), ("recommender", offers)):
            yield from replies(name, model, "/recommend", {"basket": ["bread", "?"], "n": 2})


def replies(name, model, route, body):
    import httpx

    from benchmarks.serving import served

    with (
        served(model) as port,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http,
    ):
        for path, methods in http.get("/openapi.json").json()["paths"].items():
            yield from (f"route {method.upper()} {path}" for method in methods)
        yield f"route GET /docs {http.get('/docs').status_code}"
        for path in ("/health", "/model"):
            yield from keys(http.get(path).json(), f"reply {name} {path} ")
        yield from keys(http.post(route, json=body).json(), f"reply {name} {route} ")


def surface():
    return {fact for part in (names, results, flags, outputs) for fact in part()}


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
