"""A message in place, instead of a dialog."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QPushButton

from prestruct_gui.models.session import Message, describe_error
from prestruct_gui.views.common.controls import button, icon_button, row
from prestruct_gui.views.common.text import Label, set_kind

MAX_CHARACTERS = 600


class MessageBar(QFrame):
    """Hidden until it has something to say."""

    visibility_changed = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.message: Message | None = None
        self.label = Label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: list[QPushButton] = []
        self._actions = row()
        layout = row((self.label, 1), self._actions, icon_button("close", "dismiss", "Dismiss", self.clear))
        layout.setContentsMargins(12, 5, 6, 5)
        self.setLayout(layout)
        self.hide()

    def show_message(self, message: Message | None) -> None:
        self.message = message
        while self.buttons:
            old = self.buttons.pop()
            old.hide()
            old.deleteLater()
        if message:
            text = message.text
            self.label.setText(text if len(text) <= MAX_CHARACTERS else f"{text[:MAX_CHARACTERS]}…")
            set_kind(self, "problem" if message.problem else "info")
            for title, action in message.actions:
                self.buttons.append(button(title, "message_action", partial(self._act, action)))
                self._actions.addWidget(self.buttons[-1])
        self.setVisible(message is not None)
        self.visibility_changed.emit(message is not None)

    def show_text(self, text: str) -> None:
        self.show_message(Message(text))

    def show_error(self, error: BaseException) -> None:
        self.show_message(Message(describe_error(error), problem=True))

    def clear(self) -> None:
        self.show_message(None)

    def _act(self, action: Callable[[], object]) -> None:
        self.clear()
        action()
