"""Both papers, rerun from a seed: what they print beside what is measured."""

from dataclasses import dataclass, replace

import numpy as np

from prestruct_core.data.binning import bin_table
from prestruct_core.data.examples import NOISY_FRIEDMAN, TWO_SINES, Recipe, generate, truth
from prestruct_core.data.roles import describe_columns
from prestruct_core.discovery.paper_rule import walk_down
from prestruct_core.errors import UserError
from prestruct_core.experiments.contenders import prestructured_and_rivals
from prestruct_core.experiments.protocols import CHAMBLESS, REPORTED_EPOCH
from prestruct_core.experiments.repeats import Trial, collect
from prestruct_core.experiments.results import Repeats
from prestruct_core.experiments.samples import HALF_RANGE, TEST_ROWS, Fresh, fresh_rows
from prestruct_core.experiments.setup import PAPER, Setup
from prestruct_core.experiments.statistics import difference, final_values, missed
from prestruct_core.experiments.studies import study
from prestruct_core.experiments.summary import ALPHA, p_text
from prestruct_core.information.transmission import scan
from prestruct_core.network.engine import Engine
from prestruct_core.network.layout import Layout
from prestruct_core.parallel import run_jobs
from prestruct_core.steps import Progress, Steps, relay
from prestruct_core.structure.lattice import general_lattice
from prestruct_core.structure.structure import Structure

FIRST, SECOND = "Chambless, Lendaris and Zwick", "Deco and Martinetz"
STRUCTURE = Structure.from_blocks("ABC", {"D": ["AB"], "E": ["BC"]})
TABLE_1 = {
    "D": {"A": 0.4013, "B": 0.3992, "C": 0.0082, "AB": 1.4691, "AC": 0.4433, "BC": 0.4426, "ABC": 1.5483},
    "E": {"A": 0.0125, "B": 0.3921, "C": 0.3633, "AB": 0.4405, "AC": 0.4102, "BC": 1.4795, "ABC": 1.5691},
}
DRAWS, WALKS = 20, 10
FRIEDMAN_ROWS = (100, 300)
CLOSE = 0.05  # two values of the arv that are this near count as the same


@dataclass(frozen=True)
class Claim:
    paper: str
    claim: str
    printed: str
    measured: str
    holds: bool


@dataclass(frozen=True)
class Reproduction:
    seed: int
    claims: tuple[Claim, ...] = ()
    figures: tuple[tuple[str, float], ...] = ()  # the main measurements, by name
    fraction: float = 0.0

    @property
    def tally(self) -> str:
        return f"{sum(claim.holds for claim in self.claims)} of {len(self.claims)} claims hold."


Findings = tuple[list[tuple[str, str, str, object]], dict[str, float]]  # claims without their paper; figures


def reproduce(seed: int = 0) -> Steps[Reproduction]:
    """Yields the `Reproduction` so far after each group of claims."""
    if seed < 0:
        raise UserError("The seed must be 0 or more.")
    result = Reproduction(seed)
    for paper, check, message, end in (
        (FIRST, _transmissions, "Measuring transmissions", 0.1),
        (FIRST, _training_time, "Training to a threshold", 0.2),
        (FIRST, _accuracy, "Training for a fixed length", 0.6),
        (SECOND, _potts, "Training Potts networks", 1.0),
    ):
        yield (progress := Progress(message, result.fraction))
        claims, figures = yield from relay(check(seed), lambda _: progress)
        found = (Claim(paper, *texts, bool(holds)) for *texts, holds in claims)  # type: ignore[call-arg,arg-type]
        yield (
            result := Reproduction(seed, (*result.claims, *found), (*result.figures, *figures.items()), end)
        )
    return result


def paper_source(recipe: Recipe, train_rows: int, test_rows: int, seed: int) -> Steps[Fresh]:
    columns = describe_columns(generate(recipe, seed), recipe.output_names)
    return (yield from fresh_rows(recipe, columns, train_rows, test_rows, seed))


