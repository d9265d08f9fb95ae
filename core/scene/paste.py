"""Pasting a block of spreadsheet cells or a printed array into a table of the scene, which grows to hold it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from losslab.core.base import numerals
from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Refusal
from losslab.core.scene import reshape
from losslab.core.scene.edits import moved, with_weights
from losslab.core.scene.printed import is_printed, printed_cells
from losslab.core.scene.scene import Scene

MOST_CELLS = 200_000
MOST_ADDED = 2_000  # rows or columns that one paste may add


@dataclass(frozen=True, eq=False)
class Block:
    """Numbers, with the headings that were copied along with them, if any."""

    values: Floats
    row_names: Sequence[str] = ()
    column_names: Sequence[str] = ()
    is_vector: bool = False  # printed with one pair of brackets, so it could be a row or a column

    def without(self, headings: Sequence[str]) -> "Block":
        """Drop the columns with these headings: results that were copied along with the inputs."""
        kept = [index for index, name in enumerate(self.column_names) if name not in headings]
        return Block(self.values[:, kept], self.row_names, [self.column_names[i] for i in kept]) if kept else self

    def place(self, row: int, column: int) -> tuple[slice, slice]:
        return slice(row, row + len(self.values)), slice(column, column + self.values.shape[1])


def _divided(text: str) -> list[list[str]]:
    """Read cells divided by tabs, as spreadsheets copy them, or else by semicolons, commas or spaces."""
    lines = [line for line in text.splitlines() if line.strip()]
    separator = next((mark for mark in ("\t", ";", ", ") if mark in text), None)
    if separator is None and any(map(_divided_by_commas, lines)):
        separator = ","
    return [[cell.strip() for cell in line.split(separator)] for line in lines]


def read_block(text: str) -> Block:
    printed = is_printed(text)
    rows, is_vector = printed_cells(text) if printed else (_divided(text), False)
    if sum(map(len, rows)) > MOST_CELLS:
        raise Refusal("At most {most} cells can be pasted at once.", most=f"{MOST_CELLS:,}")
    if not rows:
        raise Refusal("There is nothing to paste.")

    heading = rows.pop(0) if not printed and len(rows) > 1 and all(map(_is_name, rows[0])) else []
    named = not printed and all(len(row) > 1 and row[0] and _is_name(row[0]) for row in rows)
    row_names = [row.pop(0) for row in rows] if named else []
    width = len(rows[0])
    values = np.empty((len(rows), width))
    for i, row in enumerate(rows):
        if len(row) != width:
            raise Refusal(
                "Pasted row {row} has {found} numbers, but the first has {width}.",
                row=i + 1,
                found=len(row),
                width=width,
            )
        for j, cell in enumerate(row):
            try:
                values[i, j] = numerals.parse(cell)
            except Refusal as cause:
                raise Refusal(
                    "Pasted row {row}, column {column}: {cause}", row=i + 1, column=j + 1, cause=cause
                ) from cause
    return Block(values, row_names, heading[-width:] if len(heading) >= width else [], is_vector)


def _divided_by_commas(line: str) -> bool:
    """Tell "1,2,3" and "0.5,0.4" from a decimal comma, as in "1,5" or "1,5 2,5"."""
    if "," not in line or " " in line.strip():
        return False
    return line.count(",") > 1 or not numerals.could_be_number(line)


def _is_name(cell: str) -> bool:
    """Tell a heading from a number, and from a number gone wrong such as NaN, #DIV/0! or 1.2.3."""
    if cell.lower().lstrip("+-−") in ("nan", "inf", "infinity") or cell.startswith("#"):
        return False
    return not cell or cell[0].isalpha() or not any(map(str.isdigit, cell))


