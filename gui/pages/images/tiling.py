"""How many pictures to set side by side, and in how many rows."""

import math


def tiling(count: int, width: float, height: float, least: float, caption: float) -> tuple[int, int]:
    """Return the columns and rows in which `count` squares, each over a caption, come out largest.

    None is made narrower than `least`, so there may be places for only some of them.
    """
    most_columns, most_rows = max(1, int(width // least)), max(1, int(height // (least + caption)))
    fitting = [(math.ceil(count / rows), rows) for rows in range(1, most_rows + 1) if count <= rows * most_columns]
    return max(
        fitting, key=lambda grid: min(width / grid[0], height / grid[1] - caption), default=(most_columns, most_rows)
    )
