import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score

from prestruct_core import UserError, finish, transmission
from prestruct_core.data.binning import bin_table
from prestruct_core.data.roles import describe_columns
from prestruct_core.information import input_sets
from prestruct_core.information import transmission as module
from prestruct_core.information.significance import chi_square_tail
from prestruct_core.information.tables import count_table

# Mean and standard deviation of each transmission to D over 1,000 draws; E mirrors D.
TABLE_1 = {
    "A": (0.3721, 0.0211),
    "B": (0.3720, 0.0206),
    "C": (0.0117, 0.0040),
    "AB": (1.4470, 0.0212),
    "AC": (0.4276, 0.0234),
    "BC": (0.4268, 0.0226),
    "ABC": (1.5399, 0.0220),
}


def binned_of(table, outputs):
    return finish(bin_table(table, describe_columns(table, outputs)))


def single(x, y, **options):
    return transmission(pd.DataFrame({"x": x, "y": y}), ["y"], **options).iloc[0]


def random_labels(sizes, rows, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {f"x{i}": pd.Categorical(rng.integers(size, size=rows)) for i, size in enumerate(sizes)}
    )


@pytest.mark.parametrize("seed", range(3))
def test_table_1_of_the_paper(seed):
    table = pd.DataFrame(np.random.default_rng(seed).uniform(0, np.pi, (1000, 3)), columns=list("ABC"))
    table = table.assign(D=np.sin(table.A + table.B), E=np.sin(table.B + table.C))
    result = transmission(table, outputs=["D", "E"], max_order=3, bins=5, binning="uniform")
    assert len(result) == 14
    for row in result.itertuples():
        mirror = str.maketrans("AC", "CA") if row.output == "E" else {}
        mean, sd = TABLE_1["".join(sorted("".join(row.inputs).translate(mirror)))]
        assert abs(row.bits - mean) < 4.5 * sd
        assert row.df == (5 ** len(row.inputs) - 1) * 4
        assert row.percent == pytest.approx(100 * row.bits / 2.21, rel=0.04)
        assert row.significance == pytest.approx(stats.chi2.cdf(2000 * np.log(2) * row.bits, row.df))


@pytest.mark.parametrize(("bits", "printed"), [(0.0082, 0.213), (0.0125, 0.636)])
def test_the_papers_significance_is_the_chi_square_cdf(bits, printed):
    assert 1 - chi_square_tail(2000 * np.log(2) * bits, 16) == pytest.approx(printed, abs=0.002)


@pytest.mark.parametrize(
    ("sizes", "rows"),
    [((2, 3, 4, 5, 2, 3, 3), 6000), ((2, 19, 3, 18, 2, 4), 3000), ((7, 9, 8, 6, 12), 60), ((2, 2, 2, 2), 5)],
)
def test_equals_scikit_learn(sizes, rows):
    table = random_labels(sizes, rows, seed=1)
    for row in transmission(table, ["x0"], max_order=4).itertuples():
        joint = sum(table[name].cat.codes.astype(int) * 20**i for i, name in enumerate(row.inputs))
        assert row.bits == pytest.approx(mutual_info_score(joint, table.x0.cat.codes) / np.log(2), abs=1e-10)


def test_weights_count_as_repeated_rows():
    table = random_labels((3, 4, 2, 3), 300, seed=2)
    weights = np.random.default_rng(2).integers(0, 6, 300)
    weighted = transmission(table.assign(n=weights), ["x0"], weights="n")
    pd.testing.assert_frame_equal(weighted, transmission(table.loc[table.index.repeat(weights)], ["x0"]))


def test_rows_without_the_output_are_left_out_for_that_output_only():
    table = pd.DataFrame({"x": list("aabbcc"), "y": ["p", "q", "p", "q", None, None], "z": list("ppqqrr")})
    assert transmission(table, ["y", "z"]).bits.tolist() == pytest.approx([0, np.log2(3)])


@pytest.mark.parametrize(
    ("x", "y", "bins", "bits"),
    [
        ([0] * 9 + [5, 6, 7], [0] * 9 + [1] * 3, 3, 0.811),
        ([2] * 4 + [9] * 4, [2] * 4 + [9] * 4, 5, 1),
        ([1, 2, 3, 4, None, None], list("aabbcc"), 2, 1.585),
        ([0] * 50_000 + [1] * 50_000, [0] * 50_000 + [1] * 50_000, 5, 1),
    ],
    ids=["ties", "two values", "gaps", "large counts"],
)
def test_known_transmissions(x, y, bins, bits):
    assert single(x, y, bins=bins).bits == pytest.approx(bits, abs=5e-4)


