"""Where compiled kernels are kept when Prestruct is installed read-only."""

import atexit
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path


def ensure_kernel_cache() -> None:
    """Call before numba is imported, which fails if neither the package nor the user's cache is writable."""
    if "NUMBA_CACHE_DIR" in os.environ or os.access(Path(__file__).parent, os.W_OK):
        return
    from platformdirs import user_cache_path

    folder = user_cache_path("prestruct", appauthor=False)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        folder = Path(tempfile.mkdtemp(prefix="prestruct-"))  # private, since numba runs what it finds there
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ["NUMBA_CACHE_DIR"] = str(folder)
