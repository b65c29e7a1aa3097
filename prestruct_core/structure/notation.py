"""OCCAM's names for models, such as `IV:ABZ:CZ`: writing them, and reading them back."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from prestruct_core.errors import UserError
from prestruct_core.structure.components import Components, mask_of, maximal, members, union
from prestruct_core.structure.structure import Structure

_LONGEST = 8  # letters in an abbreviation


class Notation:
    """Variables are numbered inputs first. With no outputs the system is neutral.

    >>> notation = Notation(["a", "b", "blast furnace slag"], ["z"])
    >>> notation.name(notation.parse("ZBA : blast furnace slag, z"))
    'IV:ABZ:BlastfurZ'
    """

    def __init__(
        self, inputs: Sequence[str], outputs: Sequence[str], declared: Mapping[str, str] = {}
    ) -> None:
        self.names = (*inputs, *outputs)
        self.neutral = not outputs
        self.first_output = 0 if self.neutral else len(inputs)
        self.inputs = (1 << self.first_output) - 1
        self.everything = (1 << len(self.names)) - 1
        self.abbreviations = _abbreviate(self.names, declared)
        self._by_abbreviation = {short: i for i, short in enumerate(self.abbreviations)}
        self._all_capitals = "".join(self.abbreviations).isupper()  # then case cannot matter
        self._by_name = {name: i for i, name in enumerate(self.names)}

    @property
    def legend(self) -> dict[str, str]:
        return dict(zip(self.abbreviations, self.names, strict=True))

    @property
    def example(self) -> str:
        """A model name that shows the form."""
        first, second, third = [*self.abbreviations[: self.first_output or None], "", "", ""][:3]
        if self.neutral:
            return first + second + f":{second}{third}" * bool(third)
        output = self.abbreviations[-1]
        return f"IV:{first}{second}{output}" + f":{third}{output}" * bool(third)

    def legend_of(self, models: Iterable[Components]) -> dict[str, str]:
        """The part of the legend that these models need: abbreviations that are not plainly the name."""
        used = union(component for model in models for component in model)
        pairs = ((self.abbreviations[variable], self.names[variable]) for variable in members(used))
        return {short: name for short, name in pairs if short.lower() != name.lower()}

    def name(self, model: Components) -> str:
        lone = members(self.everything & ~self.inputs & ~union(model))
        components = [members(component) for component in model]
        lead = [] if self.neutral or any(c & self.inputs == self.inputs for c in model) else ["IV"]
        if self.neutral and len(lone) > 1:
            lead, lone = ["IVI"], []
        components += [[variable] for variable in lone]
        components.sort(key=None if self.neutral else lambda variables: (variables[-1], variables))
        return ":".join(
            lead + ["".join(self.abbreviations[v] for v in variables) for variables in components]
        )

    def parse(self, text: str) -> Components:
        """A component is a run of abbreviations, or column names between commas. `IV` may be left out."""
        if text.strip().lower() in ("top", "bottom") and text.strip() not in self._by_abbreviation:
            return maximal([self.everything] if text.strip().lower() == "top" else [], smallest=2)
        masks = []
        for number, component in enumerate(map(str.strip, text.split(":")), 1):
            if not component:
                raise UserError(f"Component {number} of the model “{text}” is empty. {self._help()}")
            keyword = "IVI" if self.neutral else "IV"
            if component == keyword or (
                component.upper() == keyword and component not in self._by_abbreviation
            ):
                continue
            variables = self._variables(component, text)
            if len(set(variables)) < len(variables):
                raise UserError(f"The component “{component}” of the model “{text}” names a variable twice.")
            if not mask_of(variables) & ~self.inputs and mask_of(variables) != self.inputs:
                raise UserError(
                    f"The component “{component}” of the model “{text}” has no output. "
                    f"Add one, such as {self.abbreviations[-1]}. IV stands for all inputs."
                )
            masks.append(mask_of(variables))
        return maximal((mask for mask in masks if mask & ~self.inputs), smallest=2)

    def blocks(self, model: Components) -> list[tuple[str, ...]]:
        """The components by column name."""
        return [tuple(self.names[v] for v in variables) for variables in sorted(map(members, model))]

    def structure(self, model: Components) -> Structure:
        """The network of a directed model: each component's inputs are a block that feeds its outputs."""
        inputs, outputs = self.names[: self.first_output], self.names[self.first_output :]
        blocks = self.blocks(model)
        fed = {out: [set(block).difference(outputs) for block in blocks if out in block] for out in outputs}
        return Structure.from_blocks(inputs, fed)

    def _variables(self, component: str, text: str) -> list[int]:
        variables = []
        for piece in map(str.strip, component.split(",")):
            words = re.findall(r"\S[^A-Z\s]*", piece.upper() if self._all_capitals else piece)
            unknown = [word for word in words if word not in self._by_abbreviation]
            if piece in self._by_name and (unknown or "," in component):
                variables.append(self._by_name[piece])
            elif unknown:
                where = "" if unknown[0] == text else f" in the model “{text}”"
                raise UserError(f"“{unknown[0]}”{where} is not a variable. {self._help()}")
            else:
                variables += [self._by_abbreviation[word] for word in words]
        return variables

    def _help(self) -> str:
        entries = [short if short == name else f"{short} ({name})" for short, name in self.legend.items()]
        listed = ", ".join(entries if len(entries) <= 24 else [*entries[:20], "…", *entries[-3:]])
        return f"Write a model like {self.example}, with these variables: {listed}."


def _abbreviate(names: Sequence[str], declared: Mapping[str, str]) -> tuple[str, ...]:
    """A capital and then no other, so that a run of abbreviations splits at its capitals."""
    wanted = []
    for number, name in enumerate(names, 1):
        letters = re.sub(r"[^A-Za-z0-9']", "", unicodedata.normalize("NFKD", declared.get(name, str(name))))
        letters = letters if letters[:1].isalpha() else f"V{letters or number}"
        ending = letters[len(letters.rstrip("0123456789")) :][-5:]  # sensor_reading_12 keeps its number
        wanted.append((letters.removesuffix(ending)[: _LONGEST - len(ending)] + ending).capitalize())
    # A column that is named like its abbreviation has the first claim to it.
    chosen, taken = list(wanted), set(wanted)
    numbers: dict[str, count[int]] = {}
    for i in sorted(range(len(names)), key=lambda i: wanted[i] != names[i]):
        if wanted[i] in numbers:
            chosen[i] = next(short for n in numbers[wanted[i]] if (short := f"{wanted[i]}{n}") not in taken)
            taken.add(chosen[i])
        else:
            numbers[wanted[i]] = count(2)
    return tuple(chosen)
