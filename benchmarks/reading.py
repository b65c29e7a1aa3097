"""Reading each format beside pandas, and binning beside scikit-learn."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import Case


def _numbers(rows: int, columns: int) -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns)).round(5)).add_prefix("x")


def _mixed(rows: int, columns: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    labels = {f"label{i}": rng.choice(["red", "green", "dark blue"], rows) for i in range(columns // 2 - 1)}
    return _numbers(rows, columns // 2).assign(**labels, day=pd.date_range("2020", periods=rows, freq="min"))


def _write(table: pd.DataFrame, path: Path) -> None:
    import pyarrow as pa
    import pyarrow.csv

    if path.suffix == ".xlsx":
        table.to_excel(path, index=False)
    elif path.suffix == ".parquet":
        table.to_parquet(path)
    elif path.suffix == ".arff":
        names = "".join(f"@attribute {name} numeric\n" for name in table)
        path.write_text(f"@relation table\n{names}@data\n{table.to_csv(index=False, header=False)}")
    else:
        pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path)


def _reading(
    make: Callable[[], pd.DataFrame], suffix: str, read: Callable[[Path], pd.DataFrame]
) -> Callable[[], Any]:
    folder = TemporaryDirectory()  # lives as long as the work does
    _write(make(), Path(folder.name, f"table{suffix}"))

    def work() -> tuple[tuple[int, int], float]:
        table = read(Path(folder.name, f"table{suffix}"))
        return table.shape, float(table["x1"].sum())

    return work


def _read_table(path: Path) -> pd.DataFrame:
    from prestruct_core import read_table

    return read_table(path)


def _scipy_arff(path: Path) -> pd.DataFrame:
    from scipy.io import arff

    return pd.DataFrame(arff.loadarff(path)[0])


def _same_table(ours: Any, theirs: Any) -> bool:
    return ours[0] == theirs[0] and bool(np.isclose(ours[1], theirs[1]))


def _our_bins(rows: int, columns: int) -> Callable[[], np.ndarray]:
    from prestruct_core.data.binning import bin_table
    from prestruct_core.data.roles import describe_columns
    from prestruct_core.steps import finish

    described = describe_columns(table := _numbers(rows, columns))
    return lambda: finish(bin_table(table, described)).codes[0]


def _their_bins(rows: int, columns: int) -> Callable[[], np.ndarray]:
    from sklearn.preprocessing import KBinsDiscretizer

    table = _numbers(rows, columns)
    binner = KBinsDiscretizer(5, encode="ordinal", quantile_method="averaged_inverted_cdf", random_state=0)
    return lambda: binner.fit_transform(table)[:, 0]


def cases() -> list[Case]:
    def reading(
        kind: str, suffix: str, make: Callable[..., pd.DataFrame], size: tuple[int, int], **peers: Any
    ) -> Case:
        set_up = partial(_reading, partial(make, *size), suffix)
        sides = {name.replace("_", " "): partial(set_up, read) for name, read in peers.items()}
        return Case(
            f"Read {kind}, {size[0]:,} x {size[1]:,}", partial(set_up, _read_table), sides, _same_table
        )

    def text(**options: Any) -> dict[str, Any]:
        return {
            "pandas": partial(pd.read_csv, **options),
            "pandas_with_pyarrow": partial(pd.read_csv, engine="pyarrow"),
        }

    return [
        reading("CSV of numbers", ".csv", _numbers, (100_000, 40), **text()),
        reading("CSV of numbers", ".csv", _numbers, (1_000_000, 100), **text()),
        reading("CSV of numbers", ".csv", _numbers, (2_000, 5_000), **text()),
        reading("CSV with labels and dates", ".csv", _mixed, (100_000, 20), **text(parse_dates=["day"])),
        *(
            reading("a workbook", ".xlsx", _mixed, size, pandas=partial(pd.read_excel, engine="calamine"))
            for size in ((2_000, 20), (20_000, 20), (2_000, 200))
        ),
        *(
            reading("Parquet", ".parquet", _numbers, size, pandas=pd.read_parquet)
            for size in ((100_000, 40), (1_000_000, 40), (100_000, 400))
        ),
        reading("ARFF", ".arff", _numbers, (100_000, 40), scipy=_scipy_arff),
        *(
            Case(
                f"Bin {size[0]:,} x {size[1]:,}",
                partial(_our_bins, *size),
                {"scikit-learn": partial(_their_bins, *size)},
                lambda ours, theirs: bool(np.mean(ours == theirs) > 0.99),
            )
            for size in ((100_000, 40), (2_000, 5_000))
        ),
    ]
