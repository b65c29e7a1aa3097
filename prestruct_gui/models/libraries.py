"""Heavy imports, made by jobs so that the window need not wait for them."""

import threading
from importlib import import_module

from prestruct_core.steps import Progress, Steps

CORE = ("project.warming", "information.transmission", "discovery.automatic", "project.comparing")
LATER = ("networkx", "sklearn.ensemble", "sklearn.linear_model")  # for the lattice, and for the baselines

# Two threads that enter a library by different modules can each find the other's only half imported.
_one_at_a_time = threading.Lock()
_imported: set[str] = set()


def import_modules(*names: str) -> Steps[None]:
    for name in names:
        if name not in _imported:
            with _one_at_a_time:
                import_module(name)
            _imported.add(name)
            yield Progress("Getting ready")


def import_core() -> Steps[None]:
    return import_modules(*(f"prestruct_core.{name}" for name in CORE))
