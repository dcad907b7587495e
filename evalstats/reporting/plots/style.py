"""The colours, marks and lines that all figures share."""

from typing import Any

# From Okabe and Ito's palette for colour-blind readers. Shape or fill always repeats what colour says.
BLUE, RED, GREEN, ORANGE, PINK, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
INK, GREY, FAINT = "#1c2128", "#6b7280", "#e3e6ea"
COLOURS = (BLUE, RED, GREEN, ORANGE, PINK, SKY)
MARKERS = "os^DvXP<>p"
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}  # or a name with $ would be read as mathematics
DASHES = ("-", "--", "-.", (0, (1, 1)), (0, (6, 1)), (0, (3, 1, 1, 1, 1, 1)))
TITLE: dict[str, Any] = {"fontsize": "medium", "fontweight": "bold", **LITERAL}
