"""Every export of a project, written into one folder: all of it, or nothing."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from prestruct_core.errors import UserError
from prestruct_core.export.arrays import mask_arrays, safetensors_bytes, weight_arrays, write_arrays
from prestruct_core.export.description import Description, describe
from prestruct_core.network.model import Model
from prestruct_core.project.new_rows import gap_codes
from prestruct_core.project.project import Project
from prestruct_core.steps import Progress, Steps

PROJECT_FILE = "project.prestruct"
_NETWORK_FILES = (
    *(f"{stem}.npz" for stem in ("masks", "weights")),
    *(f"{stem}_layer{i}.csv" for stem in ("masks", "weights") for i in (1, 2, 3)),
    *("network.json", "model.safetensors", "model.onnx", "model.py", "model_torch.py"),
)
_FILES = (*_NETWORK_FILES, "report.html", "analysis.py", *(f"dense/{name}" for name in _NETWORK_FILES))


def files_in_the_way(folder: Path, with_project: bool = True) -> list[Path]:
    """What an export would replace or remove. An earlier export goes whole, since a mix of two misleads."""
    names = (*_FILES, PROJECT_FILE) if with_project else _FILES
    try:
        return [folder / name for name in names if (folder / name).exists()]
    except OSError as error:
        raise _cannot_write(folder, error) from error


def export_project(
    project: Project, folder: Path | str, *, overwrite: bool = False, with_project: bool = True
) -> Steps[list[Path]]:
    """Returns the files written. Before training, these are the masks alone."""
    folder = Path(folder)
    if project.structure is None or project.analysis is None:
        raise UserError("There is no network to export yet. Choose the outputs and a structure first.")
    old = files_in_the_way(folder, with_project)
    if old and not overwrite:
        raise UserError(f"{folder} already holds {old[0].name}. Choose another folder, or overwrite it.")
    if folders := [path for path in old if path.is_dir()]:
        raise UserError(f"{folders[0]} is a folder. Move it away, or export somewhere else.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".exporting-", dir=folder) as temporary:
            yield from _write_all(project, Path(temporary), with_project)
            moves = {folder / p.relative_to(temporary): p for p in Path(temporary).rglob("*") if p.is_file()}
            for parent in {path.parent for path in moves}:
                parent.mkdir(exist_ok=True)
            _swap(moves, old, Path(temporary))
    except OSError as error:
        raise _cannot_write(folder, error) from error
    return sorted(moves)


def _swap(moves: dict[Path, Path], old: list[Path], attic: Path) -> None:
    """Old files out and new ones in; undone if one cannot move, as when a spreadsheet holds it open."""
    renames = [(path, attic / f"old{i}") for i, path in enumerate(old)] + [(b, a) for a, b in moves.items()]
    for done, (source, target) in enumerate(renames):
        try:
            source.replace(target)
        except BaseException:
            for earlier_source, earlier_target in reversed(renames[:done]):
                earlier_target.replace(earlier_source)
            raise


def _cannot_write(folder: Path, error: OSError) -> UserError:
    return UserError(f"Cannot export to {folder}: {error.strerror or error}. No file there was changed.")


def _write_all(project: Project, folder: Path, with_project: bool) -> Steps[None]:
    from prestruct_core.export.report import report_html
    from prestruct_core.export.script import analysis_source
    from prestruct_core.project.file import save_project
    from prestruct_core.project.stages import blueprint

    if project.comparison:
        for model, place in (
            (project.comparison.prestructured, folder),
            (project.comparison.dense, folder / "dense"),
        ):
            yield from write_network(model, describe(model, project.columns, gap_codes(project)), place)
        (folder / "report.html").write_text((yield from report_html(project)), "utf-8")
        (folder / "analysis.py").write_text(analysis_source(project), "utf-8")
    else:
        model = blueprint(project)
        yield from write_arrays(model, mask_arrays(model), folder, "masks")
    if with_project:
        yield Progress(f"Writing {PROJECT_FILE}")
        save_project(project, folder / PROJECT_FILE)


def write_network(model: Model, description: Description, folder: Path) -> Steps[None]:
    from prestruct_core.export.onnx_graph import onnx_bytes
    from prestruct_core.export.source_files import numpy_source, torch_source

    folder.mkdir(exist_ok=True)
    masks, weights = mask_arrays(model), weight_arrays(model)
    yield from write_arrays(model, masks, folder, "masks")
    yield from write_arrays(model, weights, folder, "weights")
    contents = {
        "network.json": lambda: json.dumps(description, ensure_ascii=False).encode(),
        "model.safetensors": lambda: safetensors_bytes(model, description),
        "model.onnx": lambda: onnx_bytes(model, description),
        "model.py": lambda: numpy_source(description, weights).encode(),
        "model_torch.py": lambda: torch_source(description, weights, masks).encode(),
    }
    for name, content in contents.items():
        yield Progress(f"Writing {name}")
        (folder / name).write_bytes(content())
