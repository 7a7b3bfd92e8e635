"""How far the panel moved the labels of a scale, and which way."""

from dataclasses import astuple

import pandas as pd

from pipelines.audit.findings.wording import counted
from pipelines.audit.review import Review
from pipelines.audit.summary import ByGrades, ChangeSizes
from pipelines.labelled import OFF_SCALE
from pipelines.sections import Listing

SIZES = ("One grade", "Two grades", "Three or more")


def change_sizes(review: Review) -> ChangeSizes | None:
    if review.label.order is None:
        return None
    before, after = (
        review.label.ranks[codes[review.changed]] for codes in (review.label.codes, review.corrected)
    )
    on_scale = (before != OFF_SCALE) & (after != OFF_SCALE)
    steps = (after - before)[on_scale].clip(-3, 3)
    up, down = (ByGrades(*(int((steps == way * size).sum()) for size in (1, 2, 3))) for way in (1, -1))
    return ChangeSizes(up, down, int((~on_scale).sum()))


def change_size_blocks(review: Review) -> list[str | Listing]:
    sizes = change_sizes(review)
    if sizes is None or not review.changed.any():
        return []
    data = pd.DataFrame({"Size": SIZES, "Up": astuple(sizes.up), "Down": astuple(sizes.down)})
    data["Both"] = data["Up"] + data["Down"]
    one, two, more = data["Both"]
    text = (
        f"Of {counted(review.changed.sum(), 'changed label')}, {one:,} moved by one grade, {two:,} by two "
        f"and {more:,} by more: {data['Up'].sum():,} up and {data['Down'].sum():,} down."
    )
    if sizes.off_scale:
        text += f" Another {sizes.off_scale:,} moved to or from a class outside the scale."
    grades = [review.label.classes[code] for code in review.label.order or ()]
    caption = f"Up is from “{grades[0]}” towards “{grades[-1]}”."
    return [text, Listing("change-sizes", "Size of the changes", data, caption)]
