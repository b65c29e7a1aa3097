"""The text of a lesson. It is plain data, so it travels inside a project."""

from dataclasses import dataclass
from typing import Literal

Quantity = Literal["entropy", "transmission", "conditional", "significance", "weights", "error", "gap"]


@dataclass(frozen=True)
class Number:
    """A number to work out for the open project, formula and all."""

    quantity: Quantity
    output: str = ""
    inputs: tuple[str, ...] = ()
    given: tuple[str, ...] = ()


@dataclass(frozen=True)
class GuideStep:
    title: str
    text: str
    page: str = ""  # the page to open
    control: str = ""  # the control to point at
    numbers: tuple[Number, ...] = ()


@dataclass(frozen=True)
class Guide:
    title: str
    summary: str = ""
    steps: tuple[GuideStep, ...] = ()
    controls: tuple[str, ...] = ()  # what presentation mode keeps, beside what the steps point at
    credit: str = ""
