"""A structure in words."""

from collections.abc import Sequence

from prestruct_core.structure.structure import Structure

LETTERS = "fghkpqrs"
MOST_NAMED = 8


def formula(structure: Structure) -> str:
    """The outputs as sums of functions.

    >>> formula(Structure.from_blocks("abcd", {"y": ["ab", "c"]}))
    'y = f(a, b) + g(c); 1 input not needed'
    """
    many = sum(map(len, structure.blocks.values())) > len(LETTERS)
    numbered, equations = 0, []
    for output, blocks in structure.blocks.items():
        terms = []
        for block in blocks:
            terms.append(f"{f'f{numbered + 1}' if many else LETTERS[numbered]}({_inputs(block, structure)})")
            numbered += 1
        equations.append(f"{output} = {' + '.join(terms) or 'constant'}")
    if unused := len(structure.inputs) - len(structure.used_inputs):
        equations.append(f"{unused:,} input{'s' if unused > 1 else ''} not needed")
    return "; ".join(equations)


def sentence(structure: Structure) -> str:
    """The same in plain sentences.

    >>> sentence(Structure.from_blocks("abcd", {"y": ["ab", "c"]}))
    'y is a sum of 2 parts: a with b; and c. Not needed: d.'
    """
    alike: dict[tuple[tuple[str, ...], ...], list[str]] = {}
    for output, own in structure.blocks.items():
        alike.setdefault(tuple(own), []).append(output)
    sentences = []
    for blocks, outputs in alike.items():
        subject, ending = listed(outputs), "" if outputs[1:] else "s"
        if not blocks:
            sentences.append(f"No input helps to predict {subject} beyond chance.")
        elif len(blocks) > 1:
            *parts, last = (f"{b[0]} with {listed(b[1:])}" if len(b) > 1 else b[0] for b in blocks)
            mark = "; " if any(len(block) > 1 for block in blocks) else ", "
            verb = "are sums" if outputs[1:] else "is a sum"
            sentences.append(f"{subject} {verb} of {len(blocks)} parts: {mark.join(parts)}{mark}and {last}.")
        elif len(blocks[0]) == len(structure.inputs) > 3:
            sentences.append(f"{subject} use{ending} all {len(blocks[0]):,} inputs together.")
        else:
            way = "together" if blocks[0][1:] else "alone"
            sentences.append(f"{subject} depend{ending} on {listed(blocks[0])} {way}.")
    used = set(structure.used_inputs)
    if used and (unused := [name for name in structure.inputs if name not in used]):
        named = listed(unused) if len(unused) <= 3 else f"the other {len(unused):,} inputs"
        sentences.append(f"Not needed: {named}.")
    return " ".join(sentences)


def listed(names: Sequence[str]) -> str:
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1:,} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if names[1:] else names[0]


def _inputs(block: Sequence[str], structure: Structure) -> str:
    if len(block) == len(structure.inputs) > 4:
        return f"all {len(block):,} inputs"
    return ", ".join(block) if len(block) <= MOST_NAMED else listed(block)
