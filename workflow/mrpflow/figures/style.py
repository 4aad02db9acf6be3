"""The look that all figures share. Lengths are in inches, and type sizes in points."""

from typing import Any

Look = dict[str, Any]  # properties for matplotlib

WIDTH = 7.2  # a journal's full page
DPI = 200
TITLE, HEADING, TEXT, SMALL, TINY = 11.0, 9.0, 8.0, 7.0, 6.0
INK, MUTED, RULE, SHADE = "#1f2328", "#59636e", "#e1e4e8", "#f1f0ec"
WARNING = "#9a3b00"

# Okabe and Ito's colours, which readers with any common colour blindness tell apart.
HUES = {
    "blue": "#0072b2",
    "orange": "#e69f00",
    "green": "#009e73",
    "pink": "#cc79a7",
    "sky": "#56b4e9",
    "red": "#d55e00",
    "black": INK,
    "grey": "#8c939b",
}
COLOURS = list(HUES.values())
MARKERS = ["o", "s", "^", "D", "v", "P", "X", "*"]
DASHES: dict[str, Any] = {"dashed": (0, (4, 2)), "dotted": (0, (1, 1.6))}
GROUND = {"facecolor": "white", "linewidth": 0, "pad": 0.2}  # behind a name, to mask rules
SEQUENTIAL = "YlGnBu"
DIVERGING = {"brown-teal": "BrBG", "blue-red": "RdBu_r", "orange-purple": "PuOr"}

SETTINGS: dict[str, Any] = {
    "font.family": "DejaVu Sans",  # ships with matplotlib, so every machine draws the same
    "font.size": TEXT,
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "text.color": INK,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "axes.facecolor": "none",
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.titley": 1.0,  # spares a search for the title's place at each draw
    "xtick.color": MUTED,
    "xtick.labelsize": SMALL,
    "xtick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "xtick.major.pad": 2,
    "ytick.color": MUTED,
    "ytick.labelsize": SMALL,
    "ytick.major.size": 0,
    "ytick.major.pad": 3,
    "lines.solid_capstyle": "butt",
}
