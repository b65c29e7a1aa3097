from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from prestruct_core import UserError, search_models
from prestruct_core.structure.scores import score_models


def noise(columns, rows, states=2, seed=0):
    return pd.DataFrame(
        np.random.default_rng(seed).integers(states, size=(rows, len(columns))), columns=list(columns)
    )


def best(models):
    return models.model[models.dBIC.idxmax()]


def with_flips(values, share, seed=1):
    return values ^ (np.random.default_rng(seed).random(len(values)) < share)


@pytest.mark.parametrize("direction", ["up", "down"])
@pytest.mark.parametrize(
    ("outputs", "kind", "count"),
    [
        ("D", "all", 19),  # Dedekind's number for three, less the empty family
        ("D", "loopless", 8),
        ("D", "disjoint", 15),  # Bell's number for four
        ("D", "chain", 7),  # the bottom, three pairs and three chains of three
        ("", "all", 114),  # Krippendorff's count of specific structures of four variables
        ("", "loopless", 61),  # chordal graphs on four labelled nodes
        ("", "disjoint", 15),
        ("", "chain", 31),
    ],
)
def test_a_wide_beam_visits_the_whole_lattice_once(outputs, kind, count, direction):
    models = search_models(
        noise("ABCD", 200), list(outputs), kind, direction, width=500, levels=50, screen=False
    )
    assert len(models) == models.model.nunique() == count + ((kind, direction) == ("chain", "down"))
    assert not (kind == "loopless" and models.loops.any())


@pytest.mark.parametrize("kind", ["all", "loopless", "disjoint"])
def test_screening_finds_inputs_that_matter_only_together(kind):
    table = noise("ABCDEFGHIJKLMNOPQRST", 1600)
    table["Z"] = with_flips(table.G ^ table.P ^ table.S, 0.25)
    assert best(search_models(table, ["Z"], kind, width=1, levels=3)) == "IV:GPSZ"
    assert "GPS" not in best(search_models(table, ["Z"], kind, width=1, levels=3, screen=False))


def test_the_first_monks_problem_gives_a_with_b_and_e():
    table = pd.DataFrame(product(*map(range, (3, 3, 2, 3, 4, 2))), columns=list("abcdef"))
    models = search_models(table.assign(y=(table.a == table.b) | (table.e == 0)), ["y"])
    assert best(models) == "IV:ABY:EY"
    assert models.converged.all()


@pytest.mark.parametrize("direction", ["up", "down"])
def test_several_outputs_give_the_papers_structure(direction):
    table = pd.DataFrame(np.random.default_rng(0).uniform(0, np.pi, (1000, 3)), columns=list("ABC"))
    table = table.assign(D=np.sin(table.A + table.B), E=np.sin(table.B + table.C))
    assert best(search_models(table, ["D", "E"], "loopless", direction)) == "IV:ABD:BCE"


def test_a_neutral_search_finds_a_chain_and_a_parity():
    table = noise("ABCDEFGH", 2000)
    table["B"] = with_flips(table.A, 0.2)
    table["C"] = with_flips(table.B, 0.2, seed=2)
    table["F"] = with_flips(table.D ^ table.E, 0.1, seed=3)
    assert best(search_models(table)) == "IVI:AB:BC:DEF"


def test_rows_agree_with_scoring_and_with_their_parents():
    table = noise("ABCDE", 500, states=3)
    table["Z"] = with_flips(table.A + table.B * table.C > 2, 0.2)
    models = search_models(table, ["Z"], width=2, levels=4)
    assert models.level.tolist() == [0, 1, 1, 2, 2, 3, 3, 4, 4]
    scores = score_models(table, models.model, ["Z"])
    pd.testing.assert_frame_equal(models[scores.columns], scores)
    children = models[1:].merge(models, left_on="parent", right_on="model", suffixes=("", "_parent"))
    expected = stats.chi2.sf(children.dLR - children.dLR_parent, children.dDF - children.dDF_parent)
    np.testing.assert_allclose(children.inc_alpha, expected)
    assert models.model[models.best.str.contains("BIC")].tolist() == [best(models)]
    assert models.best.equals(search_models(table, ["Z"], width=2, levels=4, reference="top").best)


def test_the_criterion_decides_what_is_kept():
    table = noise("AB", 300, states=2).assign(Many=[f"s{i % 19}" for i in range(300)])
    table["Z"] = with_flips(table.A, 0.42)
    first = {
        c: search_models(table, "Z", width=1, levels=1, criterion=c).model[1] for c in ("bic", "information")
    }
    assert first == {"bic": "IV:AZ", "information": "IV:ManyZ"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"width": 1_000_000, "levels": 20}, "Lower the width to"),
        ({"kind": "disjoint", "direction": "down"}, "Search up"),
        ({"kind": "loopy"}, "Choose one of: all, loopless"),
        ({"width": 0}, "1 or more"),
        ({"inputs": []}, "needs an input"),
    ],
)
def test_impossible_searches_are_refused_with_what_to_change(options, message):
    with pytest.raises(UserError, match=message):
        search_models(noise([f"X{i}" for i in range(50)], 100), ["X0"], **options)
