import numpy as np
import pandas as pd
import pytest

from prestruct_core.data.repeats import row_groups
from prestruct_core.data.roles import describe_columns
from prestruct_core.data.splitting import split_rows
from prestruct_core.errors import UserError


def noise(rows=200, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 3)), columns=["a", "b", "y"])


def split(table, **settings):
    return split_rows(table, describe_columns(table, ["y"]), **settings)


def straddling(table, names, train, test):
    return set(table[names].iloc[train].itertuples(False)) & set(table[names].iloc[test].itertuples(False))


def test_the_split_is_seeded_and_uses_every_row_with_an_output():
    table = noise(204)
    table.loc[:3, "y"] = np.nan
    train, test = split(table)
    assert (len(test), sorted([*train, *test])) == (50, list(range(4, 204)))
    assert split(table)[1].tolist() == test.tolist() != split(table, seed=1)[1].tolist()


@pytest.mark.parametrize("how", ["random", "position"])
@pytest.mark.parametrize("extra", ["id", "step", None])
def test_repeated_rows_stay_together_whatever_numbers_them(how, extra):
    table = pd.concat([noise()] * 2, ignore_index=True)
    table = table.assign(**{extra: range(400)}) if extra else table
    train, test = split(table, split=how)
    assert len(test) == 100
    assert not straddling(table, ["a", "b", "y"], train, test)


@pytest.mark.parametrize("bits", [5, 12])
def test_a_copied_table_of_bits_keeps_its_copies_together(bits):
    once = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (400, bits + 1))).rename(columns=str)
    table = pd.concat([once.rename(columns={"0": "y"})] * 2, ignore_index=True)
    for side in split(table):
        assert (table.iloc[side].value_counts() % 2 == 0).all()


def test_a_truth_table_keeps_every_case_in_training():
    table = pd.DataFrame([(0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0)] * 25, columns=["a", "b", "y"])
    train, test = split(table)
    assert len(table.iloc[train].drop_duplicates()) == 4
    assert len(test) == pytest.approx(25, abs=1)


def test_held_out_rows_of_a_census_have_the_rates_of_its_training_rows():
    rng = np.random.default_rng(0)
    group = rng.choice(4, 4_000, p=[0.5, 0.3, 0.1, 0.1])
    table = pd.DataFrame({"group": group, "y": rng.random(4_000) < np.array([0.2, 0.5, 0.7, 0.9])[group]})
    train, test = (table.iloc[side].groupby("group")["y"].mean() for side in split(table))
    assert np.abs(train - test).max() < 0.12


@pytest.mark.parametrize("seed", range(5))
def test_every_class_trains_and_is_held_out_if_it_has_two_rows(seed):
    table = noise(100).assign(y=["a"] * 90 + ["b"] * 7 + ["c"] * 2 + ["d"])
    train, test = (set(table["y"].iloc[side]) for side in split(table, seed=seed))
    assert (train, test) == (set("abcd"), set("abc"))


def test_by_position_and_by_the_files_own_mark():
    assert split(noise(), split="position")[1].tolist() == list(range(150, 200))
    assert split(noise(), test_rows=7)[1].tolist() == list(range(193, 200))


def test_by_a_column():
    table = noise().assign(person=list("abcdefgh") * 25, part=["Test", "train"] * 100, one=1)
    train, test = split(table, split="column", split_column="person")
    assert len(test) == 50 and not straddling(table, ["person"], train, test)
    train, test = split(table, split="column", split_column="a")
    assert table["a"].iloc[test].min() > table["a"].iloc[train].max()
    assert split(table, split="column", split_column="part")[1].tolist() == list(range(0, 200, 2))
    with pytest.raises(UserError, match="one value only"):
        split(table, split="column", split_column="one")


def test_an_output_without_values_is_named():
    with pytest.raises(UserError, match="No row has a value for “y”"):
        split(noise().assign(y=np.nan))


def test_row_groups_agree_with_pandas():
    table = pd.DataFrame(np.random.default_rng(0).choice([0, 1, np.nan], (500, 7))).rename(columns=str)
    expected = table.groupby(list(table), dropna=False, sort=False).ngroup()
    assert row_groups(table, table).tolist() == expected.tolist()
