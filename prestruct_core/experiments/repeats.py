"""Many runs of several networks. In each run all networks get the same rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prestruct_core.experiments.contenders import Contender
from prestruct_core.experiments.protocols import Protocol, Run, guess_error, run_once
from prestruct_core.experiments.results import Repeats, Series
from prestruct_core.experiments.samples import Source, scaled
from prestruct_core.experiments.setup import Setup
from prestruct_core.parallel import stream_jobs
from prestruct_core.steps import Progress, Steps


@dataclass(frozen=True, eq=False)
class Round:
    """One run of every network."""

    runs: tuple[Run, ...]
    guesses: tuple[float, float]  # the error of guessing, on the training and on the test rows


@dataclass(frozen=True, eq=False)
class Trial:
    """All that a run depends on, beside its number."""

    protocol: Protocol
    contenders: tuple[Contender, ...]
    source: Source
    rows: int  # to learn from
    seed: tuple[int, ...]

    @cached_property
    def checkpoints(self) -> np.ndarray:
        return self.protocol.checkpoints(self.rows)

    def __call__(self, number: int) -> Steps[Round]:
        sides = self.source.draw(number, np.random.default_rng((*self.seed, number, 1)))
        sample, runs = scaled(*sides, self.source.encoding, self.protocol.scaling), []
        for contender in self.contenders:
            rng = np.random.default_rng((*self.seed, number, 2))
            runs.append((yield from run_once(self.protocol, contender, sample, self.checkpoints, rng)))
        train, test = (guess_error(self.protocol, sample, rows) for rows in (sample.train, sample.test))
        return Round(tuple(runs), (train, test))


def repeat(trial: Trial, setup: Setup, validation: tuple[float, ...] = ()) -> Steps[Repeats]:
    """Yields the `Repeats` so far after each run."""
    assert setup.runs
    rounds: list[Round] = []
    for result in stream_jobs(trial, range(setup.runs), "Repeating the runs"):
        if isinstance(result, Progress):
            yield result
        else:
            rounds.append(result)
            yield collect(trial, setup, rounds, validation)
    return collect(trial, setup, rounds, validation)


def collect(trial: Trial, setup: Setup, rounds: list[Round], validation: tuple[float, ...] = ()) -> Repeats:
    series = tuple(
        Series(
            contender.name,
            contender.layout.n_weights,
            contender.penalty,
            *(
                np.array([getattr(each.runs[i], field) for each in rounds], float)
                for field in ("train", "test", "information_bits", "reached")
            ),
        )
        for i, contender in enumerate(trial.contenders)
    )
    protocol, batch = trial.protocol, trial.protocol.batch_size(trial.rows)
    checkpoints = trial.checkpoints * (trial.rows // batch * batch if protocol.batch else 1)
    guess = float(np.mean([each.guesses[1] for each in rounds]))
    return Repeats(setup, checkpoints, series, guess, trial.source.description, validation)
