import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import bateia
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.tables.options import Reading
from bateia.tables.surveys.questions import SurveyOptions
from bateia.tables.surveys.scales import known_scales
from bateia.tables.surveys.wording import is_no_answer, known_words, spellings_in
from bateia.workflows.steps.preparing import ColumnOptions, prepare

SIX_POINTS = [
    "Very Inaccurate|Moderately Inaccurate|Slightly Inaccurate|Slightly Accurate"
    "|Moderately Accurate|Very Accurate",
    "Strongly disagree|Disagree|Slightly disagree|Slightly agree|Agree|Strongly agree",
    "Discordo totalmente|Discordo|Discordo parcialmente|Concordo parcialmente|Concordo"
    "|Concordo totalmente",
    "Discordo totalmente|Discordo muito|Discordo pouco|Concordo pouco|Concordo muito"
    "|Concordo totalmente",
]
ORDERS = [
    *SIX_POINTS,
    "Strongly disagree|Disagree|Agree|Strongly agree",
    "Strongly disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree|Strongly agree",
    "NUNCA|raramente|As  vezes|Frequentemente |Sempre",
    "Never|Rarely|Monthly|Weekly|Daily",
    "Muito insatisfeito(a)|Insatisfeito(a)|Neutro|Satisfeito(a)|Muito satisfeito(a)",
    "Péssimo|Ruim|Regular|Bom|Ótimo",
    "Poor|Fair|Good|Very good|Excellent",
    "Nada|Pouco|Mais ou menos|Bastante|Extremamente",
    "Low|Medium|High",
    "Under 20|From 20 to 29|30-59|60 or over",
    "<18|18–24|25 - 34 years|35+",
    "Até R$ 2.000|De R$ 2.001 a R$ 5.000|De R$ 5.000,01 a R$ 10.000|Acima de R$ 10.000",
    "Sem renda|Até R$ 900|De R$ 900 a R$ 2 mil|De 2 a 5 mil|Mais de 5 mil",
    "Até 1 salário mínimo (R$ 1.412)|Mais de 1 até 3 salários mínimos|Mais de 3 salários mínimos",
    "Zero|Less than RM20|Around RM20 - RM40|More than RM40",
    "Below 30 minutes|Between 30 minutes to 1 hour|1 to 2 hours|More than 3 hours",
    "Never|3-4 times a month|1-2 times a week|5 or more times a week",
    "0|1|2|3 ou mais",
    "1 - Odeio|2 - Não gosto|3 - Neutro|4 - Gosto|5 - Adoro",
    "1 (worst)|2|3|4|5 (best)",
]


def prepared(data, categories=None, **survey):
    options = ColumnOptions(categories=categories, survey=SurveyOptions(**survey))
    return prepare(data, Reading(), options, Limits(), Workers.inline())


def roles(data, **options):
    return [step.role for step in prepared(data, **options).preparation.steps]


@pytest.mark.parametrize("order", ORDERS)
def test_an_order_gives_the_matrix_of_its_steps(order):
    words = order.split("|")
    steps = np.random.default_rng(0).integers(len(words), size=80)
    found = prepared({"q": [words[step] for step in steps]})
    assert found.values["q"].to_list() == (steps + 1).tolist()
    assert np.array_equal(found.rows, prepared({"q": steps + 1}).rows)


@pytest.mark.parametrize(
    "cells",
    [
        "1 - Norte|2 - Sul|3 - Leste",
        "Yes|No|Não sei",
        "Low|High",
        "10-30|20-40|30-50",
        "2-1|3-0|1-1",
        "A1-A3|B4-B6|C7-C9",
        "Store 1|Store 2|Store 3",
        "Month-to-month|One year|Two year",
    ],
)
def test_what_has_no_order(cells):
    assert roles({"q": cells.split("|") * 5}) == ["category"]


def test_a_step_that_nobody_chose_keeps_its_place():
    five = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    some = [five[at] for at in (0, 1, 3, 4, 4)]
    assert prepared({"a": five, "b": some}).values["b"].to_list() == [1, 2, 4, 5, 5]
    assert prepared({"a": five[1:]}).values["a"].to_list() == [2, 3, 4, 5]


def test_the_data_file_gives_each_wording_one_step():
    for scale in known_scales():
        lines = known_words()["scales"][scale.name]["steps"]
        assert len(scale.ranks) == sum(len(set(spellings_in(line))) for line in lines), scale.name
        assert not any(map(is_no_answer, scale.ranks))


def test_no_answer_is_missing():
    found = prepared({"q": ["Nunca", "Não sei", "Sempre", "PREFIRO NAO RESPONDER", "Às vezes"]})
    assert found.values["q"].to_list() == [1, None, 5, None, 3]
    assert "Counted as missing, in q: Não sei, PREFIRO NAO RESPONDER." in map(str, found.notes)


def test_a_rare_last_band_is_no_slip_among_numbers():
    found = prepared({"children": ["0", "1", "2"] * 20 + ["3 or more"]})
    assert found.values["children"][-1] == 4


def test_a_column_that_nearly_has_a_scale_is_named():
    found = prepared({"q": ["Poor", "Good", "Excellent", "Divine"] * 3})
    assert "because of Divine. To give its order, use --ordered" in str(found.notes[0])


