"""Both papers' results, within the ranges that an independent prototype measured over many seeds."""

import json
from contextlib import redirect_stdout
from dataclasses import replace
from io import StringIO

import numpy as np
import pytest

from prestruct_core import Structure, finish
from prestruct_core.cli import main
from prestruct_core.data.examples import NOISY_FRIEDMAN, TWO_SINES
from prestruct_core.experiments.reproduce import STRUCTURE, paper_source
from prestruct_core.experiments.setup import PAPER, Setup
from prestruct_core.experiments.statistics import final_values
from prestruct_core.experiments.studies import study
from prestruct_core.experiments.summary import summarise


@pytest.fixture(scope="module")
def reproduced():
    with redirect_stdout(StringIO()) as printed:
        assert main(["reproduce", "--seed", "3", "--json"]) == 0
    return json.loads(printed.getvalue())


def run_friedman(setup):
    source = finish(paper_source(NOISY_FRIEDMAN, 100, 300, 0))
    structure = Structure.from_blocks(source.encoding.features_of, {"y": [[f"x{i}"] for i in range(1, 6)]})
    return finish(study(setup, source, structure, 0))


def test_prestructuring_shortens_training(reproduced):
    assert 0.65 < reproduced["presentations_ratio"] < 0.92
    assert reproduced["presentations_p"] < 0.05


def test_prestructuring_ends_crosstalk_and_is_more_accurate_when_trained_to_the_end(reproduced):
    assert reproduced["crosstalk_prestructured"] == 0 < reproduced["crosstalk_dense"]
    assert reproduced["rms_lbfgs_test_prestructured"] < reproduced["rms_lbfgs_test_dense"]


def test_the_two_printed_values_of_the_arv_are_met(reproduced):
    assert reproduced["arv_plain"] == pytest.approx(0.351, abs=0.04)
    assert reproduced["arv_penalised"] == pytest.approx(0.278, abs=0.025)


def test_the_errata_are_reported_as_claims_that_fail(reproduced):
    failed = {claim["printed"]: claim["measured"] for claim in reproduced["claims"] if not claim["holds"]}
    assert (failed["12"], failed["35%"]) == ("13", "40%")
    assert "3.28, or 91% of the variance" in failed
    assert reproduced["signal_to_noise"] == pytest.approx(2.51, abs=0.02)
    assert reproduced["arv_printed_lambda"] == pytest.approx(reproduced["arv_plain"], abs=0.02)


def test_every_run_reaches_the_threshold_and_size_alone_does_not_help():
    source = finish(paper_source(TWO_SINES, 1000, 200, 0))
    summary = summarise(finish(study(replace(PAPER["time"], length=100_000), source, STRUCTURE, 0)))
    table = summary.table.set_index("network")
    assert table.weights.to_dict() == {
        "Prestructured": 24,
        "Dense": 40,
        "Small dense": 25,
        "Random masks": 24,
    }
    assert table.missed[["Prestructured", "Dense"]].sum() == table.diverged.sum() == 0
    assert (table.difference[1:] > 0).all() and (table.p_value[1:] < 0.05).all()
    assert "fewer presentations" in summary.verdict and "beats both" in summary.verdict


def test_the_penalty_stops_overtraining():
    result = run_friedman(PAPER["overtraining"])
    plain, penalised = final_values(result)
    assert plain.mean() > 0.55
    assert 0.27 < penalised.mean() < 0.34
    assert (penalised < plain).sum() >= 28
    assert result.series[1].information_bits[:, -1].mean() * np.log(2) < 0.07
    assert "overtrains from about" in summarise(result).verdict


def test_cross_validation_chooses_a_penalty_that_helps():
    result = run_friedman(Setup("overtraining", runs=5, length=1500))
    plain, penalised = final_values(result)
    assert result.series[1].penalty >= 0.1
    assert penalised.mean() < 0.8 * plain.mean()


def test_the_true_structure_helps_a_potts_network():
    result = run_friedman(Setup("four_ways", runs=5, length=1000, penalty=1.0))
    assert [series.name for series in result.series] == ["Neither", "Penalty", "Structure", "Both"]
    neither, penalty, structure, both = (values.mean() for values in final_values(result))
    assert max(penalty, structure, both) < neither
