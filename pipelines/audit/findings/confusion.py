"""Which classes the model takes for which: as matrices, or for many classes as a list."""

from itertools import product

import numpy as np
import pandas as pd

from pipelines.audit.agreement import cross_table
from pipelines.audit.findings.wording import MOST_LISTED, MOST_TABULATED_CLASSES, TRAINING_NAMES
from pipelines.audit.scenarios import Scenarios
from pipelines.charts import new_figure, to_svg
from pipelines.sections import Chart, Listing

MOST_ANNOTATED_CLASSES = 10

Tables = dict[tuple[str, str], np.ndarray]  # by training and test labels


def confusions(scenarios: Scenarios) -> Chart | Listing:
    listing = scenarios.label.listing
    labelled, classes = scenarios.review.labelled, np.array(scenarios.label.classes, object)[listing]
    is_drawn = len(classes) <= MOST_TABULATED_CLASSES
    tables: Tables = {}
    lines = []
    for training, test_labels in product(scenarios.probabilities, ("given", "corrected")):
        sides = (scenarios.test_labels[test_labels], scenarios.probabilities[training])
        actual, predicted = (values[labelled].argmax(axis=1) for values in sides)
        table = cross_table(actual, predicted, len(classes))[np.ix_(listing, listing)]
        tables[training, test_labels] = table
        rows, columns = np.nonzero(table + is_drawn)
        cells = {"label": classes[rows], "predicted": classes[columns], "rows": table[rows, columns]}
        lines.append(pd.DataFrame({"training": training, "test_labels": test_labels} | cells))
    data = pd.concat(lines)
    if not is_drawn:
        return _commonest(tables[scenarios.main, "given"], tables[scenarios.main, "corrected"], classes, data)
    caption = "Rows on the diagonal were predicted as labelled. Shading is the share of each label's rows."
    return Chart("confusion", "Confusion matrices", _matrices(tables, classes), data, caption)


def _commonest(given: np.ndarray, corrected: np.ndarray, classes: np.ndarray, data: pd.DataFrame) -> Listing:
    rows, columns = np.nonzero(np.where(np.eye(len(classes)), 0, given + corrected))
    counts = {"Rows, corrected labels": corrected[rows, columns], "Rows, given labels": given[rows, columns]}
    pairs = pd.DataFrame({"Label": classes[rows], "Predicted": classes[columns]} | counts)
    caption = f"A matrix of {len(classes)} classes would be unreadable. The CSV has every pair that occurs."
    return Listing(
        "confusion", "Commonest confusions", pairs.nlargest(MOST_LISTED, list(counts)), caption, data
    )


def _matrices(tables: Tables, classes: np.ndarray) -> str:
    side, lines = min(4.4 + 0.4 * len(classes), 9), len(tables) // 2
    figure = new_figure(side + 0.4, (side - 0.4) * (1 if lines > 1 else 0.6))
    panels = figure.subplots(lines, 2, sharex=True, sharey=True).flat
    names = [name if len(name) <= 18 else f"{name[:10]}…{name[-7:]}" for name in classes]
    for axes, ((training, test_labels), table) in zip(panels, tables.items(), strict=True):
        shares = table / np.maximum(table.sum(axis=1, keepdims=True), 1)
        # A mesh stays vector graphics; an image would be embedded, which the pages' policy may block.
        axes.pcolormesh(*[range(len(classes))] * 2, shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), count in np.ndenumerate(table) if len(classes) <= MOST_ANNOTATED_CLASSES else ():
            colour = "white" if shares[row, column] > 0.6 else "black"
            axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour, size=9)
        axes.set_title(f"{TRAINING_NAMES[training]}, {test_labels}", size=10)
        axes.set_ylim(len(classes) - 0.5, -0.5)
        axes.set_xticks(range(len(classes)), names, rotation=90 if len("".join(names)) > 24 else 0)
        axes.set_yticks(range(len(classes)), names)
    figure.supxlabel("Predicted", size=10)
    figure.supylabel("Label", size=10)
    return to_svg(figure)
