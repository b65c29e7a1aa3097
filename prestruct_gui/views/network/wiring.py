"""Which nodes and wires stand for a network: every weight, or columns and blocks when it is large."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from statistics import fmean
from typing import TypeVar

import numpy as np

from prestruct_core.network.model import Model
from prestruct_core.structure.structure import Link
from prestruct_gui.views.names import Names

T = TypeVar("T")

MAX_WEIGHTS_DRAWN = 320  # pruned ones too; more can be neither read nor drawn 30 times a second
MAX_PRUNED_BUNDLES = 36
ROOMY = 0.7  # of the rows; beyond it, idle inputs share a row, and so do the blocks of an output
UNITS_PER_ROW = 2.4  # hidden units need no label, so they pack closer than lines of text


@dataclass(frozen=True, eq=False)
class Node:
    """One unit or several, with the columns that reach it and those that it reaches."""

    label: str
    inputs: frozenset[str]
    outputs: frozenset[str]
    units: tuple[tuple[int, ...], ...]  # positions in each of the network's layers that it spans
    relations: tuple[int, ...] = ()  # of a hidden node
    columns: frozenset[str] = frozenset()  # of an input or an output


@dataclass(frozen=True, eq=False)
class Wire:
    source: Node
    sink: Node

    @property
    def inputs(self) -> frozenset[str]:
        return self.source.inputs

    @property
    def outputs(self) -> frozenset[str]:
        return self.sink.outputs


def links_through(part: Node | Wire) -> frozenset[Link]:
    return frozenset(product(part.inputs, part.outputs))


class Wiring:
    """The nodes and wires for a layout, in a picture that has room for `rows` lines of text."""

    def __init__(self, model: Model, rows: int) -> None:
        layout = model.layout
        self._model = model
        self.detailed = (
            0 < layout.n_dense_weights <= MAX_WEIGHTS_DRAWN
            and max(layout.n_features, layout.n_targets) <= rows
            and max(layout.widths[1:-1]) <= rows * UNITS_PER_ROW
        )
        self.columns = [self._input_nodes(rows), *self._hidden_nodes(rows), self._output_nodes(rows)]
        self.names = Names(node.label for node in self.columns[0] + self.columns[-1])
        self._connect()

    def values(self, parameters: np.ndarray) -> np.ndarray:
        """Each wire's weight or, for a bundle, the root mean square of its weights."""
        summed = np.bincount(self._wire_of, parameters if self.detailed else np.square(parameters))
        means = summed[: len(self.wires)] / self.weight_counts
        return means if self.detailed else np.sqrt(means)

    def _input_nodes(self, rows: int) -> list[Node]:
        structure, encoding = self._model.structure, self._model.encoding
        reached: dict[str, set[str]] = {name: set() for name in structure.inputs}
        for name, output in structure.links:
            reached[name].add(output)

        def node(label: str, names: Sequence[str], features: Sequence[int] = ()) -> Node:
            features = features or [i for name in names for i in encoding.features_of.get(name, ())]
            outputs = frozenset().union(*(reached[name] for name in names))
            return Node(label, frozenset(names), outputs, (tuple(features),), columns=frozenset(names))

        if self.detailed:
            return [node(feature.name, [feature.column], [i]) for i, feature in enumerate(encoding.features)]
        unused = [name for name in structure.inputs if not reached[name]]
        if len(structure.inputs) <= rows * (1 if len(unused) < 4 else ROOMY):
            return [node(name, [name]) for name in structure.inputs]
        last = [node(f"{len(unused):,} not used", unused)] if unused else []
        # The inputs of small blocks are the last to lose a row of their own.
        by_size = sorted(structure.relations, key=lambda relation: len(relation.inputs))
        groups = _fold(list(dict.fromkeys(name for r in by_size for name in r.inputs)), rows - len(last))
        place = {name: i for i, name in enumerate(structure.inputs)}
        groups.sort(key=lambda names: (len(names), place[names[0]]))
        return [node(_group_label(names, "inputs"), names) for names in groups] + last

    def _output_nodes(self, rows: int) -> list[Node]:
        encoding, blocks = self._model.encoding, self._model.structure.blocks

        def node(label: str, names: Sequence[str], units: Sequence[int] = ()) -> Node:
            units = units or [i for name in names for i in encoding.units_of[name]]
            inputs = frozenset().union(*(block for name in names for block in blocks[name]))
            return Node(label, inputs, frozenset(names), (tuple(units),), columns=frozenset(names))

        if self.detailed:
            owners = [(name, i) for name, units in encoding.units_of.items() for i in units]
            return [node(encoding.unit_names[i], [name], [i]) for name, i in owners]
        return [node(_group_label(names, "outputs"), names) for names in _fold(list(blocks), rows)]

    def _hidden_nodes(self, rows: int) -> list[list[Node]]:
        layout, structure = self._model.layout, self._model.structure
        units: dict[int, list[list[int]]] = {}
        for patch in layout.patches:
            if patch.layer < layout.depth:
                layers = units.setdefault(
                    layout.blocks[patch.block].relation, [[] for _ in range(layout.depth)]
                )
                layers[patch.layer] += patch.sinks.tolist()
        fed = {r: tuple(map(structure.outputs.index, structure.relations[r].outputs)) for r in units}
        place = {name: i for i, name in enumerate(structure.inputs)}
        read = {r: fmean(place[name] for name in structure.relations[r].inputs) for r in units}
        order = sorted(units, key=lambda r: (fmean(fed[r]), fed[r], read[r]))  # so that few wires cross

        def node(relations: Sequence[int], spanned: Sequence[Sequence[int]]) -> Node:
            members = [structure.relations[r] for r in relations]
            inputs = frozenset().union(*(member.inputs for member in members))
            outputs = frozenset().union(*(member.outputs for member in members))
            label = f"{len(members)} blocks" if len(members) > 1 else ""
            return Node(label, inputs, outputs, tuple(map(tuple, spanned)), tuple(relations))

        layers_ = range(layout.depth)
        if self.detailed:
            return [[node([r], [[unit]]) for r in order for unit in units[r][layer]] for layer in layers_]
        groups = [[r] for r in order]
        if len(groups) > rows * ROOMY:
            by_outputs = [[r for r in order if fed[r] == key] for key in dict.fromkeys(fed[r] for r in order)]
            groups = by_outputs if len(by_outputs) > 1 else groups
        groups = [[r for group in folded for r in group] for folded in _fold(groups, rows)]
        return [[node(group, [[u for r in group for u in units[r][i]] for i in layers_]) for group in groups]]

    def _connect(self) -> None:
        layout = self._model.layout
        nodes = [node for column in self.columns for node in column]
        node_of = [np.zeros(width, np.int64) for width in layout.widths]
        first_layer, index = 0, 0
        for column in self.columns:
            for node in column:
                for layer, units in enumerate(node.units, first_layer):
                    node_of[layer][list(units)] = index
                index += 1
            first_layer += len(column[0].units) if column else 1
        # Pairs of nodes are coded as one number. Biases, and weights inside a node, get the last code.
        no_wire = len(nodes) ** 2
        codes = np.full(layout.n_parameters, no_wire)
        for patch in layout.patches:
            sources, sinks = node_of[patch.layer][patch.sources], node_of[patch.layer + 1][patch.sinks, None]
            codes[patch.weights] = np.where(sources == sinks, no_wire, sources * len(nodes) + sinks).ravel()
        counts = np.bincount(codes)
        used = np.flatnonzero(counts[:no_wire])
        self._wire_of = (np.cumsum(counts > 0) - 1)[codes]
        self.weight_counts: list[int] = counts[used].tolist()
        self.wires = [Wire(nodes[code // len(nodes)], nodes[code % len(nodes)]) for code in used.tolist()]
        column_of = np.repeat(np.arange(len(self.columns)), [len(column) for column in self.columns])
        self.layers = column_of[used // len(nodes)]  # of each wire
        live = {(wire.source, wire.sink) for wire in self.wires}
        possible = (pair for left, right in pairwise(self.columns) for pair in product(left, right))
        self.pruned = [Wire(*pair) for pair in possible if pair not in live]
        if not self.detailed and len(self.pruned) > MAX_PRUNED_BUNDLES:
            self.pruned = []


def _fold(items: Sequence[T], rows: int) -> list[Sequence[T]]:
    """One item a row, with all that do not fit in the last."""
    if len(items) <= rows:
        return [[item] for item in items]
    return [*([item] for item in items[: rows - 1]), items[rows - 1 :]]


def _group_label(names: Sequence[str], noun: str) -> str:
    return names[0] if len(names) == 1 else f"{len(names):,} more {noun}"
