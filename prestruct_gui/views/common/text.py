"""Users' text stays text. Qt and pyqtgraph would read it as HTML, and buttons as a shortcut."""

import html

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

WRAP_FROM = 60  # characters


def escape(text: str) -> str:
    """For pyqtgraph's titles, legends and axis labels, which are always HTML."""
    return html.escape(text).replace("\n", "<br>")


def tooltip(text: str) -> str:
    """For `setToolTip` and the ToolTipRole: shown as it is, and wrapped if long."""
    spacing = "pre-wrap" if any(len(line) > WRAP_FROM for line in text.splitlines()) else "pre"
    return f'<p style="white-space:{spacing}">{escape(text)}</p>' if text else ""


def literal(text: str) -> str:
    """For buttons, tabs and menus, where "&" marks a shortcut."""
    return text.replace("&", "&&")


class Label(QLabel):
    """Plain text. Kinds: title, large, heading, strong, muted, warning, error, dense, prestructured."""

    def __init__(self, text: str = "", kind: str = "", *, wrap: bool = False, tip: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("kind", kind)
        self.setWordWrap(wrap)
        self.setToolTip(tooltip(tip))


class ElidedLabel(Label):
    """One line that never widens its layout. The tooltip has the whole text."""

    def __init__(self, text: str = "", kind: str = "") -> None:
        super().__init__(text, kind, tip=text)

    def setText(self, text: str, *shorter: str) -> None:
        """The first of these that fits is drawn, or else as much as fits of the last."""
        self._forms = [" ".join(form.splitlines()) for form in (text, *shorter)]
        super().setText(self._forms[0])
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area, metrics = self.contentsRect(), self.fontMetrics()
        fitting = (form for form in self._forms if metrics.horizontalAdvance(form) <= area.width() + 1)
        text = metrics.elidedText(
            next(fitting, self._forms[-1]), Qt.TextElideMode.ElideRight, area.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


def set_kind(widget: QWidget, kind: str) -> None:
    """Give a widget that is already shown another look from the style sheet."""
    if widget.property("kind") != kind:
        widget.setProperty("kind", kind)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
