"""Parquet files, whose columns come with their types."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from prestruct_core.data.limits import check_size
from prestruct_core.data.reading.header import unique_names
from prestruct_core.data.reading.interpret import without_gap_codes
from prestruct_core.data.reading.result import Findings, Reading, listed, quoted
from prestruct_core.errors import UserError
from prestruct_core.steps import Progress, Steps

BATCH_CELLS = 4_000_000


def read_parquet(path: Path, found: Findings) -> Steps[Reading]:
    values = []
    try:
        with pq.ParquetFile(path) as file:
            rows, fields = file.metadata.num_rows, list(file.schema_arrow)
            check_size(rows, len(fields))
            if odd := [field.name for field in fields if _is_compound(field.type)]:
                found.notes.append(
                    f"Skipped {listed([quoted(name) for name in odd])}: lists, records or bytes."
                )
            names = [f.name for f in fields if f.name not in odd and not f.name.startswith("__index_level_")]
            if not rows or not names:
                raise UserError("There are no rows of data.")
            distinct, step = list(dict.fromkeys(names)), BATCH_CELLS // rows + 1
            names = []
            for start in range(0, len(distinct), step):
                yield Progress("Reading columns", start / len(distinct))
                part = file.read(distinct[start : start + step])
                names += part.column_names
                values += [_values(column, found) for column in part.columns]
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"The Parquet file is damaged ({error}). Export it again.") from error
    table = pd.DataFrame(dict(zip(unique_names(names, found), values, strict=True)), copy=False)
    return Reading(table, options=replace(found.options, encoding=None, separator=None, header_row=None))


def _is_compound(kind: pa.DataType) -> bool:
    binary = pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_fixed_size_binary(kind)
    return binary or pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType)


def _values(column: pa.ChunkedArray, found: Findings) -> np.ndarray | pd.Series:
    kind = column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return column.cast(pa.timestamp("us"), safe=False).to_numpy()
    if pa.types.is_time(kind) or pa.types.is_duration(kind):
        micro = pa.time64("us") if pa.types.is_time(kind) else pa.duration("us")
        return column.cast(micro, safe=False).cast(pa.int64()).to_numpy() / 3.6e9  # hours, as from text
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        numbers = column if pa.types.is_integer(kind) else column.cast(pa.float64())
        return np.require(without_gap_codes(numbers.to_numpy(), found), requirements="W")
    labels = pd.Series(column.cast(pa.string()), dtype="str")
    labels = labels.str.capitalize() if pa.types.is_boolean(kind) else labels
    labels = labels.mask(labels.isin(["", *found.options.gap_codes]))
    return labels.astype("category") if pa.types.is_dictionary(kind) else labels
