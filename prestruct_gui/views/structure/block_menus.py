"""The menus that split a block, and merge it with another."""

from functools import partial

from PySide6.QtWidgets import QMenu

from prestruct_core.structure.editing import merge_blocks, split_block
from prestruct_core.structure.structure import Relation
from prestruct_gui.models.evidence import Evidence
from prestruct_gui.views.common.text import literal
from prestruct_gui.views.drawing import listing

MAX_ENTRIES = 30


def fill_split_menu(menu: QMenu, evidence: Evidence, relation: Relation) -> None:
    structure, names = evidence.structure, relation.inputs
    assert structure

    def split(parts: list[tuple[str, ...]]) -> None:
        evidence.choose(split_block(structure, relation, parts), "Split a block")

    def offer(text: str, parts: list[tuple[str, ...]]) -> None:
        menu.addAction(literal(text), partial(split, parts))

    menu.clear()
    if len(names) <= MAX_ENTRIES:
        offer("Into a block for each input", [(name,) for name in names])
    if len(names) > 2:
        for name in names[:MAX_ENTRIES]:
            offer(
                f"Give {name} a block of its own", [(name,), tuple(other for other in names if other != name)]
            )


def fill_merge_menu(menu: QMenu, evidence: Evidence, relation: Relation) -> None:
    """Blocks of the same output come first."""
    structure = evidence.structure
    assert structure

    def merge(other: Relation) -> None:
        evidence.choose(merge_blocks(structure, relation, other), "Merge blocks")

    menu.clear()
    others = [other for other in structure.relations if other != relation]
    for other in sorted(others, key=lambda other: set(other.outputs).isdisjoint(relation.outputs))[
        :MAX_ENTRIES
    ]:
        menu.addAction(
            literal(f"With {listing(other.inputs)} → {listing(other.outputs)}"), partial(merge, other)
        )
