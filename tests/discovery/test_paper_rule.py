from itertools import pairwise

import numpy as np
import pandas as pd

from prestruct_core.data.binning import bin_table
from prestruct_core.data.examples import TWO_SINES, generate
from prestruct_core.data.roles import describe_columns
from prestruct_core.discovery.paper_rule import MAX_MOVES, walk_down
from prestruct_core.discovery.suggestion import Constraints, Suggestion
from prestruct_core.steps import finish
from prestruct_core.structure.structure import Structure


def walk(table, outputs, watch=id, **options):
    binned = finish(bin_table(table, describe_columns(table, outputs)))
    inputs = [name for name in binned.names if name not in outputs]
    return finish(walk_down(binned, inputs, outputs, **options), watch)


def uniform(rows, columns):
    return pd.DataFrame(np.random.default_rng(0).random((rows, columns))).add_prefix("x")


def test_the_papers_example_loses_its_two_idle_links_one_at_a_time():
    seen = []
    suggestion = walk(generate(TWO_SINES, 0), ["D", "E"], seen.append)
    assert suggestion.structure.blocks == {"D": [("A", "B")], "E": [("B", "C")]}
    assert suggestion.path[0].structure == Structure.dense("ABC", "DE")
    assert [len(a.structure.links - b.structure.links) for a, b in pairwise(suggestion.path)] == [1, 1]
    assert any("Remove C → D" in move.evidence and "Beside A, B" in move.evidence for move in suggestion.path)
    assert {(drop.input, drop.output) for drop in suggestion.dropped} == {("C", "D"), ("A", "E")}
    assert [len(step.path) for step in seen if isinstance(step, Suggestion)] == [2, 3]


def test_the_papers_structure_is_found_on_nearly_every_draw():
    found = [walk(generate(TWO_SINES, seed), ["D", "E"], seed=seed).structure.links for seed in range(12)]
    assert found.count({("A", "D"), ("B", "D"), ("B", "E"), ("C", "E")}) >= 10


def test_inputs_that_matter_only_together_stay_among_many_idle_ones():
    table = (uniform(1500, 22) * 5).astype(int)
    table["y"] = (table["x7"] + table["x21"]) % 5
    suggestion = walk(table, ["y"])
    assert suggestion.structure.blocks == {"y": [("x7", "x21")]}
    assert any(move.evidence.startswith("Keep x7 → y") for move in suggestion.path)


def test_a_wide_table_gets_a_short_path(monkeypatch):
    monkeypatch.setattr("prestruct_core.discovery.paper_rule.MAX_PATH_LINKS", 100)
    table = uniform(400, 60)
    table["y"] = table["x3"] + table["x4"]
    suggestion = walk(table, ["y"])
    assert suggestion.structure.blocks == {"y": [("x3", "x4")]}
    assert len(suggestion.path) <= MAX_MOVES + 1
    assert len(suggestion.dropped) == 58


def test_constraints_overrule_the_evidence():
    constraints = Constraints(required=frozenset({("C", "D")}), forbidden=frozenset({("B", "E")}))
    links = walk(generate(TWO_SINES, 0), ["D", "E"], constraints=constraints).structure.links
    assert ("C", "D") in links
    assert ("B", "E") not in links
