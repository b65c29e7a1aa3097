import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score
from sklearn.preprocessing import KBinsDiscretizer

from prestruct_core.data.binning import BINNINGS, bin_column, bin_table
from prestruct_core.data.columns import Column
from prestruct_core.data.histogram import column_histogram, edges_text, parse_edges
from prestruct_core.errors import UserError
from prestruct_core.steps import finish

X = Column("x", "continuous")
NAN = np.nan


def binned(values, bins=5, binning="auto", column=X, rows=None):
    return finish(bin_table(pd.DataFrame({"x": values}), [column], rows, bins, binning))


def codes(*arguments, **options):
    return binned(*arguments, **options).codes[0].tolist()


def bits(x, y):
    return mutual_info_score(x, y) / np.log(2)


def test_ties_do_not_swallow_a_column():
    x = np.array([0] * 9 + [5, 6, 7])
    assert binned(x, 3).labels[0][0] == "0"
    assert bits(codes(x, 3), x > 0) == pytest.approx(0.811, abs=1e-3)


def test_a_tie_in_the_middle_costs_no_bin():
    x = [*range(-20, 0), *[0] * 160, *range(1, 21)]
    assert np.bincount(codes(x)).tolist() == [10, 10, 160, 10, 10]


@pytest.mark.parametrize("binning", BINNINGS)
def test_two_values_stay_two(binning):
    assert codes([2] * 4 + [9] * 4, 5, binning) == [0] * 4 + [1] * 4


def test_an_outlier_does_not_swallow_a_column():
    x = np.append(np.arange(1, 201), 1e9)
    assert bits(codes(x), x > 100) > 0.7


@pytest.mark.parametrize("binning", BINNINGS)
def test_rounding_noise_is_no_difference(binning):
    result = binned([0.3, 0.1 + 0.2, 0.3, 0.1 + 0.2, 1, 1, 2, 2], 4, binning)
    assert result.labels[0] == ("0.3", "1", "2")
    assert result.rules[0].edges[0] < result.rules[0].edges[1]


@pytest.mark.parametrize("binning", BINNINGS)
@pytest.mark.parametrize("x", [np.arange(1, 9) * 1e-10, 1 + np.arange(1, 9) * 1e-5, 1.7e9 + np.arange(8)])
def test_scale_and_offset_change_nothing_and_labels_differ(x, binning):
    result = binned(x, 4, binning)
    assert result.codes[0].tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
    assert len(set(result.labels[0])) == 4


def test_labels_have_two_digits_of_the_narrowest_bins_width():
    cells = pd.Series([0.008231, 0.3, 0.6346, 0.7012, 1.5, 12.345678])
    rule, _ = bin_column(cells, Column("x", "continuous"), None, None, 2, "auto")
    assert rule.labels == ("0.01 to 0.63", "0.7 to 12.35")


def test_missing_is_a_state():
    result = binned([1, 2, 3, 4, NAN, NAN], 2)
    assert (result.codes[0].tolist(), result.gap_state[0]) == ([0, 0, 1, 1, 2, 2], 2)


@pytest.mark.parametrize("binning", BINNINGS)
@pytest.mark.parametrize("value", [0, 7.5, NAN])
def test_a_constant_has_one_state(value, binning):
    assert codes([value] * 6, 5, binning) == [0] * 6


@pytest.mark.parametrize("binning", BINNINGS)
@pytest.mark.parametrize("top", [3, 5, 100])
def test_storage_type_does_not_matter(top, binning):
    x = pd.Series(np.random.default_rng(0).integers(-2, top - 2, 300))
    results = [
        binned(x.astype(dtype), 5, binning) for dtype in (float, int, "int8", "Int64", "float32", object)
    ]
    assert all((r.codes == results[0].codes).all() and r.rules == results[0].rules for r in results)


@pytest.mark.parametrize("binning", ["uniform", "quantile"])
def test_agreement_with_scikit_learn(binning):
    x = np.random.default_rng(1).normal(size=1_000)
    peer = KBinsDiscretizer(5, encode="ordinal", strategy=binning, quantile_method="averaged_inverted_cdf")
    assert codes(x, 5, binning) == peer.fit_transform(x[:, None])[:, 0].tolist()


