"""Planted structures are found, and noise is left alone."""

import numpy as np
import pandas as pd
import pytest

from prestruct_core import Constraints, Settings, finish, new_project
from prestruct_core.discovery.automatic import search_blocks
from prestruct_core.discovery.suggestion import Suggestion
from prestruct_core.project.shapes import block_shapes
from prestruct_core.project.stability import stability
from prestruct_core.project.stages import prepare, suggest, training_data


def uniform(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.uniform(-1, 1, (rows, columns))).add_prefix("x"), rng


def prepared(table, outputs=("y",), **changes):
    return finish(prepare(new_project(table, outputs, settings=Settings(held_out=0)).edit(**changes)))


def searched(table, outputs=("y",), **changes):
    project = prepared(table, outputs, **changes)
    return finish(search_blocks(finish(training_data(project)), project.constraints, 0)).structure


@pytest.fixture(scope="module")
def sum_of_parts():
    x, rng = uniform(500, 6)
    x["copy"] = x.x2 + 0.2 * rng.normal(size=500)
    steps, seen = (
        suggest(prepared(x.assign(y=3 * x.x0 * x.x1 + np.sin(3 * x.x2) + 0.1 * rng.normal(size=500)))),
        [],
    )
    return finish(steps, seen.append), [step for step in seen if isinstance(step, Suggestion)]


def test_a_sum_becomes_one_block_for_each_part(sum_of_parts):
    project, partial = sum_of_parts
    assert project.structure.blocks == {"y": [("x0", "x1"), ("x2",)]}
    assert [len(s.path) for s in partial] == list(range(1, len(partial) + 1))
    assert not partial[0].structure.relations


def test_each_dropped_input_says_why(sum_of_parts):
    reasons = {dropped.input: dropped.reason for dropped in sum_of_parts[0].suggestion.dropped}
    assert reasons == {"copy": "nothing beyond x2"} | dict.fromkeys(("x3", "x4", "x5"), "no information")


def test_shapes_are_the_planted_functions(sum_of_parts):
    surface, curve = finish(block_shapes(sum_of_parts[0]))
    a, b = (axis.values for axis in surface.axes)
    assert np.abs(surface.effects[0] - 3 * np.outer(a, b)).mean() < 0.08
    assert np.abs(curve.effects[0] - np.sin(3 * curve.axes[0].values)).mean() < 0.08
    # The product has variance 1 and the noise 0.01: half of log2(101) bits.
    assert surface.bits == pytest.approx(3.33, abs=0.25)


def test_true_links_are_stable(sum_of_parts):
    shares = finish(stability(sum_of_parts[0], repeats=5))
    assert {link[0] for link, share in shares.items() if share > 0.5} == {"x0", "x1", "x2"}


def test_three_inputs_that_matter_only_together():
    x, rng = uniform(600, 25)
    assert searched(x.assign(y=5 * x.x3 * x.x11 * x.x20 + 0.3 * rng.normal(size=600))).blocks == {
        "y": [("x3", "x11", "x20")]
    }


def test_more_inputs_than_rows():
    x, rng = uniform(120, 300)
    y = 3 * x.x7 * x.x250 + 2 * x.x100 + 0.2 * rng.normal(size=120)
    assert searched(x.assign(y=y)).blocks == {"y": [("x7", "x250"), ("x100",)]}


def test_of_exact_copies_one_is_kept():
    x, rng = uniform(300, 3)
    assert len(searched(x.assign(twin=x.x0 * 2, y=x.x0**2 + 0.05 * rng.normal(size=300))).used_inputs) == 1


def test_outputs_with_the_same_inputs_share_a_block():
    x, rng = uniform(400, 5)
    table = x.assign(u=x.x0 * x.x1, v=np.sin(3 * (x.x0 + x.x1))) + 0.01 * rng.normal(size=(400, 7))
    (relation,) = searched(table, ("u", "v")).relations
    assert (relation.inputs, relation.outputs) == (("x0", "x1"), ("u", "v"))


