"""Starting Qt, and saying what is missing where it would abort."""

import ctypes
import os
import sys
from pathlib import Path

DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libx11-xcb1 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-image0 libxcb-randr0 libxcb-render-util0 libxcb-shape0 "
    "libxcb-xkb1 fonts-dejavu-core"
)
WITHOUT_WINDOW = "prestruct-cli works without a window."


def has_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def start_qt() -> None:
    # Pages are imported in a worker, which must never meet a Qt class that is only half set up.
    os.environ.setdefault("PYSIDE6_OPTION_LAZY", "0")
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtGui import QIcon
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        sys.exit(_missing_library(error))
    from prestruct_gui.theme import ICONS

    def explain(kind: QtMsgType, _context: object, text: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            print(_diagnose(text), file=sys.stderr, flush=True)
            os._exit(1)  # Qt aborts as soon as this returns

    qInstallMessageHandler(explain)
    application = QApplication(["prestruct"])
    qInstallMessageHandler(None)
    application.setStyle("Fusion")
    application.setApplicationName("Prestruct")
    application.setWindowIcon(QIcon(str(ICONS / "prestruct.svg")))


def _diagnose(qt_message: str) -> str:
    """Qt's own message blames libxcb-cursor0 whatever the cause."""
    from PySide6.QtCore import QLibraryInfo

    if sys.platform != "linux" or os.environ.get("QT_QPA_PLATFORM", "xcb") != "xcb":
        return f"Prestruct could not open its window. {qt_message}"
    if not has_display():
        return (
            "Prestruct needs a display for its window, and there is none (DISPLAY is not set).\n"
            f"Run it on a desktop, or connect with ssh -X. {WITHOUT_WINDOW}"
        )
    try:
        ctypes.CDLL(
            str(Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms/libqxcb.so"))
        )
    except OSError as error:
        return _missing_library(error)
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return f"Prestruct could not connect to the display {display}. Check that it is running. {WITHOUT_WINDOW}"


def _missing_library(error: Exception) -> str:
    return (
        f"Prestruct's window needs a system library that is missing: {error}\n"
        f"On Debian or Ubuntu, install Qt's libraries with:\n    sudo apt install {DEBIAN_PACKAGES}\n"
        f"{WITHOUT_WINDOW}"
    )