def paste_features(scene: Scene, block: Block, row: int, column: int) -> Scene:
    scene.require_own_examples()
    scene.require_direct_features()
    rows, columns = block.place(row, column)
    scene = reshape.add_feature(scene, _within_limit(columns.stop - scene.W.shape[1]))
    added = _within_limit(rows.stop - len(scene.examples))
    x = np.pad(scene.examples.x, ((0, added), (0, 0)))
    scene = reshape.add_examples(scene, added, own_features=False)
    x[rows, columns] = block.values
    scene = replace(scene, examples=replace(scene.examples, x=x))
    scene = _name(reshape.rename_feature, scene, column, block.column_names)
    return _name_examples(scene, row, block.row_names)


def paste_weights(scene: Scene, block: Block, row: int, column: int) -> Scene:
    """Paste into W with the bias as its last column. Only the classes grow, since x fixes the width."""
    room = scene.W.shape[1] + 1 - column
    if block.is_vector and room == 1:  # print(b) goes down the bias column
        block = Block(block.values.T)
    rows, columns = block.place(row, column)
    if block.values.shape[1] > room:
        raise Refusal(
            "The block has {width} columns, but from here there is room for {room}. Add features first.",
            width=block.values.shape[1],
            room=room,
        )
    scene = reshape.add_class(scene, _within_limit(rows.stop - len(scene.classes)))
    table = np.column_stack([scene.W, scene.b])
    table[rows, columns] = block.values
    scene = with_weights(scene, table[:, :-1].copy(), table[:, -1].copy())
    return _name_classes(scene, row, block.row_names)


def paste_scores(scene: Scene, block: Block, row: int, column: int) -> Scene:
    """Move the weights so that the scores are those pasted, or refuse if no weights give them."""
    rows, columns = block.place(row, column)
    scene = reshape.add_class(scene, _within_limit(columns.stop - len(scene.classes)))
    scene = reshape.add_examples(scene, _within_limit(rows.stop - len(scene.examples)), own_features=True)
    examples, change = scene.examples, block.values - scene.result.scores[rows, columns]
    pseudo_inverse = (
        examples.pseudo_inverse[:, rows] if examples.pseudo_inverse is not None else np.linalg.pinv(examples.x[rows])
    )
    W = scene.W.copy()
    W[columns] = moved(W[columns], (pseudo_inverse @ change).T)
    scene = with_weights(scene, W, scene.b).checked()
    if np.abs(scene.result.scores[rows, columns] - block.values).max() > 1e-6 * (1 + np.abs(change).max()):
        raise Refusal("No weights give these scores, because these examples are not linearly independent.")
    return _name_examples(_name_classes(scene, column, block.column_names), row, block.row_names)


def _within_limit(added: int) -> int:
    if added > MOST_ADDED:
        raise Refusal("One paste can add at most {most} rows or columns.", most=f"{MOST_ADDED:,}")
    return max(0, added)


def _name(rename: Callable[[Scene, int, str], Scene], scene: Scene, first: int, names: Sequence[str]) -> Scene:
    for index, name in enumerate(names, first):
        scene = rename(scene, index, name) if name else scene
    return scene


def _name_classes(scene: Scene, first: int, names: Sequence[str]) -> Scene:
    classes = list(scene.classes)
    for index, name in enumerate(names, first):
        classes[index] = name or classes[index]
    if twice := [name for name in names if classes.count(name) > 1]:
        raise Refusal("There is already a class called “{name}”.", name=twice[0])
    return replace(scene, classes=tuple(classes))


def _name_examples(scene: Scene, first: int, names: Sequence[str]) -> Scene:
    """Take the names, and where one is the name of a class, take it as the label too."""
    if not names:
        return scene
    scene.require_own_examples()
    y, all_names = scene.examples.y.copy(), list(scene.examples.names)
    for index, name in enumerate(names, first):
        if name != all_names[index] and name in scene.classes:
            y[index] = scene.classes.index(name)
        all_names[index] = name
    return scene.with_examples(replace(scene.raw_examples, y=y, names=tuple(all_names)))
