import pytest

from prestruct_gui.views.data.import_dialog import ImportDialog


@pytest.fixture
def previewed(qtbot):
    """`previewed(source)` opens the dialog; `previewed()` waits for it to read again."""
    dialogs = []

    def preview(source=None):
        if source is not None:
            dialogs.append(ImportDialog(source))
            dialogs[-1].open()
        qtbot.waitUntil(lambda: not dialogs[-1].runner.running, timeout=30_000)
        return dialogs[-1]

    return preview


def test_an_ambiguous_file_cannot_be_imported_until_its_doubt_is_settled(previewed, qtbot):
    dialog = previewed("Report\n\na;b\n1.234;-200\n2.500;6\n")
    assert "“1.234”" in dialog.doubts.text() and not dialog.confirm.isEnabled()
    assert "Report" in dialog.notes.toPlainText()
    dialog.choices["decimal"].chosen.emit(",")
    qtbot.keyClicks(dialog.gap_codes, "-200\r")
    previewed()
    with qtbot.waitSignal(dialog.imported) as imported:
        dialog.confirm.click()
    assert imported.args[0].table.sum().tolist() == [3734, 6]


def test_a_likely_gap_code_is_one_click_away(previewed):
    dialog = previewed("a,b\n1,-999\n2,-999\n3,4\n")
    dialog.likely_gaps.click()
    assert previewed().reading.table["b"].isna().sum() == 2 and not dialog.likely_gaps.isVisible()
    dialog.reject()


def test_an_error_shows_in_place_and_an_option_mends_it(previewed, tmp_path):
    (path := tmp_path / "a.csv").write_text("a,b\n")
    dialog = previewed(path)
    assert "no rows" in dialog.preview.hint.text() and not dialog.confirm.isEnabled()
    dialog.header_row.setValue(0)
    assert previewed().reading.table.shape == (1, 2)
    dialog.reject()


def test_a_double_click_on_a_line_makes_it_the_header(previewed):
    dialog = previewed("a,b\nc,d\ne,f\n")
    dialog.lines.cellDoubleClicked.emit(1, 0)
    assert list(previewed().reading.table) == ["c", "d"]
    dialog.reject()
