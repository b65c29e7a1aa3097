"""A structure chosen from data, with its evidence."""

from dataclasses import dataclass

from prestruct_core.network.options import Style
from prestruct_core.structure.structure import Link, Relation, Structure


@dataclass(frozen=True)
class Constraints:
    """Links that the user insists on, or rules out."""

    required: frozenset[Link] = frozenset()
    forbidden: frozenset[Link] = frozenset()


@dataclass(frozen=True)
class Move:
    """One step through the lattice."""

    structure: Structure  # where the step arrives
    evidence: str  # a sentence for the user


@dataclass(frozen=True)
class Dropped:
    input: str
    output: str
    reason: str  # "no information", "nothing beyond cement"


@dataclass(frozen=True)
class Finer:
    """The search's own blocks, where cross-validation preferred coarser ones."""

    structure: Structure
    extra_error: float  # cross-validated, as a share of the suggested structure's; it may be below 0
    dropped: tuple[Dropped, ...] = ()


@dataclass(frozen=True)
class Suggestion:
    """A search yields one of these whenever its best changes, so it can be stopped at any moment."""

    path: tuple[Move, ...]  # from the starting structure to the suggested one
    dropped: tuple[Dropped, ...] = ()
    sizes: tuple[tuple[Relation, int], ...] = ()  # hidden units that a smooth network needs for each block
    style: Style = "smooth"
    dense_style: Style | None = None  # None until it has been tried
    coverage: str = ""  # what was left out, when the search could not be exhaustive
    finer: Finer | None = None

    @property
    def structure(self) -> Structure:
        return self.path[-1].structure
