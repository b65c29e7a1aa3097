"""OCCAM's input files: declared variables, rows with optional weights, test rows and rebinning rules."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from prestruct_core.data.limits import check_size
from prestruct_core.data.reading.declared import Declared
from prestruct_core.data.reading.result import Reading
from prestruct_core.errors import UserError
from prestruct_core.steps import Progress, Steps

_GROUP = re.compile(r"([^();,]+)\(([^();]+)\)")
_CHUNK_CELLS = 1_000_000


@dataclass
class _Variable:
    line: int
    name: str
    cardinality: int
    role: int  # 0 skips the column, 1 is an input, 2 an output
    abbreviation: str
    excluded: str | None = None
    groups: dict[str, str] | None = None  # each listed value's new state; "*" takes the rest
    chunks: list[pa.Array] = field(default_factory=list)

    @property
    def used(self) -> bool:
        """A rule with one group only selects rows."""
        return self.role > 0 and (self.groups is None or len(set(self.groups.values())) > 1)


def is_occam(head: str) -> bool:
    return bool(re.search(r"(^\ufeff?|[\r\n])[ \t]*:(nominal|data)[ \t]*([#\r\n]|$)", head))


def read_occam(text: str) -> Steps[Reading]:
    text = re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))
    lines = re.sub("#.*", "", text).split("\n")
    notes: list[str] = []
    variables, start = _read_header(lines, notes)
    check_size(len(lines) - start, len(variables))
    numbers, weights, test_line = yield from _read_rows(lines, start, variables)
    kept, columns = np.ones(len(numbers), bool), {}
    for variable in variables:
        yield Progress("Reading the variables")
        if variable.role:
            columns[variable.name] = _rebinned(variable, numbers)
            kept &= columns[variable.name].codes >= 0
    if not kept[numbers < test_line].any():
        raise UserError("The rebinning rules in the file's header leave no data row. Check their values.")
    if not kept.all():
        notes.append(f"The rebinning rules leave out {np.count_nonzero(~kept):,} of {len(kept):,} rows.")
        columns = {name: cells[kept].remove_unused_categories() for name, cells in columns.items()}
    used = [variable for variable in variables if variable.used]
    table = pd.DataFrame({variable.name: columns[variable.name] for variable in used})
    weight_name = None
    if (weights != 1).any():
        weight_name = "frequency" + "_" * max(
            len(name) - 8 if name.startswith("frequency") else 0 for name in table
        )
        table[weight_name] = weights[kept]
    directed = len({variable.role for variable in used}) > 1
    outputs = tuple(variable.name for variable in used if directed and variable.role == 2)
    test_rows = int(np.count_nonzero(numbers[kept] > test_line))
    abbreviations = {variable.name: variable.abbreviation for variable in used}
    Declared(abbreviations, outputs, weight_name, len(table) - test_rows if test_rows else None).attach(table)
    return Reading(table, notes=tuple(notes), outputs=outputs, weights=weight_name, test_rows=test_rows)


def _read_header(lines: list[str], notes: list[str]) -> tuple[list[_Variable], int]:
    """The variables, and the number of the `:data` line."""
    variables: list[_Variable] = []
    directive, skipped = "", []
    for number, line in enumerate(lines, 1):
        line = line.strip()
        if line.startswith(":"):
            directive = line.split()[0]
            if directive == ":data":
                break
            if directive not in (":nominal", ":no-frequency"):
                skipped.append(directive)
        elif line and directive == ":nominal":
            variables.append(_read_variable(line, number, variables))
        elif line and not directive:
            raise UserError(
                f"Line {number}: “{line[:40]}” comes before any directive. Start a comment with #."
            )
    else:
        raise UserError(f"The file ends at line {len(lines)} without a :data line, so it has no rows.")
    if not any(variable.used for variable in variables):
        raise UserError(f"Line {number}: no variable of type 1 or 2 is declared under :nominal before :data.")
    if skipped:
        notes.append(f"Skipped these directives, with their values: {', '.join(dict.fromkeys(skipped))}.")
    return variables, number


def _read_variable(line: str, number: int, earlier: list[_Variable]) -> _Variable:
    name, cardinality, role, abbreviation, rule = [*map(str.strip, line.split(",", 4)), "", "", "", ""][:5]
    problem = ""
    if line.count(",") < 3 or not name:
        problem = (
            "a variable needs four fields: name, cardinality, type, abbreviation. Is :data missing above?"
        )
    elif role not in ("0", "1", "2"):
        problem = f"the type of “{name}” must be 0 (skip), 1 (input) or 2 (output), not “{role}”."
    elif role == "0":
        return _Variable(number, name, 0, 0, abbreviation)
    elif not cardinality.isdecimal() or not int(cardinality):
        problem = f"the cardinality of “{name}” must be a whole number above 0, not “{cardinality}”."
    elif not re.fullmatch(r"[A-Za-z][A-Za-z0-9']*", abbreviation):
        problem = (
            f"the abbreviation of “{name}” must be a letter and then letters or digits, not “{abbreviation}”."
        )
    abbreviation = abbreviation[:8].capitalize()
    for other in earlier:
        if other.role and other.abbreviation == abbreviation:
            problem = problem or f"the abbreviation “{abbreviation}” is already taken on line {other.line}."
        elif other.role and other.name == name:
            name = f"{name} ({abbreviation})"
    if problem:
        raise UserError(f"Line {number}: {problem}")
    variable = _Variable(number, name, int(cardinality), int(role), abbreviation)
    rule = re.sub(r"\s", "", rule)
    groups = [_GROUP.fullmatch(group) for group in rule[1:-1].removesuffix(";").split(";")]
    if excluded := re.fullmatch(r"exclude\(([^(),]+)\)", rule):
        variable.excluded = excluded[1]
    elif re.fullmatch(r"[^][(),;]+", rule):
        variable.groups = {rule: rule}
    elif rule[:1] + rule[-1:] == "[]" and all(groups):
        listed = [(value, group[1]) for group in filter(None, groups) for value in group[2].split(",")]
        variable.groups = dict(reversed(listed))  # a value listed twice goes to its first group
    elif rule:
        raise UserError(
            f"Line {number}: “{rule}” is not a rebinning rule. "
            "Write exclude(v), one value to keep, or groups like [low(1,2);high(*)]."
        )
    return variable


def _read_rows(
    lines: list[str], start: int, variables: list[_Variable]
) -> Steps[tuple[np.ndarray, np.ndarray, int]]:
    """Fill the variables' chunks. Returns each row's line and weight, and the line of `:test`."""
    numbers, weights, test_line = [], [], len(lines) + 1
    size = max(1, _CHUNK_CELLS // len(variables))
    for first in range(start, len(lines), size):
        yield Progress("Reading the rows", first / len(lines))
        text = pa.array(lines[first : first + size], pa.string())
        text = pc.utf8_trim_whitespace(pc.replace_substring(text, ",", " "))
        directives = pc.starts_with(text, ":").to_numpy(zero_copy_only=False)
        for place in np.flatnonzero(directives):
            if (directive := text[place].as_py()) == ":test" and test_line > len(lines):
                test_line = first + int(place) + 1
            elif directive != ":no-frequency":
                raise UserError(
                    f"Line {first + place + 1}: only one :test may follow :data, not “{directive}”."
                )
        places = np.flatnonzero((pc.binary_length(text).to_numpy() > 0) & ~directives)
        rows = pc.ascii_split_whitespace(text.take(places))
        numbers.append(first + places + 1)
        starts, counts, tokens = rows.offsets.to_numpy()[:-1], np.diff(rows.offsets.to_numpy()), rows.values
        for short in np.flatnonzero(counts < len(variables))[:1]:
            raise UserError(
                f"Line {numbers[-1][short]}: this row has {counts[short]} values, "
                f"but {len(variables)} variables are declared."
            )
        for position, variable in enumerate(variables):
            if variable.role:
                variable.chunks.append(_encoded(tokens, starts + position))
        weighted = counts > len(variables)
        weights.append(np.ones(len(places)))
        weights[-1][weighted] = _weights(
            tokens.take(starts[weighted] + len(variables)), numbers[-1][weighted]
        )
    if not any((chunk < test_line).any() for chunk in numbers):
        raise UserError(f"Line {start}: no rows follow :data.")
    return np.concatenate(numbers), np.concatenate(weights), test_line


def _encoded(tokens: pa.StringArray, places: np.ndarray) -> pa.DictionaryArray:
    """Most files hold single digits, which are far quicker to encode as bytes."""
    _, ends, letters = tokens.buffers()
    if not len(tokens) or np.frombuffer(ends, np.int32)[len(tokens)] != len(tokens):
        return tokens.take(places).dictionary_encode()
    encoded = pa.array(np.frombuffer(letters, np.uint8).take(places)).dictionary_encode()
    values = pa.array(map(chr, encoded.dictionary.to_pylist()), pa.string())
    return pa.DictionaryArray.from_arrays(encoded.indices, values, safe=False)


def _weights(tokens: pa.Array, lines: np.ndarray) -> np.ndarray:
    values = pd.to_numeric(tokens.to_numpy(zero_copy_only=False), errors="coerce").astype(float)
    for bad in np.flatnonzero(~np.isfinite(values) | (values < 0))[:1]:
        raise UserError(
            f"Line {lines[bad]}: “{tokens[bad]}” follows the last variable, so it is the row's weight, "
            "which must be a number of 0 or more."
        )
    return values


def _rebinned(variable: _Variable, lines: np.ndarray) -> pd.Categorical:
    """The variable's states, with a gap in each row that its rule drops."""
    encoded = pa.chunked_array(variable.chunks).unify_dictionaries().combine_chunks()
    codes, values = encoded.indices.to_numpy(), encoded.dictionary.to_pylist()
    if variable.groups is not None:
        states = [variable.groups.get(value, variable.groups.get("*")) for value in values]
    elif len(values) > variable.cardinality:
        line = lines[np.argmax(codes == variable.cardinality)]
        raise UserError(
            f"Line {line}: “{values[variable.cardinality]}” is one value too many for “{variable.name}”, "
            f"whose cardinality on line {variable.line} is {variable.cardinality}."
        )
    else:
        states = [None if value == variable.excluded else value for value in values]
    labels = sorted(set(filter(None, states)))
    place = {label: i for i, label in enumerate(labels)}
    recoded = np.array([place.get(state or "", -1) for state in states], np.int32)
    return pd.Categorical.from_codes(recoded.take(codes), dtype=_categories(tuple(labels)), validate=False)


@lru_cache(16)
def _categories(labels: tuple[str, ...]) -> pd.CategoricalDtype:
    """Slow to make, and most variables have the same."""
    return pd.CategoricalDtype(pd.Index(labels, "str"))
