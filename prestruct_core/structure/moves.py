"""The steps up and down the lattice, for each kind of model.

They work on a *part*: one output's sets of predicting inputs, or all components of a neutral system.
"""

from collections.abc import Iterator
from itertools import combinations

from prestruct_core.structure.components import Components, covers, peel, singles, union
from prestruct_core.structure.search_options import Kind


class Moves:
    """
    >>> [sorted(part) for part in Moves("all", 0b111, neutral=False).up(frozenset({0b001, 0b010}))]
    [[1, 2, 4], [3]]
    """

    def __init__(self, kind: Kind, variables: int, neutral: bool) -> None:
        self._kind, self._variables, self._neutral = kind, variables, neutral
        self._smallest = 2 if neutral else 1  # a lone variable of a neutral system goes without saying

    def up(self, part: Components) -> Iterator[Components]:
        unused = singles(self._variables & ~union(part))
        match self._kind:
            case "all":
                added = [*([] if self._neutral else unused), *self._smallest_missing(part)]
            case "loopless" if self._neutral:
                added = list(self._completing(part))
            case "loopless":
                added = [union(part) | single for single in unused]
            case "disjoint":
                pieces = sorted(part) + (unused if self._neutral else [])
                added = [*([] if self._neutral else unused), *(a | b for a, b in combinations(pieces, 2))]
            case "chain" if part:
                added = [end | single for end in singles(_ends(part)) for single in unused]
            case "chain":
                added = [a | b for a, b in combinations(unused, 2)]
        return filter(None, (self.adding(part, mask) for mask in added))

    def adding(self, part: Components, mask: int) -> Components | None:
        """The least model of this kind that holds both; None if that is no step, or there is none."""
        if covers(part, mask):
            return None
        if self._kind == "loopless" and not self._neutral:
            return frozenset({union(part) | mask})
        if self._kind == "disjoint":
            mask |= union(component for component in part if component & mask)
        grown = frozenset([mask, *(component for component in part if component & ~mask)])
        return None if self._kind == "loopless" and peel(grown, 0)[1] else grown

    def down(self, part: Components) -> Iterator[Components]:
        for component in sorted(part):
            others = part - {component}
            for pieces in self._breakings(component, part):
                yield others | {piece for piece in pieces if self._stands(piece, others)}

    def _stands(self, piece: int, others: Components) -> bool:
        return piece.bit_count() >= self._smallest and not covers(others, piece)

    def _breakings(self, component: int, part: Components) -> Iterator[list[int]]:
        """Each way to replace a component by smaller ones."""
        variables = singles(component)
        match self._kind:
            case "all":
                yield [component ^ single for single in variables]
            case "loopless" if self._neutral:
                for a, b in combinations(variables, 2):
                    if not covers(part - {component}, a | b):
                        yield [component ^ a, component ^ b]
            case "loopless":
                yield from ([component ^ single] for single in variables)
            case "disjoint" if len(variables) == 1:
                yield []
            case "disjoint":
                for size in range(1, len(variables)):
                    for chosen in combinations(variables[1:], size - 1):
                        yield [piece := variables[0] | union(chosen), component ^ piece]
            case "chain" if len(variables) <= 2 and component & _ends(part):
                yield []

    def _smallest_missing(self, part: Components) -> Iterator[int]:
        """The sets of two or more that no component holds, though all their subsets are held."""
        present = singles(self._variables if self._neutral else union(part))
        held = set(present)
        while held:
            larger = [base | single for base in sorted(held) for single in present if single > base]
            larger = [mask for mask in larger if all(mask ^ single in held for single in singles(mask))]
            held = {mask for mask in larger if covers(part, mask)}
            yield from (mask for mask in larger if mask not in held)

    def _completing(self, part: Components) -> Iterator[int]:
        """For each pair not yet linked: the pair, with the variables that are linked to both."""
        linked = {single: union(c for c in part if c & single) for single in singles(self._variables)}
        return (a | b | linked[a] & linked[b] for a, b in combinations(linked, 2) if not linked[a] & b)


def _ends(chain: Components) -> int:
    """The variables that only one link of the chain has."""
    ends = 0
    for link in chain:
        ends ^= link
    return ends
