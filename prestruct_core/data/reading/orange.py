"""Orange's .tab header: a line of names, a line of types and a line of roles; or one line such as cD#name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from prestruct_core.data.reading.header import Header, unique_names
from prestruct_core.data.reading.result import Findings, Line

_NOT_NOMINAL = ("", "c", "continuous", "n", "numeric", "t", "time", "s", "string", "text")
_ROLES = re.compile(r"((class|c|meta|m|ignore|i|weight|w|\S+=(\\ |\S)*)( +|$))*")
_PREFIXED = re.compile(r"([cmi]?)([CDTS]?)#(.+)")


@dataclass(frozen=True)
class Flags:
    nominal: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    weights: str | None = None


def orange_header(head: Sequence[Line], found: Findings) -> tuple[Header, Flags] | None:
    if len(head) < 2 or found.options.header_row not in (None, 1):
        return None
    first, types, roles = ([cell.strip() for cell in line.cells] for line in (*head, Line(0, ["?"]))[:3])
    prefixed = [_PREFIXED.fullmatch(name) for name in first]
    if any(match and match[2] for match in prefixed):
        parts = [
            match.groups() if match else ("", "", name) for match, name in zip(prefixed, first, strict=True)
        ]
        roles, types, first = ([part[i].lower() if i < 2 else part[i] for part in parts] for i in range(3))
        data_from = 2
    elif found.separator == "\t" and _are_types(types) and all(_ROLES.fullmatch(role) for role in roles):
        data_from = 4
    else:
        return None
    columns = list(zip_longest(unique_names(first, Findings(found.options)), types, roles, fillvalue=""))[
        : len(first)
    ]

    def having(*flags: str) -> tuple[str, ...]:
        return tuple(name for name, _, role in columns if set(role.split()) & set(flags))

    nominal = tuple(name for name, kind, _ in columns if kind not in _NOT_NOMINAL)
    weights = next(iter(having("weight", "w")), None)
    declared = Flags(nominal, having("class", "c"), having("meta", "m", "ignore", "i"), weights)
    return Header(tuple(first), 1, data_from), declared


def _are_types(cells: list[str]) -> bool:
    """A nominal column's type is "d", or its labels with blanks between them."""
    named = [cell for cell in cells if cell in (*_NOT_NOMINAL, "d", "discrete")]
    return (
        (any(named) or all(cells)) and bool(cells) and all(" " in cell for cell in cells if cell not in named)
    )
