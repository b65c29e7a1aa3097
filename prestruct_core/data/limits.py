"""The sizes past which a table is refused."""

from prestruct_core.errors import UserError

MAX_CELLS = 250_000_000
MAX_COLUMNS = 20_000
MAX_TEXT_BYTES = 5_000_000_000
MAX_WORKBOOK_BYTES = 1_000_000_000  # unpacked; a sheet is held in memory cell by cell
MAX_CLASSES = 200  # of one output
MAX_BINS = 100


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise UserError(
            f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}. Keep fewer columns."
        )
    if rows * columns > MAX_CELLS:
        raise UserError(
            f"The table has about {rows:,} rows of {columns:,} columns; the limit is {MAX_CELLS:,} cells. "
            "Open a sample of its rows."
        )
