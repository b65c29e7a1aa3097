"""The look of the window: light and dark colours, type size and line width."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QIcon, QPalette, QPen
from PySide6.QtWidgets import QApplication

RESOURCES = Path(str(files("prestruct_resources")))
ICONS = RESOURCES / "icons"
PRESENTATION_SCALE = 1.4
TYPE_SIZES = {"title": 2.4, "large": 1.3, "heading": 1.05}


@dataclass(frozen=True)
class Theme:
    """Colours by their job. The pairs dense/prestructured and positive/negative suit colour-blind readers."""

    dark: bool
    window: str  # behind the cards
    surface: str  # cards, tables, plots
    raised: str  # buttons under the pointer, alternate rows
    border: str
    faint: str  # pruned, disabled, not significant
    muted: str  # secondary text
    text: str
    accent: str
    accent_soft: str
    on_accent: str
    prestructured: str
    dense: str
    positive: str  # weights by sign
    negative: str
    highlight: str  # what the pointer is over, in linked views
    good: str
    warning: str
    error: str
    error_soft: str
    series: tuple[str, ...]  # for blocks, classes and further models
    scale: float = 1.0  # of type and lines; larger in presentation mode


LIGHT = Theme(
    dark=False,
    window="#f3f5f8",
    surface="#ffffff",
    raised="#f6f8fa",
    border="#dce1e8",
    faint="#a9b2bf",
    muted="#5d6879",
    text="#1c2430",
    accent="#1f66c9",
    accent_soft="#e3edfb",
    on_accent="#ffffff",
    prestructured="#1f66c9",
    dense="#d9730d",
    positive="#0f8b7d",
    negative="#b43c96",
    highlight="#e8a800",
    good="#1a7f4b",
    warning="#9a6400",
    error="#c0322b",
    error_soft="#fcebea",
    series=("#0f8b7d", "#7a56c9", "#c9476b", "#8a7a10", "#3b9bd1", "#a35c2e", "#5c9433", "#68758a"),
)
DARK = Theme(
    dark=True,
    window="#15181e",
    surface="#1e222a",
    raised="#252a34",
    border="#343b48",
    faint="#5f6a7c",
    muted="#9ca7b8",
    text="#e6eaf0",
    accent="#64a4f7",
    accent_soft="#233652",
    on_accent="#0d1624",
    prestructured="#64a4f7",
    dense="#f2a04b",
    positive="#3cc7b5",
    negative="#e483cc",
    highlight="#ffd24d",
    good="#56c98c",
    warning="#e8b84f",
    error="#ff8a80",
    error_soft="#43262a",
    series=("#3cc7b5", "#ab91f0", "#f0819f", "#cfc04e", "#7fcbf2", "#d9976a", "#93cc68", "#a3afc2"),
)


class _Notifier(QObject):
    changed = Signal()


_current = LIGHT
_notifier = _Notifier()
_icon_colours: dict[str, QColor] = {}  # changed in place, so that existing icons follow the theme


def current() -> Theme:
    return _current


def on_change(method: Callable[[], object]) -> None:
    """Call a QObject's method whenever the theme changes, for as long as that object lives."""
    _notifier.changed.connect(method)


def colour(name: str, alpha: float = 1.0) -> QColor:
    """A field of the theme, such as "dense", or "series3"; the series repeats."""
    if name.startswith("series"):
        result = QColor(_current.series[int(name.removeprefix("series")) % len(_current.series)])
    else:
        result = QColor(getattr(_current, name))
    result.setAlphaF(alpha)
    return result


def pen(name: str, width: float = 1.0, *, dashed: bool = False, alpha: float = 1.0) -> QPen:
    """A pen whose width ignores zoom, and grows in presentation mode."""
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    result = QPen(colour(name, alpha), width * _current.scale**2, style)
    result.setCosmetic(True)
    return result


def icon(name: str, colour_name: str = "text") -> QIcon:
    """A Material Design icon, such as "play", that follows the theme."""
    import qtawesome

    normal, disabled = (_icon_colours.setdefault(key, colour(key)) for key in (colour_name, "faint"))
    return qtawesome.icon(f"mdi6.{name}", color=normal, color_disabled=disabled)


def apply(dark: bool = False, presenting: bool = False) -> None:
    global _current
    _current = replace(DARK if dark else LIGHT, scale=PRESENTATION_SCALE if presenting else 1.0)
    font = QFont(_system_font())
    font.setPointSizeF(font.pointSizeF() * _current.scale)
    for name, shared in _icon_colours.items():
        shared.setRgba(colour(name).rgba())
    QApplication.setPalette(_palette())
    QApplication.setFont(font)
    _notifier.changed.emit()


def style_sheet() -> str:
    """For the main window. On the application, Qt would apply it anew at each step of building a page."""
    points = QApplication.font().pointSizeF()
    sizes = {name: f"{points * factor:.1f}pt" for name, factor in TYPE_SIZES.items()}
    hover = colour("accent").lighter(112).name()
    sheet = Template((RESOURCES / "window.qss").read_text("utf-8"))
    return sheet.substitute(asdict(_current) | sizes, accent_hover=hover, icons=ICONS.as_posix())


@cache
def _system_font() -> QFont:
    return QApplication.font()


def _palette() -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(colour("surface"), colour("window"))
    for name, roles in {
        "text": (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText),
        "surface": (role.Base, role.Button, role.ToolTipBase, role.Light),
        "raised": (role.AlternateBase,),
        "border": (role.Mid, role.Midlight, role.Dark),
        "muted": (role.PlaceholderText,),
        "accent": (role.Link, role.LinkVisited, role.Accent),
        "accent_soft": (role.Highlight,),
    }.items():
        for each in roles:
            palette.setColor(each, colour(name))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, colour("faint"))
    return palette
