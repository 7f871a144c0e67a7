"""How DuckDB, Polars and pyarrow read and write each format, at their default settings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.dataset
import pyarrow.json
import pyarrow.orc
import pyarrow.parquet

Convert = Callable[[Path, Path], None]


def kind_of(path: Path) -> str:
    """Such as "csv.gz". A folder is named as its files are."""
    return path.name.partition(".")[2]


def _files(path: Path) -> str:
    return f"{path}/*.{kind_of(path)}" if path.is_dir() else str(path)


_HIVE = "delim = '\x01', nullstr = '\\N', header = false"
_DUCKDB_READS = dict.fromkeys(("csv", "csv.gz", "csv.zst", "parquet", "json", "jsonl"), "'{}'") | {
    "hive": f"read_csv('{{}}', {_HIVE})"
}
_DUCKDB_WRITES = dict.fromkeys(("csv", "csv.gz", "csv.zst", "parquet", "jsonl"), "") | {
    "json": "(ARRAY)",
    "hive": f"(FORMAT csv, {_HIVE.replace(' = ', ' ')})",
}


def _duckdb(source: Path, target: Path) -> None:
    rows = _DUCKDB_READS[kind_of(source)].format(_files(source))
    duckdb.execute(f"COPY (FROM {rows}) TO '{target}' {_DUCKDB_WRITES[kind_of(target)]}")


def _scan_csv(path: str) -> pl.LazyFrame:
    return pl.scan_csv(path, try_parse_dates=True)


_POLARS_READS: dict[str, Callable[[str], pl.LazyFrame]] = {
    **dict.fromkeys(("csv", "csv.gz", "csv.zst"), _scan_csv),
    "parquet": pl.scan_parquet,
    "arrow": pl.scan_ipc,
    "jsonl": pl.scan_ndjson,
    "json": lambda path: pl.read_json(path).lazy(),
    "avro": lambda path: pl.read_avro(path).lazy(),
    "xlsx": lambda path: pl.read_excel(path, engine="openpyxl").lazy(),
}
_POLARS_WRITES: dict[str, Callable[[pl.LazyFrame, Path], object]] = {
    "csv": pl.LazyFrame.sink_csv,
    "csv.gz": lambda rows, path: rows.sink_csv(path, compression="gzip"),
    "csv.zst": lambda rows, path: rows.sink_csv(path, compression="zstd"),
    # Its default is zstd; the others' is Snappy, which is faster.
    "parquet": lambda rows, path: rows.sink_parquet(path, compression="snappy"),
    "arrow": pl.LazyFrame.sink_ipc,
    "jsonl": pl.LazyFrame.sink_ndjson,
    "json": lambda rows, path: rows.collect().write_json(path),
    # From several chunks it writes a file that it cannot read itself.
    "avro": lambda rows, path: (
        rows.cast({pl.Int16: pl.Int32}).collect().rechunk().write_avro(path, "snappy", name="row")
    ),
    "xlsx": lambda rows, path: rows.collect().write_excel(path),
}


def _polars(source: Path, target: Path) -> None:
    _POLARS_WRITES[kind_of(target)](_POLARS_READS[kind_of(source)](_files(source)), target)


def _read_csv(path: Path) -> Any:
    if path.is_dir():
        return pyarrow.dataset.dataset(path, format="csv").to_table()
    options = pyarrow.csv.ParseOptions(newlines_in_values=path.name.startswith("text"))
    nulls = pyarrow.csv.ConvertOptions(strings_can_be_null=True)
    return pyarrow.csv.read_csv(path, parse_options=options, convert_options=nulls)


def _write_csv(table: Any, path: Path) -> None:
    with pa.output_stream(path) as stream:
        pyarrow.csv.write_csv(table, stream)


def _write_ipc(table: Any, path: Path) -> None:
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table)


_CSV_KINDS = ("csv", "csv.gz", "csv.zst", "csv.bz2")
_PYARROW_READS: dict[str, Callable[[Path], Any]] = {
    **dict.fromkeys(_CSV_KINDS, _read_csv),
    "parquet": pyarrow.parquet.read_table,
    "arrow": lambda path: pa.ipc.open_file(path).read_all(),
    "orc": pyarrow.orc.read_table,
    "jsonl": pyarrow.json.read_json,
}
_PYARROW_WRITES: dict[str, Callable[[Any, Path], None]] = {
    **dict.fromkeys(_CSV_KINDS, _write_csv),
    "parquet": pyarrow.parquet.write_table,
    "arrow": _write_ipc,
    "orc": pyarrow.orc.write_table,
}


def _pyarrow(source: Path, target: Path) -> None:
    _PYARROW_WRITES[kind_of(target)](_PYARROW_READS[kind_of(source)](source), target)


def peers_for(source: Path, target: Path) -> dict[str, Convert]:
    """Those that have both formats."""
    peers = [
        ("DuckDB", _duckdb, set(_DUCKDB_READS), set(_DUCKDB_WRITES)),
        ("Polars", _polars, set(_POLARS_READS), set(_POLARS_WRITES)),
        ("pyarrow", _pyarrow, set(_PYARROW_READS), set(_PYARROW_WRITES)),
    ]
    return {
        name: convert
        for name, convert, reads, writes in peers
        if kind_of(source) in reads and kind_of(target) in writes
    }


def read_with_peer(path: Path, scratch: Path) -> Path:
    """The rows of any file that a peer reads, as Parquet."""
    if kind_of(path) == "parquet":
        return path
    copy = scratch / "read-back.parquet"
    next(iter(peers_for(path, copy).values()))(path, copy)
    return copy
