"""The lattice of structures: whole or by general form, and where its nodes are drawn."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations, product
from typing import TypeVar

from prestruct_core.errors import UserError
from prestruct_core.structure.structure import Structure

Key = TypeVar("Key", bound=Hashable)

MAX_SPECIFIC_LINKS = 9  # 512 structures
MAX_GENERAL_LINKS = 12  # 4,096 structures, in at most 87 general forms


@dataclass(frozen=True)
class Lattice:
    levels: dict[Structure, int]  # a higher level is drawn higher
    edges: tuple[tuple[Structure, Structure], ...]  # upper, lower
    columns: dict[Structure, int] = field(default_factory=dict)  # empty if they are left to `arrange`


def specific_lattice(inputs: Sequence[str], outputs: Sequence[str]) -> Lattice:
    """Every choice of links, with one block for each output. An edge removes one link.

    >>> len(specific_lattice("ABC", "DE").levels)
    64
    """
    links = list(product(inputs, outputs))
    if len(links) > MAX_GENERAL_LINKS:
        raise UserError(f"A whole lattice can have {MAX_GENERAL_LINKS} links; this one has {len(links)}.")
    nodes = [
        Structure.from_links(inputs, outputs, [link for i, link in enumerate(links) if kept >> i & 1])
        for kept in range(2 ** len(links))
    ]
    edges = tuple(
        (node, nodes[kept ^ 1 << i])
        for kept, node in enumerate(nodes)
        for i in range(len(links))
        if kept >> i & 1
    )
    return Lattice({node: kept.bit_count() for kept, node in enumerate(nodes)}, edges)


def general_form(structure: Structure) -> Hashable:
    """Equal for structures whose links differ only in which input, and which output, is which."""
    links = structure.links
    rows = [[(name, output) in links for output in structure.outputs] for name in structure.inputs]
    columns = list(zip(*rows, strict=True))
    shorter = rows if len(rows) < len(columns) else columns
    return min(tuple(sorted(zip(*order, strict=True))) for order in permutations(shorter))


def general_lattice(
    inputs: Sequence[str], outputs: Sequence[str], merit: Callable[[Structure], float]
) -> Lattice:
    """One node for each general form: its specific structure of the highest merit.

    >>> len(general_lattice("ABC", "DE", lambda structure: 0).levels)
    13
    """
    specific = specific_lattice(inputs, outputs)
    forms = {node: general_form(node) for node in specific.levels}
    best = {forms[node]: node for node in sorted(specific.levels, key=merit)}
    return substitute(specific, {node: best[form] for node, form in forms.items()})


def substitute(lattice: Lattice, stand_ins: Mapping[Structure, Structure]) -> Lattice:
    """The lattice with some nodes replaced. Nodes with the same stand-in become one."""
    levels = {stand_ins.get(node, node): level for node, level in lattice.levels.items()}
    edges = ((stand_ins.get(upper, upper), stand_ins.get(lower, lower)) for upper, lower in lattice.edges)
    return Lattice(levels, tuple(dict.fromkeys(edges)))


def without_detours(path: Iterable[Structure]) -> list[Structure]:
    """Where a path comes back to a structure, the steps between are left out."""
    direct: list[Structure] = []
    for node in path:
        direct[direct.index(node) if node in direct else len(direct) :] = [node]
    return direct


def arrange(levels: Mapping[Key, int], edges: Iterable[tuple[Key, Key]]) -> dict[Key, tuple[float, int]]:
    """Each node's column, centred on 0, and its row from the top. Linked nodes are drawn together."""
    import networkx as nx

    keys = list(levels)
    index = {key: i for i, key in enumerate(keys)}
    graph = nx.Graph((index[a], index[b]) for a, b in edges)
    graph.add_nodes_from(range(len(keys)))
    by_level = nx.utils.groups(dict(enumerate(levels.values())))
    rows = [sorted(by_level[level]) for level in sorted(by_level, reverse=True)]
    column: dict[int, float] = {}

    def barycentre(node: int) -> float:
        placed = [column[other] for other in graph[node] if other in column]
        return sum(placed) / len(placed) if placed else 0.0

    for row in rows + rows[::-1]:
        row.sort(key=barycentre)
        column.update((node, i - (len(row) - 1) / 2) for i, node in enumerate(row))
    return {keys[node]: (column[node], y) for y, row in enumerate(rows) for node in row}
