import pytest
from driver import open_menu
from PySide6.QtGui import QGuiApplication

from losslab.gui.kit.entry import Complaint
from losslab.gui.kit.sheet import HEADING


@pytest.fixture
def user(preset_user):
    preset_user.click(preset_user.window.page.examples.fold)
    return preset_user


def complaint(user):
    bubble = user.window.findChild(Complaint)
    return bubble.text() if bubble and bubble.isVisible() else ""


@pytest.mark.parametrize(("typed", "meant"), [("1,5", 1.5), ("−2", -2), ("1e-3", 0.001), ("1/4", 0.25)])
def test_typing_does_what_was_meant(user, page, store, typed, meant):
    user.enter(user.cell(page.weights.grid, 2, 3), typed)
    assert store.scene.b.tolist() == [0, 0, meant]
    assert not page.weights.grid.editor.isVisible()


@pytest.mark.parametrize("typed", ["cat", "nan", "inf", "1e999", "1,000", "1.7e308"])
def test_bad_input_is_refused_in_place(user, page, store, typed):
    before = store.scene.W
    user.enter(user.cell(page.weights.grid, 0, 0), typed)
    assert typed in complaint(user) or "overflow" in complaint(user)
    assert page.weights.grid.editor.isVisible()
    user.keys("Esc")
    assert store.scene.W is before
    assert "1.0" in page.weights.grid.written
    assert not complaint(user)


def test_a_setting_refuses_a_value_out_of_range(user, page, store):
    field = page.objective.margin.field
    user.enter(field, "-1")
    assert "at least 0" in complaint(user)
    user.click(page.scores.title)
    page.scores.grid.setFocus()
    assert (store.scene.objective.margin, field.text()) == (1, "1")
    user.enter(field, "10")
    assert "car 13.50" in page.pieces.plot.written  # 6.4 + 7.1


def test_keys_and_wheel_change_the_number(user, page, store):
    cell = user.cell(page.examples.grid, 0, 0)
    user.click(cell)
    user.keys("Up", "Up", "Down", "Shift+Up")
    user.scroll(cell, -3)
    assert store.scene.examples.x[0, 0] == 2.8
    user.keys("Right", "Ctrl+Down", "Down")
    assert store.scene.examples.x[1, 1] == 0.9
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert store.scene.examples.x[:2].tolist() == [[2, 1, 1], [1, 1, 0]]


def test_tab_goes_on_to_the_next_cell_while_typing(user, page, store):
    user.click(user.cell(page.scores.grid, 0, 2))
    user.type("7")
    user.keys("Tab")
    user.type("8")
    user.keys("Return")
    assert store.scene.result.scores[:2].round(9).tolist() == [[3.2, 5.1, 7], [8, 4.9, 2]]


def test_changing_a_label(user, page):
    user.click(user.cell(page.examples.grid, 0, 3))
    user.pick(open_menu()[0], "car")
    assert "cat 0.00" in page.pieces.plot.written


def test_names_show_as_typed(user, page):
    user.double_click(user.cell(page.weights.grid, 0, HEADING))
    user.type("<b>&")
    user.keys("Return")
    assert "<b>& 2.90" in page.pieces.plot.written
    assert page.pieces.plot.x_title == "weight W[<b>&, x₀]"


def test_a_class_cannot_take_another_s_name(user, page, store):
    user.double_click(user.cell(page.scores.grid, HEADING, 0))
    user.type("car")
    user.keys("Return")
    assert "already a class" in complaint(user)
    assert store.scene.classes == ("cat", "car", "frog")


def test_adding_and_removing(user, page, store):
    for thing in ("Example", "Class", "Feature"):
        user.choose(page.scores.add, thing)
    assert (store.scene.examples.x.shape, store.scene.W.shape) == ((4, 4), (4, 4))
    user.click(user.cell(page.weights.grid, 0, 0))
    user.choose(page.weights.more, "Remove feature “x₀”")
    user.choose(page.weights.more, "Remove class “cat” and its examples")
    user.choose(page.scores.more, "Remove example")
    assert (store.scene.examples.x.shape, store.scene.classes) == ((2, 3), ("car", "frog", "class 3"))
    user.keys(*["Ctrl+Z"] * 6)
    assert "5.27, slope −0.33" in page.bowl.plot.written


def test_pasting_a_block_grows_the_table(user, page, store):
    QGuiApplication.clipboard().setText("1\t2\t3\t4\r\n5\t6,5\t7\t8\r\n")
    user.click(user.cell(page.scores.grid, 2, 0))
    user.keys("Ctrl+V")
    assert store.scene.result.scores.round(9).tolist() == [
        [3.2, 5.1, -1.7, 0],
        [1.3, 4.9, 2, 0],
        [1, 2, 3, 4],
        [5, 6.5, 7, 8],
    ]


def test_a_bad_paste_names_its_cell_and_changes_nothing(user, page, store):
    QGuiApplication.clipboard().setText("1\t2\n3\tNaN")
    user.click(user.cell(page.weights.grid, 0, 0))
    user.keys("Ctrl+V")
    assert "row 2, column 2" in complaint(user)
    assert not store.unsaved


def test_scaling_and_tiny_weights(user, page):
    user.click(page.weights.scale)
    assert {"cat 4.80", "car 0.00", "frog 23.80"} <= set(page.pieces.plot.written)
    user.click(page.weights.tiny)
    assert page.scores.grid.written[-2:] == ["2.00", "1.10"]  # C - 1 and ln C


def test_undo_works_from_inside_a_field(user, page, store):
    user.enter(page.objective.margin.field, "10")
    user.keys("Down")
    assert store.scene.objective.margin == 9.9
    user.keys("Ctrl+Z")
    assert page.objective.margin.field.text() == "1"


def test_a_half_typed_step_size_is_the_one_that_is_used(user, page, store):
    user.click(page.descent.step_size.field)
    user.type("0.5")
    user.click(page.descent.step)
    user.idle()
    assert store.scene.W[1, 0] == pytest.approx(2.1)


def test_down_takes_the_number_and_moves_on(user, page, store):
    user.click(user.cell(page.weights.grid, 0, 0))
    user.type("7")
    user.keys("Down")
    user.type("8")
    user.keys("Return")
    assert store.scene.W[:, 0].tolist() == [7, 8, 1.4]


@pytest.mark.parametrize("name", ["scores", "weights", "examples"])
def test_a_copied_table_or_cell_pastes_back_unchanged(user, page, store, name):
    grid = getattr(page, name).grid
    user.click(user.cell(grid, 0, 0))
    for copy in (grid.copy, lambda: user.keys("Ctrl+C")):
        copy()
        user.keys("Ctrl+V")
        assert not complaint(user)
        assert (store.scene.W.shape, page.formula.canvas.written[-1]) == ((3, 3), "5.27")


def test_a_block_pasted_into_an_open_cell_goes_to_the_table(user, page, store):
    QGuiApplication.clipboard().setText("1\t2\n3\t4\n")
    user.double_click(user.cell(page.weights.grid, 0, 0))
    user.keys("Ctrl+V")
    assert store.scene.W[:2, :2].tolist() == [[1, 2], [3, 4]]
