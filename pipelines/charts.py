"""The look that all charts share."""

import io
import warnings

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")

matplotlib.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "font.size": 10,
        "legend.frameon": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "labelaudit",  # the same chart gives the same bytes
        "text.parse_math": False,  # column names may hold dollar signs
    }
)


def new_figure(width: float = 5.6, height: float = 3.6) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def to_svg(figure: Figure) -> str:
    text = io.StringIO()
    with warnings.catch_warnings():
        # The reader's browser draws the text, in whichever font has the characters.
        warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from font")
        figure.savefig(text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return text.getvalue()