def test_an_outlier_does_not_swallow_a_column():
    x = np.append(np.arange(1, 201), 1e9)
    assert single(x, x > 100).bits > 0.7


@pytest.mark.parametrize(("x", "y"), [([3] * 6, [1, 2, 3] * 2), ([1, 2, 3] * 2, [3] * 6)])
def test_a_constant_transmits_exactly_nothing(x, y):
    row = single(x, y)
    assert (row.bits, row.percent, row.df, row.p_value) == (0, 0, 0, 1)


def test_storage_type_does_not_matter():
    table = pd.DataFrame(np.random.default_rng(3).integers(40, size=(200, 3)), columns=list("aby"))
    pd.testing.assert_frame_equal(transmission(table, ["y"]), transmission(table.astype(float), ["y"]))


def test_an_identifier_is_set_aside_with_its_reason():
    table = random_labels((2, 2), 100, seed=0).assign(code=[f"p{i}" for i in range(100)])
    result = transmission(table, ["x0"])
    assert result.inputs.tolist() == [("x1",)]
    assert "Identifier" in result.attrs["set_aside"]["code"]


def test_many_states_do_not_look_significant():
    row = transmission(random_labels((2, 4, 4, 4, 4, 4), 100, seed=4), ["x0"], max_order=5).iloc[-1]
    assert row.bits > 0.85
    assert row.chance_bits > 0.85
    assert row.too_sparse
    assert row.p_value > 0.5


@pytest.mark.parametrize("rows", [400, 1000, 2500])
def test_noise_is_rarely_significant_in_half_filled_tables(rows):
    """Plain chi-square calls most of these triples significant at 1,000 rows."""
    triples = transmission(random_labels([5] * 21, rows, seed=5), ["x0"]).iloc[210:]
    assert (triples.p_value < 0.05).mean() < 0.08
    assert triples.chance_bits.mean() == pytest.approx(triples.bits.mean(), rel=0.02)


def test_too_many_sets_are_refused_with_the_order_that_fits():
    with pytest.raises(UserError, match="Lower the order to 2"):
        transmission(random_labels([2] * 400, 30, seed=0), ["x0"], max_order=3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outputs": ["nope"]}, "no column"),
        ({"outputs": []}, "at least one output"),
        ({"outputs": "x0", "max_order": 0}, "1 or more"),
        ({"outputs": "x0", "inputs": ["x0"]}, "cannot be an input"),
    ],
)
def test_bad_requests_name_their_cause(options, message):
    with pytest.raises(UserError, match=message):
        transmission(random_labels((2, 2), 20, seed=0), **options)


def test_a_scan_over_budget_keeps_what_matters_and_says_what_it_covered(monkeypatch):
    monkeypatch.setattr(module, "_SCAN_WORK", 3e6)
    monkeypatch.setattr(module, "_SCAN_RESULTS", 300)
    monkeypatch.setattr(input_sets, "_BLOCK", 500)
    table = random_labels([2] * 60, 1000, seed=6)
    table["y"] = (table.x40 != table.x50) & (table.x55 == 1)
    result = finish(module.scan(binned_of(table, ["y"]), table.columns[:-1].tolist(), ["y"], 3))
    assert len(result) < 800
    assert (result.inputs.map(len) == 1).sum() == 60
    assert result.inputs[result.bits.idxmax()] == ("x40", "x50", "x55")
    assert result.attrs["coverage"].startswith("Triples were measured among")


def test_the_count_table_is_the_crosstab_beside_independence():
    table = random_labels((3, 2, 4), 40, seed=7).astype(int).astype(str)
    counts = count_table(binned_of(table, ["x0"]), ["x1", "x2"], "x0")
    crosstab = pd.crosstab([table.x1, table.x2], table.x0)
    assert counts.observed.to_dict() == crosstab.to_dict()
    np.testing.assert_allclose(counts.expected, stats.contingency.expected_freq(crosstab))
    assert counts.bits == pytest.approx(transmission(table, ["x0"]).bits.iloc[-1])


def test_a_scan_in_many_blocks_equals_one_in_a_single_block(monkeypatch):
    table = pd.DataFrame(np.random.default_rng(0).integers(3, size=(200, 15))).add_prefix("x")
    whole = transmission(table, ["x0"])
    monkeypatch.setattr(input_sets, "_BLOCK", 20)
    pd.testing.assert_frame_equal(transmission(table, ["x0"]), whole)
