"""A model as a set of components, each a set of variables held as the bits of an integer.

A model leaves out what goes without saying: the component of all inputs, and outputs that stand alone. So
the bottom model is empty. A neutral system is one whose variables are all outputs.
"""

import math
from collections.abc import Iterable, Sequence

Components = frozenset[int]


def mask_of(variables: Iterable[int]) -> int:
    return union(1 << variable for variable in variables)


def members(mask: int) -> list[int]:
    """
    >>> members(0b1010)
    [1, 3]
    """
    return [single.bit_length() - 1 for single in singles(mask)]


def singles(mask: int) -> list[int]:
    """Each variable as a mask of its own."""
    found = []
    while mask:
        found.append(lowest := mask & -mask)
        mask ^= lowest
    return found


def union(masks: Iterable[int]) -> int:
    joined = 0
    for mask in masks:
        joined |= mask
    return joined


def covers(components: Iterable[int], mask: int) -> bool:
    return mask in map(mask.__and__, components)


def maximal(masks: Iterable[int], smallest: int = 1) -> Components:
    """Without the sets that lie inside another, or have fewer than `smallest` variables."""
    kept: list[int] = []
    for mask in sorted(set(masks), reverse=True):
        if mask.bit_count() >= smallest and not covers(kept, mask):
            kept.append(mask)
    return frozenset(kept)


def linked_groups(components: Iterable[int], inputs: int) -> list[Components]:
    """The components, gathered by the outputs that they share. Each group can be fitted alone."""
    groups: dict[int, list[int]] = {}
    for component in sorted(components):
        outputs, group = component & ~inputs, [component]
        for other in [other for other in groups if other & outputs]:
            outputs |= other
            group += groups.pop(other)
        groups[outputs] = group
    return [frozenset(group) for group in groups.values()]


def peel(components: Components, inputs: int) -> tuple[list[tuple[int, int]], Components]:
    """Take off, again and again, the outputs that only one component has. What is left are the loops.

    Each peeled pair is a component before and after; the outputs between them have a closed form.

    >>> peel(frozenset({0b011, 0b110}), inputs=0)[1], len(peel(frozenset({0b011, 0b110, 0b101}), inputs=0)[1])
    (frozenset(), 3)
    """
    peeled: list[tuple[int, int]] = []
    while True:
        once, shared = 0, inputs
        for component in components:
            shared |= once & component
            once |= component
        if not once & ~shared:
            return peeled, components
        peeled += [(component, component & shared) for component in sorted(components) if component & ~shared]
        components = maximal(component & shared for component in components if component & shared & ~inputs)


class Freedom:
    """Counts a model's parameters: for each set inside a component, the product of (states - 1)."""

    def __init__(self, states: Sequence[int]) -> None:
        # Each number of states, with the variables that have it.
        self._alike = [(n, mask_of(v for v, size in enumerate(states) if size == n)) for n in set(states)]
        self._cells: dict[int, int] = {}
        self._known: dict[Components, int] = {}

    def cells(self, mask: int) -> int:
        if mask not in self._cells:
            self._cells[mask] = math.prod(size ** (mask & alike).bit_count() for size, alike in self._alike)
        return self._cells[mask]

    def of(self, components: Components) -> int:
        """With the empty set counted as 1.

        >>> Freedom([2, 3, 4]).of(frozenset({0b011, 0b110}))
        15
        """
        if len(components) < 2:
            return self.cells(union(components))
        if components not in self._known:
            common = ~union(~component for component in components)
            left, count, factor = [component & ~common for component in components], 0, self.cells(common)
            # The sets with a variable, and those without. The loop takes the larger side: depth is limited.
            while len(left) > 1:
                variable = 1 << max(left).bit_length() - 1
                holding = [component ^ variable for component in left if component & variable]
                lacking = [component for component in left if not component & variable]
                lacking += [component for component in holding if not covers(lacking, component)]
                sides = (holding, self.cells(variable) - 1), (lacking, 1)
                (fewer, weight), (left, rest) = sorted(sides, key=lambda side: len(side[0]))
                count, factor = count + factor * weight * self.of(frozenset(fewer)), factor * rest
            self._known[components] = count + factor * self.cells(left[0])
        return self._known[components]
