"""Relations and structures: which inputs act together on which outputs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from prestruct_core.errors import UserError

Link = tuple[str, str]  # input, output


@dataclass(frozen=True)
class Relation:
    """Inputs that act together on some outputs. It becomes one block of hidden units."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]


@dataclass(frozen=True)
class Structure:
    """A set of relations among named inputs and outputs.

    Build one with `from_blocks`, `from_links` or `dense`. They give one form to each structure, so equal
    structures compare equal: a block inside another of the same output goes, and outputs with the same
    block share its relation.

    >>> Structure.from_blocks("ABC", {"D": ["AB", "A"], "E": ["CB"]}).blocks
    {'D': [('A', 'B')], 'E': [('B', 'C')]}
    """

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    relations: tuple[Relation, ...]

    @classmethod
    def from_blocks(cls, inputs: Iterable[str], blocks: Mapping[str, Iterable[Iterable[str]]]) -> Self:
        """From all input names, and each output's blocks of inputs."""
        inputs = tuple(inputs)
        position = {name: i for i, name in enumerate(inputs)}
        fed: dict[tuple[int, ...], list[str]] = {}
        for output, listed in blocks.items():
            sets = {frozenset(block) for block in listed}
            if unknown := sorted(set().union(*sets) - position.keys()):
                raise UserError(f"The structure names {unknown[0]!r}, which is not one of the inputs.")
            for block in sets:
                if block and not any(block < other for other in sets):
                    fed.setdefault(tuple(sorted(position[name] for name in block)), []).append(output)
        relations = (Relation(tuple(inputs[i] for i in key), tuple(fed[key])) for key in sorted(fed))
        return cls(inputs, tuple(blocks), tuple(relations))

    @classmethod
    def from_links(cls, inputs: Iterable[str], outputs: Iterable[str], links: Iterable[Link]) -> Self:
        """One block for each output, as in the paper's lattice."""
        linked: dict[str, list[str]] = {output: [] for output in outputs}
        for name, output in links:
            linked[output].append(name)
        return cls.from_blocks(inputs, {output: [names] for output, names in linked.items()})

    @classmethod
    def dense(cls, inputs: Iterable[str], outputs: Iterable[str]) -> Self:
        inputs = tuple(inputs)
        return cls.from_blocks(inputs, {output: [inputs] for output in outputs})

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        """Without what is cached: a text has another hash in another process."""
        return type(self), (self.inputs, self.outputs, self.relations)

    @cached_property
    def _hash(self) -> int:
        return hash((self.inputs, self.outputs, self.relations))

    @property
    def blocks(self) -> dict[str, list[tuple[str, ...]]]:
        return {out: [r.inputs for r in self.relations if out in r.outputs] for out in self.outputs}

    @cached_property
    def links(self) -> frozenset[Link]:
        return frozenset((name, out) for r in self.relations for name in r.inputs for out in r.outputs)

    @cached_property
    def used_inputs(self) -> tuple[str, ...]:
        used = {name for relation in self.relations for name in relation.inputs}
        return tuple(name for name in self.inputs if name in used)

    @property
    def is_dense(self) -> bool:
        return self.relations == (Relation(self.inputs, self.outputs),)

    def with_blocks(self, output: str, blocks: Iterable[Iterable[str]]) -> Self:
        return self.from_blocks(self.inputs, {**self.blocks, output: blocks})

    def without_link(self, name: str, output: str) -> Self:
        return self.with_blocks(output, [set(block) - {name} for block in self.blocks[output]])

    def with_link(self, name: str, output: str) -> Self:
        """The input joins the output's only block, or gets a block of its own beside several."""
        blocks = self.blocks[output]
        return self.with_blocks(output, [(*blocks[0], name)] if len(blocks) == 1 else [*blocks, (name,)])
