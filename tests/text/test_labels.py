from hypothesis import given
from hypothesis import strategies as st

from bateia.text.labels import ShortLabels, short_labels

ask = "On a scale from 1 to 10, how would you rate the {} of our service?".format


def test_questions_keep_what_they_ask_about():
    labels = [ask("price"), ask("speed"), ask("overall quality"), "Why " * 20]
    assert list(short_labels(labels).values())[:3] == ["…price…", "…speed…", "…overall quality…"]


def test_two_sets_of_questions_on_the_same_things_keep_both_differences():
    asked = "How {} to you, when you think of your last visit, was the {} of the food?".format
    pairs = [(how, what) for how in ("pleasing", "important") for what in ("price", "taste")]
    forms = short_labels(asked(*pair) for pair in pairs)
    assert all(word in forms[asked(*pair)] for pair in pairs for word in pair)


def test_products_keep_their_opening_and_their_size():
    bag = "Organic fair trade Colombian coffee beans {} medium roast in a resealable bag".format
    sizes = ["250g", "500g", "2.5 kg", "2.7 kg"]
    for size, form in zip(sizes, short_labels(map(bag, sizes), 40).values(), strict=True):
        assert form.startswith("Organic fair")
        assert size in form


def test_sentences_get_the_short_forms_and_the_key_lists_those_shown():
    short = ShortLabels([ask("price"), ask("speed"), "age"])
    sentence = short(f"high {ask('price')}, low age")
    assert sentence == "high …price…, low age"
    assert short.in_full(sentence) == {"…price…": ask("price")}


words = st.sampled_from(["a", "b ", " ", "_", "?", "…", " (1)", "word ", "x" * 25])


@given(st.lists(st.lists(words, max_size=14).map("".join), max_size=12), st.integers(8, 48))
def test_forms_are_distinct_and_fit_and_short_labels_stay(labels, letters):
    forms = short_labels(labels, letters)
    assert len(set(forms.values())) == len(set(labels))
    assert all(len(form) <= letters for form in forms.values())
    assert all(forms[label] == label for label in labels if len(label) <= letters)


def test_numbered_questions_keep_what_they_ask_about():
    things = ["price range", "ambiance", "service"]
    asked = "{}. How would you rate the {} at our shop, compared with others?".format
    forms = short_labels(asked(number, thing) for number, thing in enumerate(things))
    assert all(thing in form for thing, form in zip(things, forms.values(), strict=True))
