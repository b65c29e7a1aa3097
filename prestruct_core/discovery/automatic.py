"""Finding a structure with no settings: a stepwise search for terms, then a contest between networks."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from prestruct_core.discovery.additive import AdditiveModel
from prestruct_core.discovery.basis import Basis
from prestruct_core.discovery.contest import SHARED, Contest, Result, Sizes
from prestruct_core.discovery.describe import listed
from prestruct_core.discovery.reasons import CLEAR, scores_alone, why_dropped
from prestruct_core.discovery.suggestion import Constraints, Dropped, Finer, Move, Suggestion
from prestruct_core.discovery.terms import Change, TermSearch
from prestruct_core.network.dataset import Dataset
from prestruct_core.network.trials import Trials, total
from prestruct_core.parallel import one_blas_thread
from prestruct_core.steps import Progress, Steps
from prestruct_core.structure.structure import Structure

SEARCH_ROWS = 10_000
SEARCH_CELLS = 20_000_000
HINT_RISK = 0.025  # that an idle input seems to carry some information
MERGES = {
    "cliques": "Inputs that act together in every pair share one block",
    "components": "Overlapping blocks become one",
    "union": "The chosen inputs share one block",
    "hopeful": "All inputs that carry information share one block",
    "dense": "All inputs share one block",
}


def discover(data: Dataset, constraints: Constraints, seed: int) -> Steps[Suggestion]:
    """Yields the best `Suggestion` so far after each change."""
    with one_blas_thread():
        basis = yield from _basis(data, seed)
        suggestion = yield from _search(basis, constraints, len(data))
        trials, found = Trials(data, seed), suggestion.structure
        if trials.possible:
            result = yield from _contest(trials, basis, suggestion, constraints)
            suggestion = _after_contest(suggestion, result, knows_dense=not constraints.forbidden)
        dropped: list[Dropped] = []
        for output, blocks in found.blocks.items():
            forbidden = {name for name, out in constraints.forbidden if out == output}
            dropped += why_dropped(basis, output, {name for block in blocks for name in block}, forbidden)
            yield Progress("Explaining the dropped inputs")
    links, finer = suggestion.structure.links, suggestion.finer
    return replace(
        suggestion,
        dropped=tuple(drop for drop in dropped if (drop.input, drop.output) not in links),
        finer=finer and replace(finer, dropped=tuple(dropped)),
    )


def search_blocks(data: Dataset, constraints: Constraints, seed: int) -> Steps[Suggestion]:
    """The stepwise search alone, which trains no network."""
    return (yield from _search((yield from _basis(data, seed)), constraints, len(data)))


def _basis(data: Dataset, seed: int) -> Steps[Basis]:
    basis = Basis(data.at_most(min(SEARCH_ROWS, SEARCH_CELLS // len(data.inputs)), seed))
    yield from basis.fill()
    return basis


def _search(basis: Basis, constraints: Constraints, all_rows: int) -> Steps[Suggestion]:
    inputs, outputs = basis.data.inputs, basis.data.outputs
    structure = Structure.from_links(inputs, outputs, constraints.required)
    structure = Structure.from_blocks(
        inputs, {o: [[n] for b in bs for n in b] for o, bs in structure.blocks.items()}
    )
    start = "Start with the links that you require." if constraints.required else "Start with no links."
    path, models = [Move(structure, start)], {}
    covered: dict[int, int] = {}
    yield Suggestion(tuple(path))
    for done, output in enumerate(outputs):
        required = [i for i, name in enumerate(inputs) if (name, output) in constraints.required]
        allowed = np.array([(name, output) not in constraints.forbidden for name in inputs], bool)
        model = models[output] = AdditiveModel(basis, output)
        search = TermSearch(model, allowed, required, len(outputs))
        for step in search.run():
            if not isinstance(step, Change):
                yield Progress(
                    f"Searching for the structure of {output}", done / len(outputs) if done else None
                )
                continue
            sets = [*model.terms, *((index,) for index in required)]
            structure = structure.with_blocks(output, ([inputs[i] for i in indices] for indices in sets))
            if structure != path[-1].structure:
                _go_to(path, Move(structure, _evidence(step, [inputs[i] for i in step.inputs], output)))
                yield Suggestion(tuple(path))
        covered |= search.covered
    notes = [
        f"{'Pairs' if size == 2 else 'Triples'} were screened among the {count:,} most promising of "
        f"{len(inputs):,} inputs, and wherever they extend a block."
        for size, count in sorted(covered.items())
    ]
    if len(basis.data) < all_rows:
        notes.insert(
            0, f"The search used {len(basis.data):,} of the {all_rows:,} training rows, drawn at random."
        )
    return Suggestion(tuple(path), sizes=_sizes(structure, models, all_rows), coverage=" ".join(notes))


def _go_to(path: list[Move], move: Move) -> None:
    """A move back to an earlier structure erases the detour."""
    visited = [earlier.structure for earlier in path]
    if move.structure in visited:
        del path[visited.index(move.structure) + 1 :]
    else:
        path.append(move)


def _evidence(change: Change, names: list[str], output: str) -> str:
    subject = f"{listed(names)} together" if names[1:] else names[0]
    if change.added:
        return f"Add {subject} → {output}: {change.bits:.3f} bits more."
    return f"Remove {subject} → {output}: its {change.bits:.3f} bits are within chance."


def _sizes(structure: Structure, models: dict[str, AdditiveModel], rows: int) -> Sizes:
    """Units for each block, from how many functions the search needed to describe it."""
    sizes = []
    for relation in structure.relations:
        members = {structure.inputs.index(name) for name in relation.inputs}
        terms = (item for output in relation.outputs for item in models[output].terms.items())
        functions = sum(len(term.levels) for indices, term in terms if members.issuperset(indices))
        if len(members) == 1:
            units = min(1 + functions, 7) if rows > 200 else min(2 + functions // 3, 4)
        else:
            units = min(round(2 * len(members) + 1 + functions / 4), 14 * len(relation.outputs))
        sizes.append((relation, units + (2 if rows > 5000 else 0)))
    return tuple(sizes)


def _contest(trials: Trials, basis: Basis, searched: Suggestion, constraints: Constraints) -> Steps[Result]:
    found = searched.structure
    scores = yield from scores_alone(basis)
    allowed = scores.keys() - constraints.forbidden
    hint = -ndtri(HINT_RISK / len(found.outputs))
    hinted = {link[0] for link in allowed if scores[link] > hint}.union(found.used_inputs)
    hopeful, everything = (
        Structure.from_links(found.inputs, found.outputs, links)
        for links in ([link for link in allowed if link[0] in hinted], allowed)
    )
    contest = Contest(trials, found, hopeful, everything, searched.sizes)
    return (yield from contest.run(any(scores[link] > CLEAR for link in allowed - found.links)))


def _after_contest(suggestion: Suggestion, result: Result, knows_dense: bool) -> Suggestion:
    path, found, winner = list(suggestion.path), result.found, result.winner
    whole = any(name in SHARED for name in winner.merges.values())
    for outputs in [list(winner.merges)] if whole else ([output] for output in winner.merges):
        structure = path[-1].structure
        for output in outputs:
            structure = structure.with_blocks(output, winner.structure.blocks[output])
        if structure != path[-1].structure:
            after, before = (sum(side.errors[output].sum() for output in outputs) for side in (winner, found))
            subject = MERGES[winner.merges[outputs[0]]] + ("" if whole else f" for {outputs[0]}")
            outcome = (
                f"{1 - after / before:.0%} less error in cross-validation"
                if after < 0.99 * before
                else "cross-validation could not show that the finer blocks do as well"
            )
            path.append(Move(structure, f"{subject}: {outcome}."))
    finer = Finer(found.structure, total(found.errors) / max(total(winner.errors), 1e-30) - 1)
    sizes = tuple(size for size in suggestion.sizes if size[0] in path[-1].structure.relations)
    return replace(
        suggestion,
        path=tuple(path),
        sizes=sizes if winner.style == "smooth" and not whole else (),
        style=winner.style,
        dense_style=result.dense_style if knows_dense else None,
        finer=finer if found.structure != winner.structure and found.structure.relations else None,
    )
