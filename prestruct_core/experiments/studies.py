"""The experiments of repeated runs: which networks meet, and by which protocol."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from prestruct_core.errors import UserError
from prestruct_core.experiments.contenders import Contender, layout_of, prestructured_and_rivals
from prestruct_core.experiments.protocols import CHAMBLESS, DECO, RULES
from prestruct_core.experiments.repeats import Round, Trial, collect, repeat
from prestruct_core.experiments.results import Repeats
from prestruct_core.experiments.samples import Fixed, Fresh
from prestruct_core.experiments.setup import NEED_STRUCTURE, PAPER, Setup
from prestruct_core.experiments.statistics import final_values
from prestruct_core.network.layout import Layout
from prestruct_core.network.trials import PENALTIES
from prestruct_core.parallel import run_jobs
from prestruct_core.steps import Steps
from prestruct_core.structure.structure import Structure

SMALL = 300  # training rows, up to which Potts networks get the full runs and epochs
MANY_ROWS_RUNS, MANY_ROWS_EPOCHS = 10, 1000
FEWEST_ROWS = 10


def study(setup: Setup, source: Fresh | Fixed, structure: Structure, seed: int) -> Steps[Repeats]:
    """Yields the `Repeats` so far after each run."""
    check_rows(source.train_rows)
    if not structure.relations and setup.kind in NEED_STRUCTURE:
        raise UserError("The chosen structure has no links to train. Add some on the Structure page.")
    paper = PAPER[setup.kind]
    if setup.potts and source.train_rows > SMALL:
        paper = replace(paper, runs=MANY_ROWS_RUNS, length=MANY_ROWS_EPOCHS)
    setup = replace(setup, **{n: getattr(setup, n) or getattr(paper, n) for n in ("runs", "length", "units")})
    return (yield from (_potts if setup.potts else _prestructuring)(setup, source, structure, seed))


def check_rows(count: int) -> None:
    if count < FEWEST_ROWS:
        raise UserError(f"An experiment needs at least {FEWEST_ROWS} different training rows.")


def _prestructuring(setup: Setup, source: Fresh | Fixed, structure: Structure, seed: int) -> Steps[Repeats]:
    assert setup.length and setup.units
    protocol = replace(CHAMBLESS, rule=RULES[setup.optimiser], length=setup.length)
    contenders = prestructured_and_rivals(structure, source.encoding, setup.units, setup.controls)
    trial = Trial(protocol, contenders, source, source.train_rows, (seed, 1))
    if setup.kind == "time":
        setup = replace(setup, threshold=setup.threshold or (yield from _fair_threshold(trial, seed)))
        trial = replace(trial, protocol=replace(protocol, threshold=setup.threshold))
    return (yield from repeat(trial, setup))


def _fair_threshold(trial: Trial, seed: int) -> Steps[float]:
    """The paper's, unless it is out of reach or met at once. Then nine tenths of what can be learned.

    What can be learned is taken from the dense network's training error, in runs that are not counted.
    """
    pilot = replace(trial, contenders=trial.contenders[1:2], seed=(seed, 2))
    rounds = yield from run_jobs(pilot, range(2), "Looking for a threshold within reach")
    guess = max(each.guesses[0] for each in rounds)
    floor = float(np.fmin(guess, np.fmin.reduce([each.runs[0].train[-1] for each in rounds])))
    if (usual := PAPER["time"].threshold) and 1.1 * floor < usual < guess / 2:
        return usual
    return float(f"{floor + 0.1 * (guess - floor):.3g}")


def _potts(setup: Setup, source: Fresh | Fixed, structure: Structure, seed: int) -> Steps[Repeats]:
    assert setup.length and setup.units
    trial = Trial(replace(DECO, length=setup.length), (), source, source.train_rows, (seed, 3))
    dense = layout_of(
        Structure.dense(structure.inputs, structure.outputs), source.encoding, setup.units, "potts"
    )
    if setup.kind == "sweep":
        validation = yield from _cross_validate(trial, source, dense)
        return (yield from repeat(replace(trial, contenders=_swept(dense)), setup, validation))
    pairs = [(dense, "No penalty", "Penalty")]
    if setup.kind == "four_ways":
        pairs = [(dense, "Neither", "Penalty")]
        pairs.append((layout_of(structure, source.encoding, setup.units, "potts"), "Structure", "Both"))
    contenders: list[Contender] = []
    for layout, plain, penalised in pairs:
        if (penalty := setup.penalty) is None:
            penalty = PENALTIES[np.argmin((yield from _cross_validate(trial, source, layout)))]
        contenders += Contender(plain, layout), Contender(penalised, layout, penalty)
    return (yield from repeat(replace(trial, contenders=tuple(contenders)), setup))


def _swept(layout: Layout) -> tuple[Contender, ...]:
    return tuple(Contender(f"λ = {penalty:g}", layout, penalty) for penalty in PENALTIES)


def _cross_validate(trial: Trial, source: Fresh | Fixed, layout: Layout) -> Steps[tuple[float, ...]]:
    """Each of PENALTIES' arv on folds of the training rows. Generated rows are a draw that no run gets."""
    count, seed = 5 if source.train_rows <= SMALL else 3, (*trial.seed, 4)
    folds = source.folds(count, np.random.default_rng(seed))
    trial = replace(trial, contenders=_swept(layout), source=folds, seed=seed)
    # A job for each fold and penalty: so few folds alone would leave cores idle.
    jobs = list(product(range(count), trial.contenders))
    ends = yield from run_jobs(partial(_run_alone, trial), jobs, "Choosing λ by cross-validation")
    by_fold = (ends[first : first + len(PENALTIES)] for first in range(0, len(ends), len(PENALTIES)))
    rounds = [Round(tuple(end.runs[0] for end in fold), fold[0].guesses) for fold in by_fold]
    return tuple(float(values.mean()) for values in final_values(collect(trial, Setup("sweep"), rounds)))


def _run_alone(trial: Trial, job: tuple[int, Contender]) -> Steps[Round]:
    return replace(trial, contenders=job[1:])(job[0])