def test_kmeans_finds_the_least_squares_of_all_cuts():
    x = np.sort(np.random.default_rng(2).lognormal(size=18))

    def squares(cuts):
        return sum(part.var() * len(part) for part in np.split(x, cuts))

    found = np.flatnonzero(np.diff(codes(x, 4, "kmeans"))) + 1
    assert tuple(found) == min(itertools.combinations(range(1, 18), 3), key=squares)


@pytest.mark.parametrize("binning", BINNINGS)
def test_weights_count_as_repeated_rows(binning):
    rng = np.random.default_rng(3)
    table = pd.DataFrame({"x": rng.normal(size=40), "n": rng.integers(2, 9, 40)})
    weighted = finish(bin_table(table, [X, Column("n", "continuous", "weight")], binning=binning))
    assert weighted.rules[0].edges == pytest.approx(
        binned(table["x"].repeat(table["n"]), 5, binning).rules[0].edges
    )


def test_bins_are_learned_from_the_given_rows_and_apply_to_others():
    x = [1.0, 2, 3, 4, 1e6, -5, NAN]
    result = binned(x, 2, rows=np.arange(4))
    assert result.rules[0].edges == (2.5,)
    assert result.apply(pd.DataFrame({"x": x})).tolist() == [[0, 0, 1, 1, 1, 0, 2]]


def test_the_users_edges_replace_the_binning_and_empty_bins_vanish():
    assert codes(range(6), column=Column("x", "continuous", edges=(-9, 1, 4.2, 4.4))) == [0, 1, 1, 1, 1, 2]


def test_rare_labels_are_pooled_and_new_ones_join_them():
    cells = ["a"] * 9 + ["b"] * 5 + [f"r{i}" for i in range(30)] + [None]
    result = binned(cells, column=Column("x", "nominal"))
    assert result.labels[0] == ("a", "b", "(rare)", "(missing)")
    assert result.apply(pd.DataFrame({"x": ["b", "r3", "new", None]})).tolist() == [[1, 2, 2, 3]]


@pytest.mark.parametrize(("bins", "binning"), [(1, "auto"), (2.5, "auto"), (101, "auto"), (5, "width")])
def test_bad_settings_are_refused(bins, binning):
    with pytest.raises(UserError):
        binned([1, 2], bins, binning)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.sampled_from([0, 1, NAN]) | st.floats(-1e100, 1e100), min_size=1, max_size=40),
    st.integers(2, 8),
    st.sampled_from(BINNINGS),
)
def test_every_state_occurs_and_order_is_kept(x, bins, binning):
    x, result = np.array(x, float), binned(x, bins, binning)
    states, known = result.codes[0].astype(int), ~np.isnan(x)
    assert set(states) == set(range(result.states[0]))
    assert len(set(result.labels[0])) == result.states[0]
    assert len(set(states[known])) <= bins
    assert (np.diff(states[known][np.argsort(x[known])]) >= 0).all()
    histogram = column_histogram(pd.Series(x), X, np.arange(len(x)), None, bins, binning)
    assert histogram.state_counts.sum() == len(x)


def test_a_histogram_leaves_out_what_would_squeeze_it_and_says_so():
    x = pd.Series([*range(200), 1e9, NAN])
    histogram = column_histogram(x, X, np.arange(202), None, 5, "auto")
    assert (histogram.heights.sum(), histogram.centres.max() < 210) == (200, True)
    assert "1 missing; 1 far out" in histogram.summary


def test_edges_survive_being_shown_and_typed():
    edges = (1.000001, 1.000002)
    assert parse_edges(edges_text(edges, X), X) == edges
    assert parse_edges("1, 2.5, 10", X) == (1, 2.5, 10)
    assert parse_edges(" ", X) is None
    with pytest.raises(UserError, match="“two”"):
        parse_edges("1; two", X)
