"""Writing a file so that a failure leaves the old one whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from prestruct_core.errors import UserError


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """A temporary path, with the same suffix, whose file replaces `path` if the block ends without error."""
    target = Path(path).resolve()  # a link keeps pointing at the new contents
    temporary = target.with_name(f".{uuid4().hex[:12]}{target.suffix}")
    try:
        yield temporary
        with temporary.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        cause = error.strerror or error
        raise UserError(f"Could not write {path}: {cause}. Choose another place, or make room.") from error
    finally:
        with suppress(OSError):
            temporary.unlink()
