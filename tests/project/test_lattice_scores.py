import numpy as np
import pandas as pd
import pytest

from prestruct_core.data.examples import TWO_SINES, generate
from prestruct_core.project.lattice_scores import ScoredLattice, Scorer, scored_lattice
from prestruct_core.project.opening import new_project
from prestruct_core.project.overview import overview
from prestruct_core.project.stages import analyse
from prestruct_core.steps import finish
from prestruct_core.structure.structure import Structure

PAPER = Structure.from_blocks("ABC", {"D": ["AB"], "E": ["BC"]})


def analysed(table, outputs):
    return finish(analyse(new_project(table, outputs)))


def score(project, blocks):
    scorer, structure = Scorer(project), Structure.from_blocks(project.inputs, {"y": blocks})
    finish(scorer.score(structure))
    return scorer.known(structure)[0]


@pytest.fixture(scope="module")
def bits():
    table = pd.DataFrame(np.random.default_rng(0).integers(2, size=(1200, 16))).add_prefix("x")
    return analysed(table.assign(y=(table["x14"] ^ table["x15"]) + 2 * table["x0"]).astype(str), ["y"])


def test_scores_are_the_known_shares_of_a_two_bit_output(bits):
    assert score(bits, []) == 0
    assert score(bits, [["x0"], ["x14"], ["x15"]]) == pytest.approx(1 / 3, abs=0.02)  # R² of 1 − (1/2)/(3/4)
    assert score(bits, [["x0"], ["x14", "x15"]]) == pytest.approx(1, abs=0.02)
    assert score(bits, [bits.inputs]) == pytest.approx(1, abs=0.02)


def test_many_inputs_and_repeated_rows_explain_nothing_of_noise():
    table = (
        pd.DataFrame(np.random.default_rng(1).random((200, 31))).add_prefix("x").rename(columns={"x30": "y"})
    )
    assert score(analysed(table, ["y"]), [table.columns[:-1]]) < 0.02
    assert score(analysed(pd.concat([table] * 3, ignore_index=True), ["y"]), [["x0", "x1", "x2"]]) < 0.02


def test_the_general_lattice_scores_idle_links_level_and_real_ones_lower():
    dense = Structure.dense("ABC", "DE")
    scorer = Scorer(analysed(generate(TWO_SINES, 0), ["D", "E"]))
    steps = scored_lattice(scorer, "general", [dense, dense.without_link("C", "D"), PAPER], PAPER, 3)
    first, *_, last = (step for step in steps if isinstance(step, ScoredLattice))
    assert not first.scores
    assert len(last.scores) == 13
    assert last.path == (dense, dense.without_link("C", "D"), PAPER)
    assert last.scores[PAPER] == pytest.approx(last.scores[dense], abs=0.02)
    assert all(
        sum(shares) < sum(last.scores[PAPER]) - 0.3
        for s, shares in last.scores.items()
        if not s.links >= PAPER.links
    )


def test_inputs_that_matter_only_together_lead_the_heatmap(bits):
    found = overview(bits)
    assert set(found.inputs[:3]) == {"x0", "x14", "x15"}
    significant = found.table["significant"]
    assert significant.iloc[found.position("x15", "x14", "y")]
    assert not significant.iloc[found.position("x15", "x15", "y")]


def test_scores_are_the_known_shares_of_variance_and_a_proxy_adds_nothing():
    a, b, blur, noise = np.random.default_rng(2).normal(size=(4, 2000))
    project = analysed(pd.DataFrame({"a": a, "b": b, "proxy": a + blur, "y": a + a * b + noise}), ["y"])
    known = [([["proxy"]], 1 / 6), ([["a"], ["b"]], 1 / 3), ([["a", "b"]], 2 / 3), ([project.inputs], 2 / 3)]
    for blocks, share in known:
        assert score(project, blocks) == pytest.approx(share, abs=0.05)


def test_nearby_has_the_path_in_one_column_and_neighbours_level_with_it(bits):
    path = [Structure.from_blocks(bits.inputs, {"y": [bits.inputs[:size]]}) for size in range(9)]
    nearby = next(scored_lattice(Scorer(bits), "nearby", path, path[-1], 2)).lattice
    assert [(nearby.columns[node], nearby.levels[node]) for node in path] == [(0, i) for i in range(9)]
    neighbours = [node for node in nearby.levels if node not in path]
    assert neighbours and all(len(node.links ^ path[-1].links) == 1 for node in neighbours)
    assert [nearby.levels[node] for node in neighbours] == list(range(8, 8 - len(neighbours), -1))
