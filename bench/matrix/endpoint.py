"""What the matrix needs of a source or a sink."""

import os
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from bench.data import Shape, generate
from bench.measure import Command

#: Those of an export, by their names in a saved job.
Options = dict[str, str]


@dataclass(frozen=True)
class Workplace:
    wharf: Path
    data: Path
    scratch: Path
    cleanup: ExitStack
    #: Of every run of Wharf.
    env: dict[str, str] = field(default_factory=lambda: dict(os.environ))

    def csv(self, shape: Shape) -> Path:
        return generate(shape, "csv", self.data)


@dataclass
class Endpoint:
    """The first use starts its server."""

    name: str
    place: Workplace

    def source(self, shape: Shape) -> Options:
        """Stores the rows, unless it has done so."""
        raise NotImplementedError

    def dump(self, shape: Shape) -> Command | None:
        """How the system's own client prints those rows as CSV."""
        return None

    def target(self) -> Options:
        raise NotImplementedError

    def reset(self, shape: Shape, old: Shape | None) -> None:
        """Leaves the target empty, or with the rows of `old` under a key."""
        raise NotImplementedError

    def load(self, shape: Shape, mode: str, csv: str) -> Command | None:
        """How the system's own client takes CSV."""
        return None

    def read_back(self, shape: Shape) -> str:
        """The target's rows, as DuckDB takes them after FROM."""
        raise NotImplementedError


def csv_rows(path: Path, shape: Shape) -> str:
    dialect = "auto_detect = false, header = true, quote = '\"', escape = '\"'"
    return f"read_csv('{path}', {dialect}, columns = {shape.types()})"


def digest(rows: str, shape: Shape) -> object:
    row = ", ".join(
        f"rtrim({c.name}::text, '0')" if c.is_long_decimal() else f"{c.name}::{c.sql_type}"
        for c in shape.columns
    )
    return duckdb.sql(f"SELECT count(*), sum(hash({row})) FROM {rows}").fetchone()
