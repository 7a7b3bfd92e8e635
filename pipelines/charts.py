"""The look that all charts share."""

import io
import re
import warnings

import matplotlib
import resvg_py
from cycler import cycler
from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
PRINT_DPI = 300
# A cell or a column's name may hold these, and one of them makes a whole SVG or Word file unreadable.
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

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
    return NOT_IN_XML.sub(" ", text.getvalue())


def to_png(svg: str) -> bytes:
    """At PRINT_DPI, in the font that the chart was laid out for. Only what that lacks needs a system font."""
    return resvg_py.svg_to_bytes(
        svg_string=NOT_IN_XML.sub(" ", svg),
        dpi=PRINT_DPI,
        background="white",
        font_dirs=[f"{matplotlib.get_data_path()}/fonts/ttf"],
        font_family="DejaVu Sans",
        sans_serif_family="DejaVu Sans",
    )
