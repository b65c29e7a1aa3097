"""Any plot or diagram as a PNG, an SVG or a PDF."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QPointF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QImage,
    QPageSize,
    QPaintDevice,
    QPaintEngine,
    QPaintEngineState,
    QPainter,
    QPainterPath,
    QPdfWriter,
    QPixmap,
    QPolygonF,
    QTextItem,
    QTransform,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QAbstractItemView, QGraphicsView, QTableView, QWidget

from prestruct_core.atomic import atomic_path

FORMATS = ("png", "svg", "pdf")
SHARPNESS = 3  # image pixels for each pixel on the screen
MARGIN = 8
LARGEST = QSize(2_400, 2_400)


def figure_image(view: QWidget) -> QImage:
    with _whole(view) as page:
        image = QImage(page * SHARPNESS, QImage.Format.Format_RGB32)
        _draw(view, image, page, SHARPNESS)
    return image


def save_figure(view: QWidget, path: Path, kind: str) -> None:
    """Qt draws into memory, since its writers do not report a full disk."""
    buffer = QBuffer(view)
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if kind == "png":
        figure_image(view).save(buffer, "PNG")  # type: ignore[call-overload]
    else:
        with _whole(view) as page:
            _draw(view, (_svg if kind == "svg" else _pdf)(buffer, page, view.logicalDpiY(), path.stem), page)
    buffer.deleteLater()
    with atomic_path(path) as temporary:
        temporary.write_bytes(buffer.data().data())


def _svg(buffer: QBuffer, page: QSize, resolution: int, title: str) -> QPaintDevice:
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version cannot clip
    svg.setOutputDevice(buffer)
    svg.setResolution(resolution)
    svg.setSize(page)
    svg.setViewBox(QRect(QPoint(), page))
    svg.setTitle(title)
    return svg


def _pdf(buffer: QBuffer, page: QSize, resolution: int, title: str) -> QPaintDevice:
    pdf = QPdfWriter(buffer)
    pdf.setResolution(resolution)
    inches = QSizeF(page) / resolution
    pdf.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch))
    pdf.setPageMargins(QMarginsF())
    pdf.setTitle(title)
    return pdf


@contextmanager
def _whole(view: QWidget) -> Iterator[QSize]:
    """Enlarges the view to what it would have to scroll to, and gives the size of its page.

    A view that scrolls without scroll bars says how large it is with a method `whole_size`.
    """
    with ExitStack() as restore:
        shown = wanted = view.size()
        if isinstance(view, QAbstractItemView):
            wanted = _unscrolled(view, restore)
        elif hasattr(view, "whole_size"):
            wanted = view.whole_size()
        view.resize(wanted.boundedTo(LARGEST).expandedTo(shown))
        restore.callback(view.resize, shown)
        yield _area(view).size() + QSize(MARGIN, MARGIN) * 2


def _unscrolled(view: QAbstractItemView, restore: ExitStack) -> QSize:
    restore.callback(view.horizontalScrollBar().setValue, view.horizontalScrollBar().value())
    restore.callback(view.verticalScrollBar().setValue, view.verticalScrollBar().value())
    restore.callback(view.doItemsLayout)
    restore.callback(view.setHorizontalScrollBarPolicy, view.horizontalScrollBarPolicy())
    restore.callback(view.setVerticalScrollBarPolicy, view.verticalScrollBarPolicy())
    view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    view.horizontalScrollBar().setValue(0)
    view.verticalScrollBar().setValue(0)
    model = view.model()
    columns = model.columnCount() if isinstance(view, QTableView) else 1
    last = view.visualRect(model.index(model.rowCount() - 1, columns - 1))
    return view.size() - view.viewport().size() + QSize(last.right() + 1, last.bottom() + 1)


def _area(view: QWidget) -> QRect:
    return view.viewport().rect() if isinstance(view, QGraphicsView) else view.rect()


def _draw(view: QWidget, device: QPaintDevice, page: QSize, scale: int = 1) -> None:
    area = _area(view)
    with QPainter(device) as target:
        target.setRenderHint(QPainter.RenderHint.Antialiasing)
        target.fillRect(QRect(QPoint(), page * scale), view.palette().base())
        screen = _Screen(view, _Flattener(target, area, scale))
        with QPainter(screen) as painter:
            if not isinstance(view, QGraphicsView):
                view.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
                return
            # pyqtgraph's items then draw shapes in place of cached pictures.
            items = [item for item in view.scene().items() if hasattr(item, "setExportMode")]
            for item in items:
                item.setExportMode(True, {"antialias": True, "painter": painter})
            try:
                view.render(painter, QRectF(area), area)
            finally:
                for item in items:
                    item.setExportMode(False)


class _Flattener(QPaintEngine):
    """Passes drawing on in screen coordinates.

    Plots draw in the data's coordinates, with pens that ignore the scale. Many SVG readers turn such lines
    into blobs, and the six digits that Qt writes cannot tell dates apart.
    """

    def __init__(self, target: QPainter, area: QRect, scale: int) -> None:
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self._target, self._area = target, area
        self._transform, self._clip = QTransform(), QRectF()
        self._scale = QTransform.fromScale(scale, scale).translate(MARGIN, MARGIN)

    def begin(self, device: QPaintDevice) -> bool:
        return True

    def end(self) -> bool:
        return True

    def type(self) -> QPaintEngine.Type:
        return QPaintEngine.Type.User

    def updateState(self, state: QPaintEngineState) -> None:
        self._transform = state.transform()  # unlike the painter's own, it places child widgets

    def _follow(self) -> QTransform:
        """Takes over the painter's clip and opacity, and returns its transform."""
        source, widget = self.painter(), self.systemClip()
        clip = QRectF(self._area if widget.isEmpty() else widget.boundingRect())
        if source.hasClipping():
            clip &= self._transform.mapRect(source.clipBoundingRect())
        self._target.setTransform(self._scale)
        self._target.setOpacity(source.opacity())
        if clip != self._clip:
            self._target.setClipRect(clip)
            self._clip = clip
        return self._transform

    def drawPath(self, path: QPainterPath, filled: bool = True) -> None:
        transform, pen, brush = self._follow(), self.painter().pen(), self.painter().brush()
        stretch = 1 if pen.isCosmetic() else abs(transform.determinant()) ** 0.5
        pen.setWidthF(pen.widthF() * stretch or 1)
        pen.setCosmetic(False)
        if brush.gradient():
            self._target.setTransform(transform, True)
            self._target.fillPath(path, brush)
            self._target.setTransform(self._scale)
        self._target.setPen(pen)
        self._target.setBrush(brush if filled and not brush.gradient() else Qt.BrushStyle.NoBrush)
        self._target.drawPath(transform.map(path))

    def drawPolygon(self, points: Sequence[QPointF], mode: QPaintEngine.PolygonDrawMode) -> None:  # type: ignore[override]
        path = QPainterPath()
        path.addPolygon(QPolygonF([QPointF(point) for point in points]))
        if closed := mode != QPaintEngine.PolygonDrawMode.PolylineMode:
            path.closeSubpath()
        self.drawPath(path, closed)

    def drawTextItem(self, position: QPointF, item: QTextItem) -> None:  # type: ignore[override]
        self._target.setTransform(self._follow(), True)
        self._target.setPen(self.painter().pen())
        self._target.setFont(item.font())
        self._target.drawText(position, item.text())

    def drawPixmap(self, area: QRectF, pixmap: QPixmap, part: QRectF) -> None:  # type: ignore[override]
        # Enlarged here, since readers would blur a heatmap's cells into one another.
        transform, image = self._follow(), pixmap.copy(part.toAlignedRect()).toImage()
        turn = QTransform.fromScale(area.width() / image.width(), area.height() / image.height()) * transform
        shown = transform.mapRect(area)
        sharpness = min(SHARPNESS, 4000 / max(shown.width(), shown.height(), 1))
        self._target.setBrush(Qt.GlobalColor.black)  # in a PDF, an image takes the last brush's alpha
        self._target.drawPath(QPainterPath())
        self._target.drawImage(shown, image.transformed(turn * QTransform.fromScale(sharpness, sharpness)))


class _Screen(QPaintDevice):
    """Measures like the view, and draws through a flattener."""

    def __init__(self, view: QWidget, engine: QPaintEngine) -> None:
        super().__init__()
        self._view, self._engine = view, engine

    def paintEngine(self) -> QPaintEngine:
        return self._engine

    def metric(self, metric: QPaintDevice.PaintDeviceMetric) -> int:
        kinds = QPaintDevice.PaintDeviceMetric
        return {
            kinds.PdmWidth: self._view.width(),
            kinds.PdmHeight: self._view.height(),
            kinds.PdmDepth: 32,
            kinds.PdmDevicePixelRatio: 1,
            kinds.PdmDevicePixelRatioScaled: int(QPaintDevice.devicePixelRatioFScale()),
        }.get(metric, self._view.logicalDpiY())
