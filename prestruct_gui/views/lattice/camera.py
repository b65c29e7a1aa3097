"""Which part of a lattice is in sight, and how large."""

import numpy as np

from prestruct_gui.views.lattice.node import CARD_HEIGHT, CARD_WIDTH, UPRIGHT_HEIGHT, UPRIGHT_WIDTH

SMALLEST_WHOLE, LEGIBLE, LARGEST = 0.5, 0.8, 3.0  # scales
GAPS, COLUMN_GAPS = (9, 13), (18, 8)  # between cards, across and down
WIDEST_CARD = 300
MARGIN = 8


class Camera:
    """Places are in columns and rows. `in_columns` is a list in two columns of wide cards."""

    def __init__(self, may_stand: bool) -> None:
        self._may_stand, self.upright = may_stand, False
        self.places, self.in_columns = np.zeros((0, 2)), False
        self.size, self.type_size = np.ones(2), 1.0
        self.scale, self.centre = 1.0, np.zeros(2)
        self.steered = False  # once the user has zoomed or panned, the view is theirs

    @property
    def card(self) -> np.ndarray:
        """A card's width and height in pixels."""
        return self._plain_card() * (self.scale, max(self.scale, 0.3))

    def points(self) -> np.ndarray:
        return (self.places - self.centre) * self.pitch() + self.size / 2

    def pitch(self) -> np.ndarray:
        """Pixels from node to node. They spread into spare room, so a wide lattice is no sliver."""
        room, least = self._room(), self._least_pitch()
        shown = np.minimum(self._extent(), np.maximum(room // (least * self.scale), 1))
        spread = room / (shown if self.in_columns else self._extent())
        return np.clip(spread, least * self.scale, least * max(self.scale, 1) * 1.4)

    def sight(self) -> tuple[np.ndarray, np.ndarray]:
        """Where the part in sight begins and how long it is, as shares of the whole, across and down."""
        span = self._room() / self.pitch()
        return (self.centre - span / 2 - self._bounds()[0] + 0.5) / self._extent(), span / self._extent()

    def whole_size(self) -> np.ndarray:
        """The size of a view that would show every card legibly."""
        needed = self._extent() * self._least_pitch() * max(self.scale, not self.in_columns) + MARGIN + 1
        return np.maximum(self.size, needed * (not self.in_columns, 1))

    def frame(self, focus: int | None) -> None:
        """Show as much as stays legible, with this node in sight."""
        if not self.steered:
            self._turn_cards()
            across, down = self._fitting_scales()
            whole, part = min(across, down, 1.45 * self.type_size), LEGIBLE * self.type_size
            legible = next((scale for scale in (whole, min(down, part)) if scale >= SMALLEST_WHOLE), part)
            self.scale = self._column_scale() if self.in_columns else legible
            self.centre = self.centre if focus is None else self.places[focus]
        self.reveal(focus)

    def reveal(self, node: int | None) -> None:
        """It also keeps the view from straying beyond the lattice."""
        reach = np.maximum(self._room() / 2 / self.pitch() - 0.5, 0)
        if node is not None:
            self.centre = np.clip(self.centre, self.places[node] - reach, self.places[node] + reach)
        if self.in_columns and not self.steered:  # whole rows, so that no card is cut
            self.centre = np.round(self.centre - reach + 0.01) + reach
        low, high = self._bounds()
        slack = np.maximum((high - low) / 2 - reach, 0)
        self.centre = np.clip(self.centre, (low + high) / 2 - slack, (low + high) / 2 + slack)

    def scroll(self, rows: float) -> None:
        self.centre = self.centre + np.array([0, rows])
        self.reveal(None)

    def pan(self, pixels: np.ndarray) -> None:
        self.centre, self.steered = self.centre - pixels / self.pitch(), True
        self.reveal(None)

    def zoom(self, factor: float, around: np.ndarray) -> None:
        offset = around - self.size / 2
        self.centre = self.centre + offset / self.pitch()
        self.scale = float(np.clip(self.scale * factor, min(*self._fitting_scales(), 1), LARGEST))
        self.pan(offset)

    def show_all(self) -> None:
        self.scale = min(*self._fitting_scales(), LARGEST)
        self.pan(np.zeros(2))

    def _turn_cards(self) -> None:
        """Upright, where all cards then fit at a clearly larger size."""
        self.upright = False
        lying = min(self._fitting_scales())
        self.upright = self._may_stand and not self.in_columns and lying < self.type_size
        self.upright = self.upright and min(self._fitting_scales()) > max(1.15 * lying, LEGIBLE)

    def _room(self) -> np.ndarray:
        return np.maximum(self.size - MARGIN, 1)

    def _bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The second column keeps its room while it is empty, so that the first never jumps aside."""
        places = self.places if len(self.places) else np.zeros((1, 2))
        return places.min(axis=0), np.maximum(
            places.max(axis=0), (1 if self.in_columns else -np.inf, -np.inf)
        )

    def _extent(self) -> np.ndarray:
        low, high = self._bounds()
        return high - low + 1

    def _column_scale(self) -> float:
        return min(max(self.size[0] / 490, 0.92 * self.type_size), 1.2 * self.type_size)

    def _plain_card(self) -> np.ndarray:
        if self.upright:
            return np.array([UPRIGHT_WIDTH, UPRIGHT_HEIGHT])
        wide = min((self.size[0] - MARGIN) / 2 / self._column_scale() - COLUMN_GAPS[0], WIDEST_CARD)
        return np.array([max(wide, 40) if self.in_columns else CARD_WIDTH, CARD_HEIGHT])

    def _least_pitch(self) -> np.ndarray:
        return self._plain_card() + (COLUMN_GAPS if self.in_columns else GAPS)

    def _fitting_scales(self) -> list[float]:
        """At which everything fits across, and down."""
        return (self._room() / (self._extent() * self._least_pitch())).tolist()
