"""The walk of Chambless, Lendaris and Zwick: down from the fully connected structure, a link at a time.

The paper removes a link whose transmission is not significant. That alone would remove inputs that matter
only together, so here a conditional permutation test has to agree.
"""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from prestruct_core.data.binning import Binned
from prestruct_core.discovery.describe import listed
from prestruct_core.discovery.suggestion import Constraints, Dropped, Move, Suggestion
from prestruct_core.information.conditional import ConditionalTest, conditional_steps
from prestruct_core.information.significance import corrected_tail
from prestruct_core.information.transmission import USUAL_ORDER, scan
from prestruct_core.steps import Progress, Steps, relay
from prestruct_core.structure.structure import Link, Structure

MAX_MOVES, MAX_PATH_LINKS = 40, 60_000  # a walk that would exceed both takes several links in a step
ROWS_PER_STRATUM, MAX_STRATA = 12, 128  # the test loses its power in smaller strata
MAX_PERMUTATIONS = 20_000


def significance_limit(alpha: float, tests: int) -> float:
    """The p-value below which one of so many tests counts, so that any false alarm has the chance alpha."""
    return alpha / max(tests, 1)


def walk_down(
    binned: Binned,
    inputs: Sequence[str],
    outputs: Sequence[str],
    *,
    alpha: float = 0.05,
    seed: int = 0,
    constraints: Constraints = Constraints(),  # noqa: B008
) -> Steps[Suggestion]:
    """Yields the suggestion so far after each step."""
    table = yield from scan(binned, inputs, outputs, USUAL_ORDER)
    limit = significance_limit(alpha, len(inputs) * len(outputs))
    alone = table[table["inputs"].map(len) == 1].sort_values(["p_value", "bits"], ascending=[True, False])
    evidence = {(row.inputs[0], row.output): (row.bits, row.p_value) for row in alone.itertuples()}
    partners = yield from _partners(table, len(inputs), limit, 2 * math.log(2) * _rows(binned))
    kept = {output: dict.fromkeys(name for name, fed in evidence if fed == output) for output in outputs}
    start = f"Start with all {len(evidence):,} links. For so many, significant means p < {limit:.2g}."
    path = [Move(Structure.dense(inputs, outputs), start)]
    dropped: list[Dropped] = []

    def advance(sentence: str) -> Suggestion:
        path.append(Move(Structure.from_blocks(inputs, {out: [kept[out]] for out in outputs}), sentence))
        return Suggestion(tuple(path), dropped=tuple(dropped))

    if forbidden := [link for link in product(inputs, outputs) if link in constraints.forbidden]:
        for name, output in forbidden:
            del kept[output][name]
            dropped.append(Dropped(name, output, "forbidden by you"))
        yield advance(f"Remove what you forbade: {listed([' → '.join(link) for link in forbidden])}.")
    settled = constraints.required | constraints.forbidden
    doubtful = [link for link in reversed(evidence) if evidence[link][1] > limit and link not in settled]
    size = math.ceil(len(doubtful) / max(MAX_MOVES, MAX_PATH_LINKS // len(evidence))) or 1
    for first in range(0, len(doubtful), size):
        batch = doubtful[first : first + size]
        for number, (name, output) in enumerate(batch, first):
            progress = Progress(f"Testing {name} for {output}", number / len(doubtful))
            for given in (_strongest(binned, kept[output], name), *partners.get((name, output), ())):
                test = yield from _test(binned, (name, output), given, limit, seed + number, progress)
                if stays := test.p_value <= max(limit, 1 / MAX_PERMUTATIONS):
                    break
            sentence = _sentence((name, output), *evidence[name, output], given, test, stays)
            if not stays:
                del kept[output][name]
                beside = f", alone or beside {', '.join(given)}" if given else ""
                dropped.append(Dropped(name, output, f"no information{beside}"))
        saved = [link for link in batch if link[0] in kept[link[1]]]
        yield advance(sentence if len(batch) == 1 else _batch_sentence(len(batch), saved))
    return Suggestion(tuple(path), dropped=tuple(dropped), coverage=table.attrs["coverage"])


def _rows(binned: Binned) -> float:
    return binned.codes.shape[1] if binned.weights is None else binned.weights.sum()


def _partners(
    table: pd.DataFrame, inputs: int, limit: float, per_bit: float
) -> Steps[dict[Link, list[tuple[str, ...]]]]:
    """For each link, the inputs beside which it adds most, if that stands out among all such choices."""
    figures = np.vstack([table[["bits", "df", "chance_bits"]].to_numpy(float), np.zeros(3)])
    places = {key: i for i, key in enumerate(zip(table["inputs"], table["output"], strict=True))}
    additions = []
    for (names, output), place in places.items():
        for i in range(len(names) if len(names) > 1 else 0):
            rest = names[:i] + names[i + 1 :]
            # A set that the scan did not keep was among the weakest: it counts as nothing.
            additions.append((place, places.get((rest, output), -1), (names[i], output), rest))
        if place % 5000 == 0:
            yield Progress("Looking for inputs that matter only together")
    bits, df, chance = (figures[[a[0] for a in additions]] - figures[[a[1] for a in additions]]).T
    p_values = corrected_tail(bits * per_bit, df, chance * per_bit)
    choices = [math.comb(inputs - 1, size) for size in range(USUAL_ORDER)]
    notable = np.flatnonzero(p_values * [choices[len(a[3])] for a in additions] <= limit / 2)
    return {additions[i][2]: [additions[i][3]] for i in notable[np.argsort(-p_values[notable])]}


def _strongest(binned: Binned, kept: dict[str, None], name: str) -> tuple[str, ...]:
    """As many of the other inputs, from the strongest, as the rows can be split by."""
    given, room = [], min(_rows(binned) / ROWS_PER_STRATUM, MAX_STRATA)
    for other in kept:
        if other != name:
            if (room := room / binned.states[binned.index[other]]) < 1:
                break
            given.append(other)
    return tuple(sorted(given, key=binned.index.__getitem__))


def _test(
    binned: Binned, link: Link, given: Sequence[str], limit: float, seed: int, progress: Progress
) -> Steps[ConditionalTest]:
    """Shuffle more while few shuffles do as well as the data, until p could fall below the limit."""
    shuffles, enough = 20 if limit < 1e-3 else 200, min(math.ceil(1 / limit), MAX_PERMUTATIONS)
    while True:
        steps = conditional_steps(binned, *link, given, permutations=shuffles - 1, seed=seed)
        test = yield from relay(steps, lambda _: progress)  # the walk's, or the bar would jump about
        if test.p_value * shuffles > 4.5 or shuffles >= enough:
            return test
        shuffles = min(shuffles * 10, enough)


def _batch_sentence(tested: int, saved: list[Link]) -> str:
    removed = (
        f"Remove {tested - len(saved):,} of the next {tested:,} weakest links: they tell no more than chance."
    )
    names = listed([" → ".join(link) for link in saved]) if saved else ""
    return f"{removed} Keep {names}, which the shuffling test found significant." if saved else removed


def _sentence(
    link: Link, bits: float, p: float, given: Sequence[str], test: ConditionalTest, stays: bool
) -> str:
    name, output = link
    alone = f"Alone, {name} tells {bits:.3f} bits about {output}, which chance could give (p = {p:.2g})."
    beside = f"Beside {', '.join(given)} it adds" if given else "It tells"
    shuffled = f"{test.bits:.3f} bits, against {test.chance_bits:.3f} when shuffled (p = {test.p_value:.2g})"
    return f"{'Keep' if stays else 'Remove'} {name} → {output}. {alone} {beside} {shuffled}."
