import numpy as np
import pytest

import bateia
from bateia.plots import RULE_KINDS

BASKETS = [["_tea", "$1 or $\\2"]] * 6 + [["_tea", "jam"]] * 3 + [["jam", "bread"]] * 4


@pytest.fixture(scope="module")
def rules():
    return bateia.rules(BASKETS, min_count=2, min_confidence=0.1)


@pytest.mark.parametrize("kind", RULE_KINDS)
def test_items_are_drawn_as_they_are_written(rules, kind):
    ax = rules.plot(kind)
    ax.figure.draw_without_rendering()
    texts = [*ax.texts, *ax.get_yticklabels(), *ax.get_legend().get_texts()]
    assert ax.get_title()
    for item in BASKETS[0]:
        assert any(item in text.get_text() for text in texts)


def test_each_rule_is_a_dot_an_arrow_and_a_cell(rules):
    dots = np.concatenate([one.get_offsets() for one in rules.plot().collections])
    assert sorted(map(tuple, dots)) == sorted(rules.table.select("support", "confidence").rows())
    assert len(rules.plot("graph").patches) == len(rules)
    cells = [text.get_text() for text in rules.plot("matrix").texts[:-1]]
    assert sorted(cells) == sorted(f"{one:.0%}" for one in rules.table["confidence"])


def test_no_rules_is_refused(rules):
    with pytest.raises(bateia.InputError, match="no rule to plot"):
        rules.filter(min_lift=99).plot()


@pytest.mark.parametrize("kind", RULE_KINDS)
def test_a_bin_has_decimal_commas_in_portuguese(kind):
    found = bateia.rules([["x=1.5..2.5", "tea"]] * 3 + [["jam"]], min_count=2, lang="pt")
    ax = found.plot(kind)
    texts = [*ax.texts, *ax.get_yticklabels(), *ax.get_legend().get_texts()]
    assert any("x=1,5..2,5" in text.get_text() for text in texts)
