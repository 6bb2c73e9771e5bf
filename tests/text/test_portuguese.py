import json
import re
import string

import pytest

from bateia.text import catalog, in_language, say
from bateia.text.figures import figure, percent


def fields(lang):
    """By key, each argument shown, with its conversion and format, and whether it has a plural."""
    return {
        f"{section}.{name}": {
            (field, conversion, spec)
            for _, field, spec, conversion in string.Formatter().parse(text)
            if field and "|" not in spec
        }
        for section, texts in catalog(lang).items()
        for name, text in texts.items()
    }


def test_every_message_is_translated_and_shows_the_same_arguments():
    assert fields("pt") == fields("en")


def test_translations_are_not_copies_and_use_only_known_arguments():
    for section, texts in catalog("en").items():
        for name, english in texts.items():
            portuguese = catalog("pt")[section][name]
            assert portuguese != english or len(re.findall(r"(?<!\{)\b[a-z]{2,} ", english)) < 2
            assert set(re.findall(r"\{(\w+)", portuguese)) <= set(re.findall(r"\{(\w+)", english))


def test_brazilian_numbers():
    with in_language("pt-BR"):
        assert (figure(1234567.0), figure(0.125), percent(0.035)) == ("1.234.567", "0,125", "3,5%")
        assert say("condition.above", column="v1.5", low=2500.5) == "v1.5 > 2.500,5"
    assert figure(1234567.0) == "1,234,567"
    assert [percent(share) for share in (0.997, 0.99999, 1.0)] == ["99.7%", "99.9%", "100%"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "file", "words"),
    [
        ("inspect", "customers.csv", "400 linhas"),
        ("cluster", "customers.csv", "grupos bem definidos"),
        ("itemsets", "bakery.csv", "conjuntos de itens"),
        ("rules", "bakery.csv", "das cestas com"),
        ("recommend", "bakery.csv", "mais vendidos"),
    ],
)
def test_commands_speak_portuguese_and_json_keys_stay(run, examples, command, file, words):
    code, out, err = run(command, examples / file, "--lang", "pt")
    assert (code, words in out) == (0, True)
    assert not re.search(
        r"\b(the|and|of|with)\b|\d\.\d\d?\b", (out + err).replace(str(examples), "")
    )
    english, portuguese = (
        json.loads(run(command, examples / file, "--json", f"--lang={lang}")[1])
        for lang in ("en", "pt")
    )
    assert english.keys() == portuguese.keys()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "Não existe arquivo"),
        (["--restarts", "many"], "--restarts"),
        (["--sed", "1"], "Não existe a opção --sed"),
    ],
)
def test_errors_too(run, flags, words):
    code, _, err = run("cluster", "missing.csv", "--lang", "pt", *flags)
    assert (code, words in err) == (2, True)
    assert not re.search(r"\b(the|Invalid|Unknown)\b", err)


def test_an_unknown_language(run):
    code, _, err = run("inspect", "any.csv", "--lang", "xx")
    assert (code, "en, pt" in err) == (2, True)
