"""Lesson files, and the projects that they open."""

from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Literal

import msgspec
import pandas as pd

from prestruct_core.data.examples import Recipe, generate
from prestruct_core.errors import UserError
from prestruct_core.network.options import NetworkOptions
from prestruct_core.project.guide import Guide
from prestruct_core.project.project import Project, Settings

EXAMPLES = ("two-sines", "noisy-friedman", "xor", "proxy", "wrong-cut", "few-rows", "diabetes", "wine")


@dataclass(frozen=True)
class Lesson:
    """A guide, and the data and settings that it starts from. With no data, it fits the open table."""

    guide: Guide
    recipe: Recipe | None = None
    table: Literal["diabetes", "wine"] | None = None
    settings: Settings = field(default_factory=Settings)
    network: NetworkOptions = field(default_factory=NetworkOptions)


def example_lesson(name: str) -> Lesson:
    if name not in EXAMPLES:
        raise UserError(f"There is no example called {name!r}. Choose from {', '.join(EXAMPLES)}.")
    return read_lesson(Path(str(files("prestruct_resources") / "lessons" / f"{name}.toml")))


def read_lesson(path: Path) -> Lesson:
    try:
        return msgspec.toml.decode(path.read_bytes(), type=Lesson)
    except (OSError, ValueError) as error:
        raise UserError(f"{path.name} is not a lesson file: {error}.") from error


def example_project(name: str) -> Project:
    return lesson_project(example_lesson(name), name)


def lesson_project(lesson: Lesson, name: str) -> Project:
    from prestruct_core.project.stages import new_project

    if lesson.recipe:
        table, outputs = generate(lesson.recipe, lesson.settings.seed), lesson.recipe.output_names
    else:
        table = _diabetes() if lesson.table == "diabetes" else _wine()
        outputs = (table.columns[-1],)
    project = new_project(table, outputs, name=name, settings=lesson.settings)
    return replace(project, network=lesson.network, recipe=lesson.recipe, guide=lesson.guide)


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
