"""The figures of the matrix as a picture: a dot for each cell, in a row for each group."""

import math
from collections.abc import Sequence

from bench.matrix.timing import Figure

TITLES = {
    "ends": "Sources into sinks",
    "shapes": "Shapes at the edges",
    "modes": "Modes",
    "interfaces": "Saved job and REST API",
    "far": "A server 20 ms away",
}
LEFT, WIDTH, ROW = 200, 540, 52
#: The axis runs between these powers of two.
LEAST, MOST = -4, 5


def _x(ratio: float) -> int:
    power = min(max(math.log2(ratio), LEAST), MOST)
    return round(LEFT + WIDTH * (power - LEAST) / (MOST - LEAST))


def chart(figures: Sequence[Figure]) -> str:
    bottom = ROW * len(TITLES) + 10
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + WIDTH + 30} {bottom + 46}" '
        'font-family="sans-serif" font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{_x(1)}" y="{bottom + 38}" text-anchor="middle">'
        "The peer's time over Wharf's: further right is faster</text>",
    ]
    for power in range(LEAST, MOST + 1):
        x, label = _x(2**power), f"1/{2**-power}" if power < 0 else str(2**power)
        lines.append(f'<path d="M{x} 10V{bottom}" stroke="{"#ddd" if power else "#222"}"/>')
        lines.append(f'<text x="{x}" y="{bottom + 17}" text-anchor="middle">{label}</text>')
    for row, (group, title) in enumerate(TITLES.items()):
        middle = 10 + ROW * row + ROW // 2
        lines.append(f'<text x="{LEFT - 12}" y="{middle + 4}" text-anchor="end">{title}</text>')
        for number, figure in enumerate(f for f in figures if f.cell.group == group):
            y, colour = (
                middle - 16 + number * 13 % 33,
                "#1667b1" if figure.ratio >= 1 else "#c4551b",
            )
            lines.append(
                f'<circle cx="{_x(figure.ratio)}" cy="{y}" r="3" fill="{colour}" opacity=".7">'
                f"<title>{figure.cell}: {figure.ratio:.2f}</title></circle>"
            )
    return "\n".join([*lines, "</svg>\n"])
