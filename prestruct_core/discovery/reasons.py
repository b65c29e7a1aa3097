"""Why an input is not needed."""

from collections.abc import Collection, Iterator

import numpy as np

from prestruct_core.discovery.additive import AdditiveModel, standard_score
from prestruct_core.discovery.basis import SCREENED, Basis
from prestruct_core.discovery.screening import Screen
from prestruct_core.discovery.suggestion import Dropped
from prestruct_core.steps import Progress, Steps
from prestruct_core.structure.structure import Link

CLEAR = 3.1  # a standard score that chance reaches once in a thousand
COPY = 0.7  # the share of an input that another must explain to count as its copy
MOST_COMPARED = 40


def scores_alone(basis: Basis) -> Steps[dict[Link, float]]:
    """What each input tells about each output by itself, as a standard score."""
    scores: dict[Link, float] = {}
    for output in basis.data.outputs:
        links = ((name, output) for name in basis.data.inputs)
        scores.update(zip(links, _scores_alone(basis, output).tolist(), strict=True))
        yield Progress("Screening inputs")
    return scores


def _scores_alone(basis: Basis, output: str) -> np.ndarray:
    everything = np.ones(len(basis.screened), bool)
    return Screen(basis.screened, everything, AdditiveModel(basis, output).pull).beside(())


def why_dropped(
    basis: Basis, output: str, kept: Collection[str], forbidden: Collection[str]
) -> Iterator[Dropped]:
    names, functions = basis.data.inputs, basis.screened
    rows = functions.shape[2]
    alone = _scores_alone(basis, output)
    used = sorted((i for i, name in enumerate(names) if name in kept), key=lambda i: -alone[i])[
        :MOST_COMPARED
    ]
    products = functions.reshape(-1, rows) @ functions[used].reshape(-1, rows).T / rows
    squares = products.reshape(len(names), SCREENED, len(used), SCREENED) ** 2
    for index, name in enumerate(names):
        if name in kept:
            continue
        reason = "no information" if alone[index] < CLEAR else "too little beyond the chosen inputs"
        if used:
            overlaps = squares[index].sum(axis=(0, 2))
            closest = int(overlaps.argmax())
            related = standard_score(rows * overlaps[closest], np.array(SCREENED**2)) > CLEAR
            if squares[index, 0, closest].sum() > COPY or (related and alone[index] >= CLEAR):
                reason = f"nothing beyond {names[used[closest]]}"
        yield Dropped(name, output, "forbidden by you" if name in forbidden else reason)