def test_labels_gaps_and_a_class_as_output():
    x, rng = uniform(800, 4)
    x["colour"], x["town"] = rng.choice(["red", "green"], 800), rng.choice([f"t{i}" for i in range(40)], 800)
    flipped = (x.x0 > 0) ^ (x.colour == "red") ^ (rng.random(800) < 0.05)
    table = x.assign(y=np.where(flipped, "yes", "no"), x0=x.x0.mask(rng.random(800) < 0.1))
    assert searched(table).blocks == {"y": [("x0", "colour")]}


def test_an_output_that_does_not_decompose_gets_one_block():
    x, rng = uniform(700, 8)
    table = x.assign(y=np.sin(x.iloc[:, :6].sum(axis=1)) + 0.1 * rng.normal(size=700))
    assert finish(suggest(prepared(table))).structure.blocks == {"y": [tuple(x)[:6]]}


def test_required_and_forbidden_links():
    x, rng = uniform(300, 4)
    table = x.assign(y=x.x0 + x.x1 + 0.1 * rng.normal(size=300))
    constraints = Constraints(required=frozenset({("x3", "y")}), forbidden=frozenset({("x1", "y")}))
    project = finish(suggest(prepared(table, constraints=constraints)))
    assert project.structure.used_inputs == ("x0", "x3")


@pytest.mark.parametrize("kind", ["normal", "lognormal", "standard_cauchy"])
def test_pure_noise_has_no_structure(kind):
    draw = getattr(np.random.default_rng(0), kind)
    tables = (
        pd.DataFrame(draw(size=(150, 9))).add_prefix("x").rename(columns={"x8": "y"}) for _ in range(20)
    )
    assert sum(bool(searched(table).relations) for table in tables) <= 2


def test_a_plain_sum_is_not_merged_although_one_block_would_tie():
    x, rng = uniform(300, 4)
    suggestion = finish(
        suggest(prepared(x.assign(y=2 * x.x0 - x.x1 + 0.5 * rng.normal(size=300))))
    ).suggestion
    assert suggestion.structure.blocks == {"y": [("x0",), ("x1",)]}
    assert suggestion.finer is None


def test_many_noisy_readings_of_one_cause_are_all_kept_and_the_finer_structure_is_offered():
    rng = np.random.default_rng(0)
    cause = rng.normal(size=80)
    readings = pd.DataFrame(cause[:, None] + 2 * rng.normal(size=(80, 40))).add_prefix("x")
    suggestion = finish(suggest(prepared(readings.assign(y=cause)))).suggestion
    assert len(suggestion.structure.used_inputs) == 40 - len(suggestion.dropped) > 35
    assert len(suggestion.finer.structure.used_inputs) + len(suggestion.finer.dropped) == 40


@pytest.mark.parametrize("seed", range(3))
def test_the_error_on_rows_with_a_gap_draws_in_no_other_input(seed):
    x, rng = uniform(400, 6, seed)
    assert searched(x.assign(y=x.x0, x0=x.x0.mask(rng.random(400) < 0.05))).blocks == {"y": [("x0",)]}


def test_idle_inputs_go_even_when_all_others_share_one_block():
    rng = np.random.default_rng(0)
    cause = rng.normal(size=150)
    readings = pd.DataFrame(cause[:, None] + 2 * rng.normal(size=(150, 25))).add_prefix("x")
    idle = pd.DataFrame(rng.normal(size=(150, 20))).add_prefix("idle")
    used = set(finish(suggest(prepared(readings.join(idle).assign(y=cause)))).structure.used_inputs)
    assert len(used & set(readings)) >= 23 and len(used & set(idle)) <= 3


def test_the_parity_of_four_bits():
    x = pd.DataFrame(np.random.default_rng(0).integers(2, size=(400, 12))).add_prefix("x")
    table = x.assign(y=np.where(x.x1 ^ x.x2 ^ x.x5 ^ x.x9, "odd", "even"))
    assert searched(table).blocks == {"y": [("x1", "x2", "x5", "x9")]}
