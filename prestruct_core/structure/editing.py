"""Changes that a user makes to a structure, and words for the change between two structures."""

from collections.abc import Collection, Iterable

from prestruct_core.errors import UserError
from prestruct_core.structure.structure import Link, Relation, Structure


def toggle_link(structure: Structure, link: Link) -> Structure:
    return structure.without_link(*link) if link in structure.links else structure.with_link(*link)


def split_block(structure: Structure, relation: Relation, parts: Iterable[Collection[str]]) -> Structure:
    """Replace a block by smaller ones, whose effects add up.

    >>> whole = Structure.dense("ABC", "Y")
    >>> split_block(whole, whole.relations[0], ["AB", "C"]).blocks
    {'Y': [('A', 'B'), ('C',)]}
    """
    parts = list(parts)
    if set().union(*parts) != set(relation.inputs):
        raise UserError("The parts of a block must together hold its inputs, and no others.")
    for output in relation.outputs:
        others = [block for block in structure.blocks[output] if block != relation.inputs]
        structure = structure.with_blocks(output, [*others, *parts])
    return structure


def merge_blocks(structure: Structure, first: Relation, second: Relation) -> Structure:
    """Let two blocks act as one: on the outputs that both feed or, if there are none, on all of theirs."""
    shared = [output for output in first.outputs if output in second.outputs]
    for output in shared or first.outputs + second.outputs:
        structure = structure.with_blocks(output, [*structure.blocks[output], first.inputs + second.inputs])
    return structure


def describe_change(before: Structure, after: Structure) -> str:
    """A few words for a step in the lattice.

    >>> whole = Structure.dense("ABC", "DE")
    >>> describe_change(whole, whole.without_link("C", "D"))
    '− C → D'
    """
    added, removed = after.links - before.links, before.links - after.links
    if not added and not removed:
        return _describe_regrouping(before, after)
    changes = (("+", added), ("−", removed))
    return " ".join(_describe_links(sign, links, after) for sign, links in changes if links)


def _describe_regrouping(before: Structure, after: Structure) -> str:
    for output, blocks in after.blocks.items():
        old = before.blocks[output]
        grown = [block for block in blocks if not any(set(block) <= set(other) for other in old)]
        if changed := grown or [block for block in old if block not in blocks]:
            names = ", ".join(changed[0]) if len(changed[0]) <= 3 else f"{len(changed[0]):,} inputs"
            return f"{'join' if grown else 'split'} {names}"
    return ""


def _describe_links(sign: str, links: frozenset[Link], after: Structure) -> str:
    names, outputs = ({link[side] for link in links} for side in (0, 1))
    if len(names) > 3 or len(outputs) > 1:
        return f"{sign} {len(links):,} links"
    target = f" → {outputs.pop()}" if len(after.outputs) > 1 else ""
    return f"{sign} {', '.join(name for name in after.inputs if name in names)}{target}"
