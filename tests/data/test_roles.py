from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from prestruct_core.data.roles import check_classes, describe_columns, row_weights, with_role
from prestruct_core.data.values import as_numbers
from prestruct_core.errors import UserError

ROWS = 300
STEPS = np.arange(ROWS)
DRAWN = np.random.default_rng(0).permutation(10 * ROWS)[:ROWS]


def described(name, cells, outputs=()):
    return describe_columns(pd.DataFrame({name: cells}), outputs)[0]


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("instance", [f"data_{i % 230}" for i in STEPS], "Identifier"),
        ("PassengerId", STEPS, "Identifier"),
        ("customer_id", DRAWN, "Identifier"),
        ("Sample Number", STEPS % 150, "Identifier"),
        ("No.", STEPS + 1, "Identifier"),
        ("name", list("abcdefghijkl"), "Identifier"),
        ("x", [4.5] * ROWS, "Constant"),
        ("x", ["a"] * ROWS, "Constant"),
        ("x", [np.nan] * ROWS, "Empty"),
        ("x", [f"the pump was loud on day {i}" for i in STEPS], "Free text"),
    ],
)
def test_what_is_set_aside_says_why(name, cells, reason):
    column = described(name, cells)
    assert (column.role, column.reason.split(":")[0]) == ("ignored", reason)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("x", DRAWN / 7, "continuous"),
        ("x", STEPS, "continuous"),
        ("sample", STEPS, "continuous"),
        ("income", DRAWN, "continuous"),
        ("atomic number", STEPS, "continuous"),
        ("index", DRAWN, "continuous"),
        ("pipe ID", DRAWN / 7, "continuous"),
        ("acid", DRAWN, "continuous"),
        ("late", [0] * 5_000 + [1], "continuous"),
        ("flag", [1, np.nan] * 9, "continuous"),
        ("x", pd.Series(DRAWN, dtype=object), "continuous"),
        ("x", (DRAWN / 7).astype(str), "continuous"),
        ("x", pd.to_timedelta(STEPS, "h"), "continuous"),
        ("store_id", STEPS % 4, "nominal"),
        ("x", STEPS % 2 == 0, "nominal"),
        ("x", pd.Categorical(STEPS % 3, range(9)), "nominal"),
        ("x", [1, "a", None] * 9, "nominal"),
        ("x", ["neither agree nor disagree", "agree more than not"] * 9, "nominal"),
        ("x", pd.date_range("2024", periods=ROWS, tz="Europe/Oslo"), "time"),
        ("x", [date(2024, 1, 1), date(2024, 1, 2), None], "time"),
    ],
)
def test_what_can_be_learned_from_is_an_input(name, cells, kind):
    column = described(name, cells)
    assert (column.role, column.kind) == ("input", kind)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("y", STEPS % 2, "nominal"),
        ("Class", STEPS % 3, "nominal"),
        ("class", DRAWN / 7, "continuous"),
        ("quality", STEPS % 6 + 3, "continuous"),
        ("y", STEPS % 2 + 0.5, "continuous"),
    ],
)
def test_whole_number_outputs(name, cells, kind):
    assert described(name, cells, [name]).kind == kind


def test_the_kind_follows_the_role_unless_the_user_chose_it():
    table = pd.DataFrame({"y": STEPS % 2, "grade": STEPS % 5})
    y, grade = describe_columns(table)
    assert with_role(y, table, "output").kind == "nominal"
    assert with_role(with_role(y, table, "output"), table, "input") == y
    assert with_role(replace(grade, kind="nominal"), table, "output").kind == "nominal"


def test_times_are_days_whatever_stores_them():
    for cells in (
        [date(1970, 1, 3)],
        pd.to_datetime(["1970-01-03T01:00+01:00"]),
        np.array(["1970-01-03"], "M8[s]"),
    ):
        assert as_numbers(pd.Series(cells)).tolist() == [2]


def test_mistakes_are_named():
    table = pd.DataFrame({"Strength": [f"s{i}" for i in STEPS], "n": [1, -1] * 150})
    with pytest.raises(UserError, match="Did you mean “Strength”"):
        describe_columns(table, ["strenght"])
    with pytest.raises(UserError, match="row 2 holds “-1”"):
        row_weights(table, describe_columns(table, weights="n"))
    with pytest.raises(UserError, match="300 different labels"):
        check_classes(table, describe_columns(table, ["Strength"]))
    with pytest.raises(UserError, match="Two columns are named “n”"):
        describe_columns(table[["n", "n"]])
