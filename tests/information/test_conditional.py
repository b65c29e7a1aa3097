import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from prestruct_core import finish
from prestruct_core.data.binning import bin_table
from prestruct_core.data.columns import Column
from prestruct_core.information.conditional import conditional_test
from prestruct_core.information.entropy import entropy_bits
from prestruct_core.information.transmission import measure_sets


def binned_of(weights=None, **cells):
    columns = [Column(name, "nominal") for name in cells]
    if weights is not None:
        cells["n"] = weights
        columns.append(Column("n", "continuous", "weight"))
    return finish(bin_table(pd.DataFrame(cells), columns))


def test_an_input_that_matters_only_beside_another_is_found():
    a, c = np.random.default_rng(0).integers(5, size=(2, 1000))
    binned = binned_of(a=a, c=c, d=(a + c) % 5)
    assert conditional_test(binned, "c", "d", []).bits < 0.03
    test = conditional_test(binned, "c", "d", ["a"])
    assert test.bits == pytest.approx(2.31, abs=0.02)
    assert test.p_value == 1 / 200


def test_false_alarms_keep_to_their_rate_for_a_mere_proxy():
    p_values = []
    for seed in range(150):
        rng = np.random.default_rng(seed)
        a, b = rng.integers(5, size=(2, 400))
        binned = binned_of(
            a=a, b=b, c=a + rng.integers(3, size=400), d=(a + b) // 2 + rng.integers(3, size=400)
        )
        p_values.append(conditional_test(binned, "c", "d", ["a", "b"], permutations=99, seed=seed).p_value)
    assert stats.kstest(p_values, "uniform").pvalue > 0.01


@pytest.mark.parametrize("counts", [(6, 2, 2, 6), (60, 40, 45, 60), (9000, 1000, 8920, 1080)])
def test_two_by_two_agrees_with_the_exact_test(counts):
    marked, drawn, total = counts[0] + counts[1], counts[0] + counts[2], sum(counts)

    def cell_bits(n):
        return entropy_bits(np.array([n, marked - n, drawn - n, total - marked - drawn + n]))

    possible = np.arange(max(0, marked + drawn - total), min(marked, drawn) + 1)
    as_extreme = [n for n in possible if cell_bits(n) <= cell_bits(counts[0]) + 1e-12]
    exact = stats.hypergeom.pmf(as_extreme, total, marked, drawn).sum()
    binned = binned_of(x=[0, 0, 1, 1], y=[0, 1, 0, 1], weights=counts)
    assert conditional_test(binned, "x", "y", [], permutations=40_000).p_value == pytest.approx(
        exact, abs=0.006
    )


def test_the_seed_alone_decides_the_result():
    x, y, z = np.random.default_rng(1).integers(4, size=(3, 300))
    first, again, other = (
        conditional_test(binned_of(x=x, y=y, z=z), "x", "y", ["z"], seed=s) for s in (1, 1, 2)
    )
    assert first == again != other


rows = st.lists(st.tuples(*[st.integers(0, 3)] * 4, st.floats(0.1, 9)), min_size=1, max_size=60)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(rows, st.booleans())
def test_identities_of_information_theory(rows, weighted):
    a, b, c, y, weights = map(np.array, zip(*rows, strict=True))
    binned = binned_of(a=a, b=b, c=c, y=y, coarse=a // 2, weights=weights if weighted else None)
    sets = [["a"], ["coarse"], ["y"], ["a", "b"], ["b", "a"], ["a", "coarse"], ["a", "b", "c"]]
    t_a, t_coarse, t_y, t_ab, t_ba, t_redundant, t_abc = measure_sets(binned, sets, "y").bits
    assert t_y == pytest.approx(entropy_bits(np.bincount(y, binned.weights)), abs=1e-9)
    assert t_a == pytest.approx(measure_sets(binned, [["y"]], "a").bits[0], abs=1e-9)  # symmetry
    assert (t_ab, t_a) == pytest.approx((t_ba, t_redundant), abs=1e-9)
    assert (np.diff([0, t_coarse, t_a, t_ab, t_abc, t_y]) > -1e-9).all()  # data processing, and bounds
    beyond = conditional_test(binned, "c", "y", ["a", "b"], permutations=1).bits
    assert t_abc == pytest.approx(t_ab + beyond, abs=1e-9)  # the chain rule
