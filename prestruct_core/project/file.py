"""The .prestruct file: a zip of JSON, Parquet tables and plain arrays. docs/project-file.md describes it."""

import io
import zipfile
import zlib
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from prestruct_core.atomic import atomic_path
from prestruct_core.data.limits import MAX_CELLS
from prestruct_core.data.values import as_labels
from prestruct_core.errors import UserError
from prestruct_core.network.model import Model
from prestruct_core.project.packing import Bulk, pack, unpack
from prestruct_core.project.project import Project

FORMAT = 1
INDEX = "project.json"
MAX_INDEX_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 8_000_000_000
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, pa.ArrowException),
    *(ValueError, TypeError, LookupError),
)


def save_project(project: Project, path: str | Path) -> None:
    with atomic_path(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:

        def store(value: Bulk, place: str) -> str:
            name = f"{place}.npy" if isinstance(value, np.ndarray) else f"{place}.parquet"
            with archive.open(name, "w", force_zip64=True) as member:
                if isinstance(value, np.ndarray):
                    np.save(member, value, allow_pickle=False)
                else:
                    _write_table(value, member)
            return name

        index = msgspec.json.encode({"format": FORMAT, "project": pack(project, store)})
        archive.writestr(zipfile.ZipInfo(INDEX), index, zipfile.ZIP_DEFLATED, compresslevel=1)
    pa.default_memory_pool().release_unused()


def load_project(path: str | Path) -> Project:
    path = Path(path)
    try:
        file = path.open("rb")
    except OSError as error:
        raise UserError(f"Could not open {path}: {error.strerror}.") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            project = _read_project(archive, path.name)
        _check_project(project)
    except UserError:
        raise
    except DAMAGE as error:
        raise UserError(
            f"{path.name} is damaged, or is not a Prestruct project ({str(error)[:200]}). Open another copy."
        ) from error
    pa.default_memory_pool().release_unused()
    return project


def _read_project(archive: zipfile.ZipFile, name: str) -> Project:
    _check_size(sum(member.file_size for member in archive.infolist()), MAX_UNPACKED_BYTES, "bytes")
    _check_size(archive.getinfo(INDEX).file_size, MAX_INDEX_BYTES, "bytes of settings and results")
    index = msgspec.json.decode(archive.read(INDEX), type=dict)
    if (version := msgspec.convert(index["format"], int)) > FORMAT:
        raise UserError(
            f"{name} was saved by a newer Prestruct (format {version}; this one reads up to {FORMAT}). "
            "Update Prestruct to open it."
        )

    def fetch(member: str, kind: type) -> Bulk:
        # Reading a member whole is what checks its checksum.
        if kind is np.ndarray:
            return np.lib.format.read_array(io.BytesIO(archive.read(member)), allow_pickle=False)
        return _to_frame(_read_table(pa.py_buffer(archive.read(member))))

    return unpack(index["project"], Project, fetch)


def _write_table(frame: pd.DataFrame, member: object) -> None:
    # Parquet has one type for a column; cells of several types are labels to Prestruct anyway.
    mixed = [
        name for name, dtype in frame.dtypes.items() if dtype == np.dtype(object) and _is_mixed(frame[name])
    ]
    if mixed:
        frame = frame.copy(deep=False)
        for name in mixed:
            frame[name] = pd.Categorical.from_codes(*as_labels(frame[name]))
    table = pa.Table.from_pandas(frame)
    texts = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
    pq.write_table(table, member, compression="snappy", use_dictionary=texts, write_statistics=False)


def _is_mixed(cells: pd.Series) -> bool:
    return pd.api.types.infer_dtype(cells).startswith("mixed") and not isinstance(cells.iloc[0], tuple)


def _read_table(buffer: pa.Buffer) -> pa.Table:
    """Sizes are checked first, since a few bytes of Parquet can stand for very many cells or long texts."""
    file = pq.ParquetFile(buffer)
    groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
    chunks = [group.column(i) for group in groups for i in range(group.num_columns)]
    _check_size(sum(chunk.num_values for chunk in chunks), MAX_CELLS, "cells")
    size = sum(chunk.total_uncompressed_size for chunk in chunks)
    _check_size(size, MAX_UNPACKED_BYTES, "bytes")
    texts = [field.name for field in file.schema_arrow if field.type in (pa.string(), pa.large_string())]
    table = pq.ParquetFile(buffer, read_dictionary=texts).read()
    for cells in (cells for name in texts for cells in table[name].chunks):
        size += pc.sum(pc.binary_length(cells.dictionary).take(cells.indices), min_count=0).as_py()
    _check_size(size, MAX_UNPACKED_BYTES, "bytes")
    return table.cast(file.schema_arrow)


def _to_frame(table: pa.Table) -> pd.DataFrame:
    frame = table.to_pandas()
    for field in table.schema:
        if pa.types.is_list(field.type):
            frame[field.name] = pd.Series(map(tuple, table[field.name].to_pylist()), frame.index, object)
    return frame


def _check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise UserError(f"The project unpacks to {size:,} {unit}; the limit is {limit:,}.")


def _check_project(project: Project) -> None:
    """The parts must fit each other: the kernels trust their indices."""
    names = [column.name for column in project.columns]
    _require(names and names == list(project.table) and len(set(names)) == len(names), "columns")
    if structure := project.structure:
        ends = (set(structure.inputs), set(structure.outputs))
        _require(ends == (set(project.inputs), set(project.outputs)), "structure")
    if analysis := project.analysis:
        for rows in (analysis.train_rows, analysis.test_rows):
            in_range = rows.dtype.kind in "iu" and ((rows >= 0) & (rows < len(project.table))).all()
            _require(rows.ndim == 1 and in_range, "rows")
    if comparison := project.comparison:
        _require(analysis and _fits(comparison.dense) and _fits(comparison.prestructured), "networks")


def _fits(model: Model) -> bool:
    layout, encoding = model.layout, model.encoding
    return (
        (layout.n_features, layout.n_targets) == (len(encoding.features), len(encoding.unit_names))
        and all(
            len(block.units) == layout.depth > 0
            and min(block.units) > 0
            and all(0 <= i < layout.n_features for i in block.features)
            and all(0 <= i < layout.n_targets for i in block.targets)
            for block in layout.blocks
        )
        and (model.parameters.shape, model.parameters.dtype) == ((layout.n_parameters,), np.float32)
    )


def _require(holds: object, part: str) -> None:
    if not holds:
        raise ValueError(f"its {part} and the rest of it do not match")