def _transmissions(seed: int) -> Steps[Findings]:
    inputs, outputs = STRUCTURE.inputs, STRUCTURE.outputs
    printed = {(tuple(names), output): bits for output, row in TABLE_1.items() for names, bits in row.items()}
    columns, draws, found = describe_columns(generate(TWO_SINES, seed), outputs), [], 0
    for draw, rng in enumerate(np.random.default_rng(seed).spawn(DRAWS)):
        binned = yield from bin_table(generate(TWO_SINES, rng), columns, binning="uniform")
        table = yield from scan(binned, inputs, outputs, len(inputs))
        bits = dict(zip(zip(table.inputs, table.output, strict=True), table.bits, strict=True))
        draws.append([bits[key] for key in printed])
        if draw < WALKS:
            found += (yield from walk_down(binned, inputs, outputs, seed=seed)).structure == STRUCTURE
    means, spreads = np.mean(draws, axis=0), np.std(draws, axis=0, ddof=1)
    near = int((np.abs(list(printed.values()) - means) < 3 * spreads).sum())
    pair = list(printed).index((("A", "B"), "D"))
    forms = len(general_lattice(inputs, outputs, lambda _: 0).levels)
    return [
        (
            "Table 1's transmissions",
            f"T(AB:D) = {TABLE_1['D']['AB']:.3f} bits, and 13 more",
            f"{means[pair]:.3f} ± {spreads[pair]:.3f}; {near} of 14 within 3 sd",
            near == len(printed),
        ),
        ("The lattice's general structures", "12", str(forms), forms == 12),
        (
            "The walk down the lattice ends at",
            "ABD:BCE",
            f"ABD:BCE in {found} of {WALKS} draws",
            found > WALKS / 2,
        ),
    ], {"general_structures": forms}


def _training_time(seed: int) -> Steps[Findings]:
    source = yield from paper_source(TWO_SINES, TWO_SINES.rows, TEST_ROWS, seed)
    result = yield from study(replace(PAPER["time"], controls=False), source, STRUCTURE, seed)
    ours, dense = final_values(result)
    p_value, misses = difference(ours, dense).p_value, sum(missed(series).sum() for series in result.series)
    kept, whole = (series.weights for series in result.series)
    return [
        ("Prestructuring prunes the weights", "40 to 24", f"{whole} to {kept}", (whole, kept) == (40, 24)),
        ("That is a reduction of", "35%", f"{1 - kept / whole:.0%}", round(1 - kept / whole, 2) == 0.35),
        (
            "It shortens training to RMS 0.05",
            "13,662 to 11,072",
            f"{dense.mean():,.0f} to {ours.mean():,.0f}" + (f"; {misses} runs missed" if misses else ""),
            ours.mean() < dense.mean() and p_value < ALPHA,
        ),
        ("That is over 99.999% significant", "p < 1e-05", f"p = {p_text(p_value)}", p_value < 1e-5),
    ], {
        "presentations_dense": dense.mean(),
        "presentations_prestructured": ours.mean(),
        "presentations_ratio": ours.mean() / dense.mean(),
        "presentations_p": p_value,
    }


def _accuracy(seed: int) -> Steps[Findings]:
    source = yield from paper_source(TWO_SINES, TWO_SINES.rows, TEST_ROWS, seed)
    setup = PAPER["error"]
    assert setup.units and setup.runs
    contenders = prestructured_and_rivals(STRUCTURE, source.encoding, setup.units, controls=False)
    trial = Trial(CHAMBLESS, contenders, source, source.train_rows, (seed, 1))
    rounds = yield from run_jobs(trial, range(setup.runs), "")
    edbd = collect(trial, setup, rounds).series
    lbfgs = yield from study(Setup("error", 10, optimiser="lbfgs", controls=False), source, STRUCTURE, seed)
    claims: list[tuple[str, str, str, object]] = []
    figures: dict[str, float] = {}
    for name, claim, printed, (ours, dense) in (
        (
            "edbd_train",
            "It lowers the final RMS (EDBD)",
            "by 0.0051, p = 0.069",
            [s.train[:, -1] for s in edbd],
        ),
        ("edbd_test", "It generalises better (EDBD)", "no figure", [s.test[:, -1] for s in edbd]),
        ("lbfgs_test", "It generalises better (L-BFGS)", "not tried", final_values(lbfgs)),
    ):
        found = difference(ours, dense)
        measured = f"RMS {dense.mean():.4f} to {ours.mean():.4f}, p = {p_text(found.p_value)}"
        claims.append((claim, printed, measured, found.mean < 0 and found.p_value < ALPHA))
        figures |= {f"rms_{name}_dense": dense.mean(), f"rms_{name}_prestructured": ours.mean()}
    slope, dense_slope = (
        float(np.mean([_crosstalk(contender.layout, each.runs[i].parameters, seed) for each in rounds]))
        for i, contender in enumerate(contenders)
    )
    measured = f"RMS slope {dense_slope:.3f} to {slope:g}"
    claims.append(("It ends crosstalk from C to D", "no figure", measured, slope < dense_slope))
    return claims, figures | {"crosstalk_dense": dense_slope, "crosstalk_prestructured": slope}


