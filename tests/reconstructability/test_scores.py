import json
from itertools import combinations
from pathlib import Path
from string import ascii_uppercase

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, log_loss

from prestruct_core import UserError, finish, read_table
from prestruct_core.information.sample import choose_columns, take_sample
from prestruct_core.structure import system as system_module
from prestruct_core.structure.components import Freedom, covers, maximal, members
from prestruct_core.structure.notation import Notation
from prestruct_core.structure.rules import fit_tables
from prestruct_core.structure.scores import score_models
from prestruct_core.structure.system import System

OCCAM = Path(__file__).parent / "occam"


def related_table(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    a, b = rng.integers(3, size=rows), rng.integers(2, size=rows)
    c = (a + rng.integers(2, size=rows)) % 3
    d = (a * b + (rng.random(rows) < 0.4) * rng.integers(3, size=rows)) % 3
    e = (c + d + rng.integers(3, size=rows)) // 4
    return pd.DataFrame({"A": a, "B": b, "C": c, "D": d, "E": e})


def textbook_entropy(table, model):
    """Plain IPF on the whole table of counts."""
    data = np.zeros(table.max() + 1)
    np.add.at(data, tuple(table.to_numpy().T), 1 / len(table))
    fitted = np.full(data.shape, 1 / data.size)
    for component in model.split(":") * 300:
        others = tuple(i for i, name in enumerate(table) if name not in component)
        fitted *= data.sum(others, keepdims=True) / fitted.sum(others, keepdims=True).clip(1e-300)
    return -(fitted * np.log2(fitted.clip(1e-300))).sum()


@pytest.mark.parametrize("name", ["four_inputs", "six_inputs_sparse"])
def test_every_column_matches_occam(name):
    expected = json.loads((OCCAM / f"{name}.json").read_text())["models"]
    table, names = read_table(OCCAM / f"{name}.in"), [model["model"] for model in expected]
    bottom, top = (score_models(table, names, reference=r).to_dict("records") for r in ("bottom", "top"))
    for theirs, ours, ours_top in zip(expected, bottom, top, strict=True):
        assert [ours[key] for key in ("model", "loops", "dDF")] == [
            theirs[key] for key in ("model", "loops", "dDF")
        ]
        assert ours["converged"]
        # Where OCCAM gave up, it was still up to 0.1 short of the best fit, which the next test checks.
        tolerance = 1e-6 if theirs["converged"] else 0.1
        assert ours["dLR"] > theirs["dLR"] - 1e-6
        for key in ("H", "dLR", "Inf", "pct_dH_DV", "dAIC", "dBIC", "pct_C", "pct_cover"):
            assert ours[key] == pytest.approx(theirs[key], abs=tolerance), (ours["model"], key)
        assert ours["alpha"] == pytest.approx(theirs["alpha"], rel=1e-5, abs=1e-300)
        for key, value in theirs["reference_top"].items():
            assert ours_top[key] == pytest.approx(value, abs=tolerance)


def test_a_best_fit_with_empty_cells_is_reached():
    table = read_table(OCCAM / "six_inputs_sparse.in")
    counted = table[list("ACDZ")].astype(str).value_counts().reset_index()
    x = pd.get_dummies(pd.DataFrame({"ac": counted.A + counted.C, "cd": counted.C + counted.D}))
    fitted = LogisticRegression(C=1e12, tol=1e-12, solver="newton-cg").fit(x, counted.Z, counted["count"])
    loss = log_loss(counted.Z, fitted.predict_proba(x), sample_weight=counted["count"])
    best = 2 * len(table) * (stats.entropy(table.Z.value_counts()) - loss)
    assert score_models(table, "IV:ACZ:CDZ").dLR[0] == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize(
    ("outputs", "model"),
    [
        ("", "AB:BC:CD:E"),
        ("", "AB:BC:AC:D:E"),
        ("", "AB:BD:DE:AE:AC"),
        ("", "ABD:BC:CD:CE"),
        ("DE", "ABC:ABD:CE"),
        ("DE", "ABC:AD:BD:AE:CE"),
        ("DE", "ABC:ABD:DE"),
        ("DE", "ABC:ADE:BD:CE"),
        ("DE", "ABC:ABDE"),
    ],
)
def test_neutral_and_several_output_models_equal_textbook_ipf(outputs, model):
    table = related_table()
    scores = score_models(table, model, list(outputs)).iloc[0]
    assert scores["H"] == pytest.approx(textbook_entropy(table, model), abs=2e-5)
    sets = {s for part in model.split(":") for size in range(2, 5) for s in combinations(part, size)}
    counted = [s for s in sets if not outputs or set(s) & set(outputs)]
    assert scores["dDF"] == sum(np.prod([table[name].nunique() - 1 for name in s]) for s in counted)


def test_single_input_components_are_logistic_regression_on_test_rows_too(tmp_path):
    table = related_table(600)
    train, test = table[:400], table[400:]
    header = "".join(f"{name},3,{2 if name == 'D' else 1},{name}\n" for name in table)
    rows = [part.to_csv(header=False, index=False) for part in (train, test)]
    (path := tmp_path / "split.in").write_text(f":nominal\n{header}:data\n{rows[0]}:test\n{rows[1]}")
    read = read_table(path)
    x = pd.get_dummies(table[["A", "B"]].astype(str))
    logistic = LogisticRegression(C=1e12, tol=1e-10).fit(x[:400], train.D)
    scores = score_models(read, "IV:AD:BD").iloc[0]
    bottom_loss = log_loss(train.D, np.tile(train.D.value_counts(normalize=True).sort_index(), (400, 1)))
    assert scores["dLR"] == pytest.approx(
        800 * (bottom_loss - log_loss(train.D, logistic.predict_proba(x[:400])))
    )
    assert scores["pct_C_test"] == pytest.approx(100 * logistic.score(x[400:], test.D))
    system = System(finish(take_sample(read, choose_columns(read, None, None, None), 5, "auto")))
    tables = finish(fit_tables(system, system.notation.parse("AD:BD"), "D"))
    assert (tables.confusion == confusion_matrix(train.D, logistic.predict(x[:400]))).all(axis=None)
    assert (tables.test_confusion == confusion_matrix(test.D, logistic.predict(x[400:]))).all(axis=None)
    first = tables.conditional.loc[(str(table.A[0]), str(table.B[0]))]
    assert first["model % 0"] == pytest.approx(100 * logistic.predict_proba(x[:1])[0, 0], abs=1e-3)


def test_test_rows_in_states_never_seen_get_the_commonest_class(tmp_path):
    (path := tmp_path / "new.in").write_text(
        ":nominal\nA,3,1,a\nZ,2,2,z\n:data\nx 0 2\ny 1 5\n:test\nnew 1 3\nx 1 1"
    )
    scores = score_models(read_table(path), "AZ").iloc[0]
    assert (scores["pct_C"], scores["pct_C_test"], scores["dDF"]) == (100, 75, 2)


def test_weights_count_as_repeated_rows():
    table = related_table()
    counted = table.value_counts().reset_index()
    models = ["IV:AD:BD:CE", "top"]
    weighted = score_models(counted, models, ["D", "E"], weights="count")
    pd.testing.assert_frame_equal(weighted, score_models(table, models, ["D", "E"]))


def test_unused_inputs_cost_nothing_and_change_nothing():
    table = related_table()
    noise = pd.DataFrame(np.random.default_rng(1).integers(4, size=(400, 700))).add_prefix("N")
    narrow, wide = (score_models(t, ["IV:AD:BD", "top"], "D") for t in (table, table.join(noise)))
    keys = ["dDF", "dLR", "dBIC", "pct_C", "pct_cover"]
    assert wide.loc[0, keys].tolist() == pytest.approx(narrow.loc[0, keys].tolist())
    assert wide.too_sparse.tolist() == [False, True]
    assert wide.alpha[1] == 1


def test_a_fit_that_was_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(system_module, "_EXACT", (1e-10, 1))
    scores = score_models(read_table(OCCAM / "six_inputs_sparse.in"), ["IV:ACZ:CDZ", "IV:ACZ"])
    assert scores.converged.tolist() == [False, True]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("ZC:ZBA:IV", "IV:ABZ:CZ"),
        ("ABZ : AZ", "IV:ABZ"),
        ("ABC:Z", "IV:Z"),
        ("A, Z", "IV:AZ"),
        ("iv:abz", "IV:ABZ"),
        ("IV:ABCZ", "ABCZ"),
        ("top", "ABCZ"),
    ],
)
def test_a_model_has_one_name_however_it_is_typed(text, name):
    notation = Notation("ABC", "Z")
    assert notation.name(notation.parse(text)) == name


