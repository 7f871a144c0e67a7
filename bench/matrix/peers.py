"""What else could do the work of a cell."""

import os
import shlex
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.data import Shape
from bench.file_peers import peers_for
from bench.matrix.endpoint import Endpoint, csv_rows
from bench.matrix.files import File
from bench.measure import PEERS, Command, Timing, run_process

Run = Callable[[], Timing]
#: With fewer rows, a library that is already loaded would be timed without most of its cost.
IN_PROCESS_FROM_ROWS = 1000
_DUCKDB_KINDS = {".csv", ".parquet", ".jsonl"}


def _shell(command: Command) -> str:
    return shlex.join(map(str, command))


def _synced(target: Path, *steps: Callable[[], object]) -> Timing:
    start = time.perf_counter()
    for step in steps:
        step()
    with target.open("rb") as file:
        os.fsync(file.fileno())
    return Timing(time.perf_counter() - start)


def _dump_to(dump: Command, path: Path) -> None:
    with path.open("wb") as file:
        subprocess.run(dump, stdout=file, check=True)


def _converters(shape: Shape, source: Path, target: Path) -> dict[str, Callable[[], object]]:
    found: dict[str, Callable[[], object]] = {}
    if {source.suffix, target.suffix} <= _DUCKDB_KINDS:
        rows = csv_rows(source, shape) if source.suffix == ".csv" else f"'{source}'"
        copy = f"SET autoinstall_known_extensions = false; COPY (FROM {rows}) TO '{target}'"
        found["DuckDB"] = partial(run_process, [PEERS / "duckdb", "-c", copy])
    if shape.rows >= IN_PROCESS_FROM_ROWS:
        for name, convert in peers_for(source, target).items():
            found.setdefault(name, partial(convert, source, target))
    return found


def native_peers(source: Endpoint, sink: Endpoint, shape: Shape, mode: str) -> dict[str, Run]:
    """A loader gets the rows of any file as CSV, at no cost. Empty if an end has no peer."""
    dump = source.dump(shape)
    if not dump and not isinstance(source, File):
        return {}
    if load := sink.load(shape, mode, "/dev/stdin" if dump else str(sink.place.csv(shape))):
        name = Path(load[0]).name
        if not dump:
            return {name: partial(run_process, load)}
        piped = f"set -o pipefail; {_shell(dump)} | {_shell(load)}"
        return {f"{Path(dump[0]).name}, {name}": partial(run_process, ["bash", "-c", piped])}
    if not isinstance(sink, File):
        return {}
    if isinstance(source, File):
        converters = _converters(shape, source.stored(shape), sink.path)
        return {name: partial(_synced, sink.path, step) for name, step in converters.items()}
    assert dump
    client = Path(dump[0]).name
    if sink.name == "csv":
        return {client: partial(_synced, sink.path, partial(_dump_to, dump, sink.path))}
    between = sink.place.scratch / "between.csv"
    return {
        f"{client}, {name}": partial(_synced, sink.path, partial(_dump_to, dump, between), step)
        for name, step in _converters(shape, between, sink.path).items()
    }
