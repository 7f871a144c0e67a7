"""Runs the chosen cells, and prints what they show as Markdown."""

import statistics
from collections.abc import Sequence
from dataclasses import replace

from bench.matrix.cells import cells
from bench.matrix.chart import TITLES, chart
from bench.matrix.timing import BEST_PATH, NO_PEER, Figure, Matrix

#: Between them they have each main source and each main sink.
SCALED = [
    ("csv", "parquet"),
    ("parquet", "csv"),
    ("csv", "sqlite"),
    ("parquet", "postgres"),
    ("postgres", "parquet"),
    ("csv", "mysql"),
]


def _row(figure: Figure) -> str:
    return (
        f"| {figure.cell} | {figure.seconds:.3f} s | {figure.peer} | "
        f"{figure.peer_seconds:.3f} s | {figure.ratio:.2f} |"
    )


def _print_summary(figures: Sequence[Figure]) -> None:
    print("\n| Group | Cells | Median | At least 2 | 1 to 2 | 0.9 to 1 | Below 0.9 |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for group, title in TITLES.items():
        if ratios := [figure.ratio for figure in figures if figure.cell.group == group]:
            bands = [(2, 1e9), (1, 2), (0.9, 1), (0, 0.9)]
            counts = " | ".join(str(sum(a <= r < b for r in ratios)) for a, b in bands)
            print(f"| {title} | {len(ratios)} | {statistics.median(ratios):.2f} | {counts} |")


def print_matrix(matrix: Matrix, words: set[str], runs: int) -> None:
    """A word that starts with "no-" leaves cells out. The chart lands beside the data."""
    unwanted = {word.removeprefix("no-") for word in words if word.startswith("no-")}
    wanted = {word for word in words if not word.startswith("no-")}
    header = "| Job | Wharf | Fastest peer | Its time | Ratio |\n|---|--:|---|--:|--:|"
    print(header)
    figures, failed = [], []
    for cell in cells():
        if wanted <= cell.words() and not unwanted & cell.words():
            try:
                figures.append(matrix.time(cell, runs))
                print(_row(figures[-1]), flush=True)
            except Exception as error:
                failed.append(cell)
                print(f"| {cell} | failed: {str(error)[:300]} | | | |", flush=True)
    behind = sorted((f for f in figures if f.ratio < 1), key=lambda figure: figure.ratio)
    print("\nThe worst first:\n", header, *map(_row, behind), sep="\n")
    with_peers = [figure for figure in figures if figure.peer not in (BEST_PATH, NO_PEER)]
    _print_summary(with_peers)
    (matrix.place.data / "matrix.svg").write_text(chart(with_peers))
    if failed:
        raise SystemExit(f"{len(failed)} cells failed")


def print_scaling(matrix: Matrix, words: set[str], rows: int) -> None:
    print(f"| Job | {rows:,} rows | {10 * rows:,} rows | Time grows | Peak memory |")
    print("|---|--:|--:|--:|--:|")
    for source, sink in SCALED:
        if words <= {source, sink}:
            small, large = (
                matrix.measure(source, sink, replace(matrix.shapes["mixed"], rows=count))
                for count in (rows, 10 * rows)
            )
            print(
                f"| {source} to {sink} | {small.seconds:.2f} s | {large.seconds:.1f} s | "
                f"{large.seconds / small.seconds:.1f}x | "
                f"{small.peak_mib:.0f}; {large.peak_mib:.0f} MiB |",
                flush=True,
            )
