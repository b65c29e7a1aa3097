"""Structures worth setting beside a chosen one for their bias and variance, and words for the outcome."""

from collections.abc import Sequence
from itertools import islice

import pandas as pd

from prestruct_core.discovery.describe import formula
from prestruct_core.structure.structure import Structure

REFITS = 10  # of each structure, unless the user asks for another number
MOST_CUTS = 12
CLEARLY_WORSE = 1.15  # times the lowest error


def rivals_of(chosen: Structure) -> list[Structure]:
    """The dense structure; then the chosen one with no inputs acting together, and without single links.

    >>> [formula(rival) for rival in rivals_of(Structure.from_blocks("abc", {"y": ["ab"]}))[:3]]
    ['y = f(a, b, c)', 'y = f(a) + g(b); 1 input not needed', 'y = f(b); 2 inputs not needed']
    """
    links = ((name, out) for out, blocks in chosen.blocks.items() for block in blocks for name in block)
    cuts = (chosen.without_link(*link) for link in islice(links, MOST_CUTS))
    simpler = [rival for rival in dict.fromkeys((_additive(chosen), *cuts)) if rival != chosen]
    return [Structure.dense(chosen.inputs, chosen.outputs), *simpler]


def structure_names(
    structures: Sequence[Structure], chosen: Structure | None, suggested: Structure | None
) -> dict[Structure, str]:
    """Short names, by how each structure stands to the chosen one."""
    known = {_additive(chosen): "No interactions"} if chosen else {}
    dense = Structure.dense(structures[0].inputs, structures[0].outputs)
    known[dense] = "Dense"
    for structure, name in ((suggested, "Suggested"), (chosen, "Chosen")):
        if structure:
            known[structure] = f"{name} (dense)" if structure == dense else name
    names = {}
    for structure in structures:
        change = ""
        if chosen and len(links := chosen.links ^ structure.links) == 1:
            ((name, output),) = links
            change = f"{'Without' if links <= chosen.links else 'With'} {name}"
            change += f" → {output}" if len(chosen.outputs) > 1 else ""
        names[structure] = known.get(structure) or change or formula(structure)
    return names


def bias_variance_verdict(table: pd.DataFrame, names: Sequence[str]) -> str:
    """From a table of `Decomposition.table`."""
    if table.total.isna().all():
        return "This output is constant, so there is no error to take apart."
    best = int(table.total.argmin())
    bias = "bias" if "noise" in table else "bias and noise"
    if len(table) == 1:
        share = table.variance[0] / (table.total[0] or 1)
        return f"Variance makes up {share:.0%} of the error of “{names[0]}”."
    sentences = [f"“{names[best]}” has the lowest error."]
    excess = (table - table.iloc[best])[table.total > CLEARLY_WORSE * table.total[best]]
    if excess.empty:
        sentences.append("It is a close race.")
    for part, rivals in excess.groupby(excess.bias > excess.variance):
        worst = names[rivals.total.idxmax()]
        cause = (
            f"{bias}: all its networks miss something"
            if part
            else "variance: it follows the luck of its rows"
        )
        sentences.append(f"“{worst}” loses mostly by {cause}.")
    return " ".join(sentences)


def _additive(structure: Structure) -> Structure:
    alone = {
        output: [(name,) for block in blocks for name in block] for output, blocks in structure.blocks.items()
    }
    return Structure.from_blocks(structure.inputs, alone)
