"""What each column is, and what it is used for."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Kind = Literal["continuous", "nominal", "time"]
Role = Literal["input", "output", "weight", "ignored"]
KIND_NAMES = {"continuous": "Number", "nominal": "Labels", "time": "Time"}
ROLE_NAMES = {"input": "Input", "output": "Output", "weight": "Row weight", "ignored": "Set aside"}


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    role: Role = "input"
    reason: str = ""  # why Prestruct set it aside; empty when the user did
    edges: tuple[float, ...] | None = None  # inner bin edges that the user placed


def names_with_role(columns: Iterable[Column], role: Role) -> tuple[str, ...]:
    return tuple(column.name for column in columns if column.role == role)