def test_any_column_names_get_distinct_abbreviations_that_read_back():
    names = [
        "a",
        "A",
        "A2",
        "sensor reading 1",
        "sensor reading 12",
        "IV",
        "温度",
        "湿度",
        "x:y",
        "2nd",
        "AB",
        "b",
    ]
    notation = Notation(names, ["top"])
    for variable in range(len(names)):
        model = frozenset({1 << variable | 1 << len(names)})
        assert notation.parse(notation.name(model)) == model
    assert notation.structure(notation.parse("温度, AB, top : ATop")).blocks == {
        "top": [("A",), ("温度", "AB")]
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [("IV:AQZ", "“Q” in the model"), ("IV::AZ", "Component 2"), ("IV:AB", "has no output"), ("AAZ", "twice")],
)
def test_a_bad_model_name_gets_its_cause(text, message):
    with pytest.raises(UserError, match=message):
        Notation("ABC", "Z").parse(text)


@given(st.lists(st.integers(1, 4), min_size=6, max_size=6), st.lists(st.integers(0, 63), max_size=7))
def test_freedom_counts_every_set_inside_a_component(states, masks):
    model = maximal(masks)
    inside = [members(mask) for mask in range(64) if mask == 0 or covers(model, mask)]
    assert Freedom(states).of(model) == sum(np.prod([states[v] - 1 for v in each]) for each in inside)


def test_a_component_that_tells_all_rows_apart_explains_everything():
    table = pd.DataFrame(np.random.default_rng(0).integers(3, size=(50, 27)), columns=[*ascii_uppercase, "y"])
    model = f"{ascii_uppercase[:14]}Y2:{ascii_uppercase[10:]}Y2"
    assert score_models(table, [model], ["y"]).pct_dH_DV[0] == pytest.approx(100)
