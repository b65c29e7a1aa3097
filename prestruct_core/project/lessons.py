"""Lesson files, and the projects that they open."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import msgspec
import pandas as pd

from prestruct_core.data.examples import Recipe, generate
from prestruct_core.errors import UserError
from prestruct_core.network.options import NetworkOptions
from prestruct_core.project.guide import EXAMPLES, Action, Blocks, Guide, example_file
from prestruct_core.project.project import Project, Settings
from prestruct_core.structure.structure import Structure

MAX_BYTES = 1_000_000


@dataclass(frozen=True)
class Lesson:
    """A guide, and the data and settings that it starts from. With no data, it fits the open table."""

    guide: Guide
    recipe: Recipe | None = None
    table: Literal["diabetes", "wine"] | None = None
    settings: Settings = field(default_factory=Settings)
    network: NetworkOptions = field(default_factory=NetworkOptions)
    blocks: Blocks = field(default_factory=dict)  # the structure to start from, in place of the suggested one


def read_lesson(path: Path) -> Lesson:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError("it is far too large")
        written = tomllib.loads(path.read_text("utf-8-sig"))
        lesson = msgspec.convert(written, Lesson)
    except (OSError, ValueError, RecursionError) as error:
        raise UserError(f"{path.name} cannot be read as a lesson: {error}.") from error
    if key := next(_unknown_keys(written, msgspec.to_builtins(lesson)), None):
        raise UserError(
            f"{path.name} has the key {key!r}, which means nothing in that place. Check its spelling."
        )
    return lesson


def example_project(name: str | Path, own: Project | None = None) -> Project:
    """One of EXAMPLES, or a lesson file. A lesson that brings no data is added to the project `own`."""
    from prestruct_core.project.opening import new_project

    if name not in EXAMPLES and not isinstance(name, Path) and not name.endswith(".toml"):
        raise UserError(f"There is no example called {name!r}. Choose from {', '.join(EXAMPLES)}.")
    path = example_file(str(name)) if name in EXAMPLES else Path(name)
    lesson = read_lesson(path)
    if lesson.recipe:
        table, outputs = generate(lesson.recipe, lesson.settings.seed), lesson.recipe.output_names
    elif lesson.table:
        table = _diabetes() if lesson.table == "diabetes" else _wine()
        outputs = (table.columns[-1],)
    elif own:
        return replace(own, guide=lesson.guide)
    else:
        raise UserError(f"{path.name} brings no data. Open a table first, and then this lesson.")
    project = new_project(table, outputs, name=path.stem, settings=lesson.settings)
    chosen = _with_blocks(project, lesson.blocks) if lesson.blocks else None
    return replace(project, chosen=chosen, network=lesson.network, recipe=lesson.recipe, guide=lesson.guide)


def redrawn(project: Project, recipe: Recipe, seed: int) -> dict[str, Any]:
    """The changes that give the project fresh data. Roles and a chosen structure stay, if they still fit."""
    from prestruct_core.data.roles import describe_columns

    table = generate(recipe, seed)
    old = project.recipe
    same = old and (old.inputs, old.outputs) == (recipe.inputs, recipe.outputs)
    kept = {column.name: column for column in project.columns if same and not column.reason}
    columns = tuple(kept.get(c.name, c) for c in describe_columns(table, recipe.output_names))
    settings = replace(project.settings, seed=seed)
    if settings.split_column and settings.split_column not in table:
        settings = replace(settings, split="random", split_column=None)
    changes = {"recipe": recipe, "table": table, "columns": columns, "settings": settings, "chosen": None}
    if old and not set(old.output_names) & set(recipe.output_names):
        changes["guide"] = None  # it speaks of outputs that are gone
    drawn = Project(project.name, table, columns)
    if (
        (chosen := project.chosen)
        and chosen.outputs == drawn.outputs
        and set(chosen.used_inputs) <= set(drawn.inputs)
    ):
        changes["chosen"] = Structure.from_blocks(drawn.inputs, chosen.blocks)
    return changes


def action_changes(project: Project, action: Action) -> dict[str, Any]:
    """The changes that a step's button makes. Training is left to the caller."""
    changes: dict[str, Any] = {}
    if action.rows and project.recipe:
        changes |= redrawn(project, replace(project.recipe, rows=action.rows), project.settings.seed)
    if action.penalty is not None:
        changes["network"] = replace(project.network, penalty=action.penalty)
    if action.structure:
        changes["chosen"] = (
            Structure.dense(project.inputs, project.outputs) if action.structure == "dense" else None
        )
    if action.blocks:
        changes["chosen"] = _with_blocks(project, action.blocks)
    return changes


def _with_blocks(project: Project, blocks: Blocks) -> Structure:
    if absent := [name for name in blocks if name not in project.outputs]:
        raise UserError(f"The lesson needs {absent[0]!r} to be an output.")
    current = project.structure or Structure.dense(project.inputs, project.outputs)
    return Structure.from_blocks(project.inputs, {**current.blocks, **blocks})


def _unknown_keys(written: Any, understood: Any) -> Iterator[str]:
    if isinstance(written, dict):
        for key, value in written.items():
            yield from _unknown_keys(value, understood[key]) if key in understood else [key]
    elif isinstance(written, list):
        for pair in zip(written, understood, strict=True):
            yield from _unknown_keys(*pair)


def _diabetes() -> pd.DataFrame:
    from sklearn.datasets import load_diabetes

    names = {
        "bmi": "body mass index",
        "bp": "blood pressure",
        "s1": "total cholesterol",
        "s2": "LDL",
        "s3": "HDL",
        "s4": "cholesterol / HDL",
        "s5": "log triglycerides",
        "s6": "blood sugar",
        "target": "progression",
    }
    return load_diabetes(as_frame=True, scaled=False).frame.rename(columns=names)


def _wine() -> pd.DataFrame:
    from sklearn.datasets import load_wine

    wine = load_wine(as_frame=True)
    table = wine.data.rename(columns={"od280/od315_of_diluted_wines": "OD280/OD315"})
    table.columns = table.columns.str.replace("_", " ")
    return table.assign(cultivar=wine.target.map({0: "first", 1: "second", 2: "third"}))