def _crosstalk(layout: Layout, parameters: np.ndarray, seed: int, step: float = 0.01) -> float:
    """The RMS of ∂D/∂C in the paper's units, of a network that works in the protocol's."""
    features, engine = np.random.default_rng(seed).uniform(-1, 1, (3, 500)), Engine(layout)
    shift = np.array([[0], [0], [step / np.pi]])
    low, high = (1 / (1 + np.exp(-engine.forward(parameters, features + s)[0])) for s in (-shift, shift))
    return float(np.sqrt(np.mean((high - low) ** 2))) / HALF_RANGE / step


def _potts(seed: int) -> Steps[Findings]:
    table = generate(replace(NOISY_FRIEDMAN, rows=100_000), seed)
    signal = float(truth(NOISY_FRIEDMAN, table).y.var()) / NOISY_FRIEDMAN.noise**2
    source = yield from paper_source(NOISY_FRIEDMAN, *FRIEDMAN_ROWS, seed)
    dense = Structure.dense(source.encoding.features_of, ["y"])
    # Our penalty stands against the mean error, and the paper's λ against the sum over its 100 rows.
    result = yield from study(PAPER["overtraining"], source, dense, seed)
    literal = Setup("overtraining", length=REPORTED_EPOCH, penalty=1 / source.train_rows)
    as_printed = final_values((yield from study(literal, source, dense, seed)))[1].mean()
    (plain, penalised), (late_plain, late_penalised) = (
        _means_at(result, REPORTED_EPOCH),
        _means_at(result, None),
    )
    later = f"from epoch {REPORTED_EPOCH} to {result.checkpoints[-1]:,}"
    return [
        (
            "The signal-to-noise ratio",
            "3.28, or 91% of the variance",
            f"{signal**0.5:.2f}, or {signal / (1 + signal):.0%}",
            abs(signal**0.5 - 3.28) < 0.1,
        ),
        ("The arv without the penalty", "0.36", f"{plain:.3f} at epoch 500", abs(plain - 0.36) < CLOSE),
        ("The arv with it (λ = 100)", "0.28", f"{penalised:.3f} at epoch 500", abs(penalised - 0.28) < CLOSE),
        (
            "The printed λ = 1 gives that arv",
            "0.28",
            f"{as_printed:.3f} at epoch 500",
            as_printed < (plain + penalised) / 2,
        ),
        (
            "Without it the network overtrains",
            "the arv rises",
            f"{late_plain - plain:+.3f} {later}",
            late_plain > plain + CLOSE,
        ),
        (
            "With it the overtraining goes",
            "the arv stays constant",
            f"{late_penalised - penalised:+.3f} {later}",
            abs(late_penalised - penalised) < CLOSE,
        ),
    ], {
        "arv_plain": plain,
        "arv_penalised": penalised,
        "arv_printed_lambda": as_printed,
        "arv_plain_late": late_plain,
        "arv_penalised_late": late_penalised,
        "signal_to_noise": signal**0.5,
    }


def _means_at(result: Repeats, epoch: int | None) -> list[float]:
    at = -1 if epoch is None else result.checkpoints.tolist().index(epoch)
    return [float(series.test[:, at].mean()) for series in result.series]