def test_a_frames_own_order():
    sizes, cells = ["S", "M", "L", "XL"], ["XL", "S", None, "M"]
    for frame in (
        pd.DataFrame({"size": pd.Categorical(cells, sizes, ordered=True)}),
        pl.DataFrame({"size": pl.Series(cells, dtype=pl.Enum(sizes))}),
    ):
        assert prepared(frame).values["size"].to_list() == [4, 1, None, 2]
    assert roles(pd.DataFrame({"size": pd.Categorical(cells * 3, sizes)})) == ["category"]
    cut = pd.DataFrame({"age": pd.cut([50, 5, 15], [0, 9, 20, 100])})
    assert prepared(cut).values["age"].to_list() == [3, 1, 2]


def test_a_given_order():
    data = {"grade": ["A+", "a-", "A", "N/A", "B"]}
    found = prepared(data, ordered={"Grade": ["B", "A-", "A", "A+"]})
    assert found.values["grade"].to_list() == [4, 2, 3, None, 1]
    with pytest.raises(bateia.InputError, match=r"not in the order given: .B. .*row 5"):
        prepared(data, ordered={"grade": ["A-", "A", "A+"]})
    for wrong in (["grade"], {"grade": "BA"}, {"grade": ["A"]}, {"grade": ["A", "a"]}):
        with pytest.raises(bateia.InputError, match="order"):
            prepared(data, ordered=wrong)


def test_categories_overrides():
    assert roles({"q": ["Low", "Medium", "High"] * 3}, categories="q") == ["category"]


@pytest.fixture(scope="module")
def habits():
    answers = ["Nunca"] * 4 + ["Raramente", "Frequentemente", "Sempre"] * 2
    return dict.fromkeys("abc", answers)


@pytest.fixture(scope="module")
def found(habits):
    return bateia.cluster(habits, k=2, method="kmeans")


def test_results_speak_in_the_answers(found):
    assert found.labels.tolist() == [0, 0, 0, 0, 0, 1, 1, 0, 1, 1]
    assert found.names[0].startswith("a = Nunca")
    assert "a ≥ Frequentemente" in found.names[1]
    assert found.centers["a"].to_list() == ["Nunca", "Frequentemente"]
    assert found.profiles().filter(feature="a")["answer"].to_list() == ["Nunca", "Frequentemente"]
    rules = found.to_dict()["tree"]["rules"]
    assert [rule["rule"][2:] for rule in rules] == ["≤ Raramente", "≥ Frequentemente"]
    row = dict.fromkeys("abc", "Raramente")
    change = found.why(row).counterfactual
    assert set(change.values()) == {"Frequentemente"}
    assert found.predict(row | change).tolist() == [1]


def test_a_name_holds_for_half_of_its_group():
    found = bateia.cluster({"q": ["Never", "Rarely", "Often", "Always"] * 3}, k=4, method="kmeans")
    names = [found.names[group] for group in found.labels[:4]]
    assert names == ["q = Never", "q ≤ Rarely", "q ≥ Often", "q = Always"]


def test_medoids_are_answers(habits):
    medoids = bateia.cluster(habits, k=2, method="kmedoids").to_dict()["medoid_rows"]
    assert {row["a"] for row in medoids} == {"Nunca", "Frequentemente"}


def test_new_answers(found, habits, tmp_path):
    found.save(tmp_path / "model.bateia")
    loaded = bateia.load(tmp_path / "model.bateia")
    records = pl.DataFrame(habits).to_dicts()
    assert loaded.predict(records).tolist() == loaded.predict(habits).tolist() == [*found.labels]
    assert loaded.predict(dict.fromkeys("abc", "quase sempre")).tolist() == [1]
    loaded.predict({"a": "Jamé", "b": "Não sei", "c": "Nunca"})
    assert any("outside the fitted order, counted as missing: Jamé" in n for n in loaded.notes)


def test_the_flag(run, write):
    path = write("size,x\n" + '"S, slim",1\nM,2\nL,9\n' * 3)
    flags = "--ordered", "size=S, slim|M|L"
    code, out, _ = run("inspect", path, "--json", *flags)
    assert code == 0
    assert json.loads(out)["columns"][0]["commonest"] == ["S, slim", "M", "L"]
    assert json.loads(out)["next"].endswith("--ordered 'size=S, slim|M|L'")
    code, _, errors = run("cluster", path, "--ordered", "size=M,L")
    assert code == 2
    assert "S, slim" in errors
    assert "line 2" in errors


@pytest.mark.parametrize("scale", SIX_POINTS)
def test_bfi_in_words_is_bfi_in_numbers(data, scale):
    numbers = pl.read_csv(data("tables/bfi.csv"))
    words = dict(enumerate(scale.split("|"), 1))
    spelt = numbers.with_columns(pl.col(r"^[ACENO]\d$").replace_strict(words))
    assert np.array_equal(prepared(spelt).rows, prepared(numbers).rows)
    if scale == SIX_POINTS[0]:
        labels = [bateia.cluster(one, k=3, method="kmeans").labels for one in (spelt, numbers)]
        assert adjusted_rand_score(*labels) == 1
