import json

import pytest
from hypothesis import given

import bateia
from tests.association.baskets import STORE, measures_of, sides_of, spelled, tiny
from tests.association.rules.test_rules import thresholds
from tests.association.test_known_answers import LESSON

ROOMY = bateia.Limits(trace_steps=5000)


def reasons(baskets, **asked):
    steps = bateia.rules(baskets, **asked).trace().to_dict()["steps"]
    return {">".join(map("".join, sides_of(step))).rstrip(">"): step["why"] for step in steps}


def test_the_stores_trace():
    trace = bateia.rules(STORE, **LESSON).trace()
    assert trace.table.drop("why").rows() == [
        (1, ["Smartphone"], [], 4, 7, True),
        (1, ["TV"], [], 3, 7, True),
        (1, ["Tablet"], [], 5, 7, True),
        (1, ["Smartphone"], ["TV"], 0, 4, False),
        (1, ["Smartphone"], ["Tablet"], 2, 4, True),
        (1, ["TV"], ["Smartphone"], 0, 3, False),
        (1, ["TV"], ["Tablet"], 3, 3, True),
        (1, ["Tablet"], ["Smartphone"], 2, 5, True),
        (1, ["Tablet"], ["TV"], 3, 5, True),
        (2, ["Smartphone", "TV"], [], 0, 7, False),
        (2, ["Smartphone", "Tablet"], [], 2, 7, True),
        (2, ["TV", "Tablet"], [], 3, 7, True),
        (2, ["Smartphone", "Tablet"], ["TV"], 0, 2, False),
        (2, ["TV", "Tablet"], ["Smartphone"], 0, 3, False),
    ]
    lines = [" ".join(line.split()) for line in str(trace).splitlines()]
    assert "TV -> Smartphone 0/3 dropped: confidence is under 2/7" in lines
    assert "Smartphone + TV 0/7 dropped: support is under 1/7" in lines
    assert lines[-1] == "4 rules remain."


@given(tiny, thresholds)
def test_a_trace_reaches_every_rule_and_has_a_reason_for_the_rest(baskets, wanted):
    found = bateia.rules(baskets, limits=ROOMY, **wanted)
    steps = [step for step in found.trace().to_dict()["steps"] if step["consequent"]]
    assert {sides_of(step): step["count"] / step["out_of"] for step in steps if step["kept"]} == {
        sides: rule["confidence"] for sides, rule in measures_of(found).items()
    }
    assert all("under" in step["why"] for step in steps if not step["kept"])


@pytest.mark.parametrize(
    ("asked", "step", "reason"),
    [
        ({}, "abc", "a subset was dropped"),
        ({}, "b>c", "support is under 2/6"),
        ({"min_lift": 1.1}, "a>b", "lift is 0.8, under 1.1"),
        ({"consequent": "c"}, "a>b", "sides"),
        ({"top": 1}, "a>b", "top"),
        ({"significant": True}, "a>b", "fails the test"),
    ],
)
def test_each_reason(asked, step, reason):
    assert reason in reasons(spelled("ab ab ac ac a b"), min_count=2, **asked)[step]


@pytest.mark.parametrize("baskets", [[[n] for n in range(600)], [[n] for n in range(30)]])
def test_a_trace_too_long_to_read_is_refused(baskets):
    with pytest.raises(bateia.LimitError, match="small examples"):
        bateia.rules(baskets, min_count=1).trace()


def test_the_command(run, examples, write):
    words = "rules", examples / "store.csv", "--min-count", 2, "--trace"
    trace = bateia.rules(STORE, min_count=2).trace()
    assert run(*words)[1].startswith(f"{trace}\n")
    assert json.loads(run(*words, "--json")[1])["trace"] == trace.to_dict()
    assert run(*words, "--limit", "trace_steps=5")[:2] == (2, "")
    _, out, _ = run(
        "rules", write("a\x1b[2J,b\nb\n"), "--min-count", 1, "--trace", "--layout", "rows"
    )
    assert out.replace("\n", "").isprintable()
