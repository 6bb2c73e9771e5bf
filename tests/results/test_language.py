"""A call's language reaches its result, all that is made from it, and its errors."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import bateia
from bateia.cli import main
from bateia.results.speaking import Speaking
from bateia.text import in_language, language

TABLE = {"x": [1, 2, 3, 8, 9, 10, 20, 21], "y": [1, 2, 1, 8, 9, 8, 1, None]}
BASKETS = [["tea", "milk"], ["tea", "milk"], ["tea"]]


def groups(**options):
    return bateia.cluster(TABLE, k=2, method="ward", **options)


def rules(**options):
    return bateia.rules(BASKETS, min_count=2, **options)


WORDS = {
    "repr": lambda **lang: repr(groups(**lang)),
    "notes": lambda **lang: groups(**lang).notes,
    "table": lambda **lang: groups(**lang).preparation.rows(),
    "cut": lambda **lang: groups(**lang).cut(3).names,
    "rename": lambda **lang: repr(groups(**lang).rename({0: "A"})),
    "tree": lambda **lang: repr(groups(**lang).tree()),
    "compare": lambda **lang: repr(groups(**lang).compare(TABLE)),
    "pickle": lambda **lang: repr(pickle.loads(pickle.dumps(rules(**lang)))),
    "explain": lambda **lang: repr(bateia.explain(TABLE, [0] * 4 + [1] * 4, **lang)),
    "filter": lambda **lang: str(rules(**lang).filter(item="tea")),
    "trace": lambda **lang: repr(rules(**lang).trace()),
    "itemsets": lambda **lang: repr(bateia.itemsets(BASKETS, min_count=2, **lang)),
    "recommender": lambda **lang: repr(bateia.recommender(BASKETS, **lang)),
    "sales": lambda **lang: bateia.sales({"order": [1, 1, 2], "item": [*"aba"]}, **lang).notes,
}


@pytest.mark.parametrize("words", WORDS.values(), ids=WORDS)
def test_a_result_and_what_is_made_from_it_speak_its_language(words):
    with in_language("pt"):
        portuguese = words()
    assert words(lang="pt") == portuguese != words()


@pytest.mark.parametrize(
    "fail",
    [
        lambda **lang: bateia.read("missing.csv", **lang),
        lambda **lang: bateia.load("missing.bateia", **lang),
        lambda **lang: groups(**lang).why(99),
    ],
)
def test_an_error_keeps_its_language_after_the_call(fail):
    with pytest.raises(bateia.InputError) as english:
        fail()
    with pytest.raises(bateia.InputError) as portuguese:
        fail(lang="pt")
    with in_language("pt"):
        expected = str(english.value)
    assert str(portuguese.value) == expected != str(english.value)
    assert str(pickle.loads(pickle.dumps(portuguese.value))) == expected


def test_a_report_follows_its_result_unless_told_otherwise(tmp_path):
    found, page = rules(lang="pt"), tmp_path / "page.html"
    found.report(page)
    assert 'lang="pt-BR"' in page.read_text(encoding="utf-8")
    found.report(page, lang="en")
    assert 'lang="en"' in page.read_text(encoding="utf-8")


def test_a_model_speaks_the_language_that_it_is_loaded_in(tmp_path):
    rules(lang="pt").save(path := tmp_path / "rules.bateia")
    assert repr(bateia.load(path)) == repr(rules())
    assert repr(bateia.load(path, lang="pt")) == repr(rules(lang="pt"))


def test_the_environment_gives_the_default(monkeypatch, capsys):
    english, portuguese = rules(), repr(rules(lang="pt"))
    before = repr(english)
    monkeypatch.setenv("BATEIA_LANG", "pt_BR.UTF-8")
    assert repr(rules()) == portuguese
    assert repr(english) == repr(rules(lang="en")) == before
    main(["inspect", "missing.csv"])
    assert capsys.readouterr().err.lower().startswith("erro:")
    main(["inspect", "missing.csv", "--lang", "en"])
    assert capsys.readouterr().err.lower().startswith("error:")
    monkeypatch.setenv("BATEIA_LANG", "fr")
    with pytest.raises(bateia.InputError, match="BATEIA_LANG"):
        rules()


def test_threads_do_not_share_a_language():
    results = [rules(lang="pt"), rules()] * 100
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(str, results)) == [str(one) for one in results[:2]] * 100


def test_a_method_from_a_plain_mixin_is_covered():
    class Drawing:
        def plot(self):
            return language()

    class Drawn(Speaking, Drawing):
        pass

    with in_language("pt"):
        result = Drawn()
    assert result.plot() == "pt"
