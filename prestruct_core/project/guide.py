"""The text of a lesson. It is plain data, so it travels inside a project."""

from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Literal

EXAMPLES = ("two-sines", "noisy-friedman", "xor", "proxy", "wrong-cut", "few-rows", "diabetes", "wine")

PageName = Literal["data", "structure", "training", "models", "experiments", "predict"]
Blocks = dict[str, tuple[tuple[str, ...], ...]]  # of some outputs, by name
Quantity = Literal["entropy", "transmission", "conditional", "significance", "weights", "error", "gap"]


@dataclass(frozen=True)
class Number:
    """A number to work out for the open project, formula and all."""

    quantity: Quantity
    output: str = ""
    inputs: tuple[str, ...] = ()
    given: tuple[str, ...] = ()


@dataclass(frozen=True)
class Action:
    """What a step asks the learner to do, for the button that does it for them."""

    label: str
    structure: Literal["suggested", "dense"] | None = None
    blocks: Blocks = field(default_factory=dict)
    penalty: float | None = None
    rows: int | None = None
    train: bool = False


@dataclass(frozen=True)
class GuideStep:
    title: str
    text: str
    page: PageName | None = None  # to open
    control: str = ""  # to point at
    select: str = ""  # the entry to choose in that menu or list
    numbers: tuple[Number, ...] = ()
    action: Action | None = None


@dataclass(frozen=True)
class Guide:
    title: str
    summary: str = ""
    steps: tuple[GuideStep, ...] = ()
    controls: tuple[str, ...] = ()  # further pages and controls that presentation mode keeps
    credit: str = ""

    @property
    def needed(self) -> frozenset[str]:
        """The names of all pages and controls that presentation mode keeps."""
        named = (name for step in self.steps for name in (step.page, step.control) if name)
        return frozenset((*named, *self.controls))


def example_file(name: str, suffix: str = ".toml") -> Path:
    return Path(str(files("prestruct_resources"))) / "lessons" / f"{name}{suffix}"
