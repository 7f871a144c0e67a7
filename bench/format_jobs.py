"""Jobs from one file format to another."""

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import duckdb

from bench.data import Shape, generate, with_floats
from bench.file_peers import Convert, peers_for, read_with_peer
from bench.measure import Contender, Job, Timing, run_process

WRITTEN = ("csv.gz", "csv.zst", "csv.bz2", "hive", "json", "jsonl", "orc", "avro", "arrow", "xlsx")
#: A share of the rows, for formats with slow peers.
DIVISORS = {"xlsx": 40, "csv.bz2": 10, "xml": 4}
SMALL_FILES = 10_000


@dataclass(frozen=True)
class FormatJobs:
    """Peers are timed inside this process, with their files synced as Wharf's are."""

    wharf: Path
    scratch: Path
    data: Path

    def listed(self, shapes: dict[str, Shape]) -> Iterator[tuple[str, Callable[[], Job]]]:
        """Each job with the words that select it."""
        for name in ("mixed", "wide", "text", "nulls"):
            for kind, to_kind, goal in (("parquet", "csv", 1.5), ("csv", "parquet", 1.2)):
                job = partial(
                    self.convert, shapes[name], kind, to_kind, goal if name == "mixed" else 1
                )
                yield f"{name} {kind} files", job
        mixed = shapes["mixed"]
        for kind in (*WRITTEN, "xml", "kv"):
            shape = replace(mixed, rows=mixed.rows // DIVISORS.get(kind, 1))
            # Polars drops the sign byte of some decimals that it writes to Avro.
            shape = with_floats(shape) if kind == "avro" else shape
            yield f"formats read {kind}", partial(self.convert, shape, kind, "parquet", 1)
            if kind in WRITTEN:
                yield f"formats write {kind}", partial(self.convert, shape, "parquet", kind, 1)
        for kind in ("csv", "parquet"):
            yield f"formats many {kind}", partial(self.many_files, mixed, kind)

    def convert(self, shape: Shape, kind: str, to_kind: str, goal: float) -> Job:
        name = f"{shape.name}, {shape.rows:,} rows: {kind} to {to_kind}"
        return self._job(name, shape, self._source(shape, kind), to_kind, goal)

    def many_files(self, shape: Shape, kind: str) -> Job:
        shape = replace(shape, rows=50 * SMALL_FILES)
        folder = self.data / f"many.{kind}"
        if not folder.exists():
            rows = duckdb.read_parquet(str(generate(shape, "parquet", self.data))).pl()
            unfinished = self.scratch / "many"
            unfinished.mkdir()
            for number, part in enumerate(rows.iter_slices(50)):
                write = part.write_csv if kind == "csv" else part.write_parquet
                write(unfinished / f"{number:05}.{kind}")
            unfinished.rename(folder)
        return self._job(f"{SMALL_FILES:,} {kind} files to parquet", shape, folder, "parquet", 1)

    def _source(self, shape: Shape, kind: str) -> Path:
        """Written by a peer, or else by a query."""
        if kind in ("csv", "parquet"):
            return generate(shape, kind, self.data)
        path = self.data / f"{shape.name}-{shape.rows}.{kind}"
        if path.exists():
            return path
        rows, unfinished = generate(shape, "parquet", self.data), self.scratch / path.name
        if kind in ("xml", "kv"):
            pair = "<{0}>{{}}</{0}>" if kind == "xml" else '{0}="{{}}" '
            line = "".join(pair.format(column.name) for column in shape.columns)
            line = f"<row>{line}</row>" if kind == "xml" else line.rstrip()
            values = ", ".join(f"{column.name}::text" for column in shape.columns)
            texts = duckdb.sql(f"SELECT format('{line}', {values}) FROM '{rows}'").fetchall()
            text = "".join(f"{text}\n" for (text,) in texts)
            unfinished.write_text(f"<rows>\n{text}</rows>\n" if kind == "xml" else text)
        else:
            next(iter(peers_for(rows, unfinished).values()))(rows, unfinished)
        return unfinished.rename(path)

    def _job(self, name: str, shape: Shape, source: Path, to_kind: str, goal: float) -> Job:
        target = self.scratch / f"out.{to_kind}"

        def timed(convert: Convert) -> Timing:
            start = time.perf_counter()
            convert(source, target)
            with target.open("rb") as file:
                os.fsync(file.fileno())
            return Timing(time.perf_counter() - start)

        def digest_of(path: Path) -> object:
            row = ", ".join(f"{column.name}::{column.sql_type}" for column in shape.columns)
            names = ", ".join(column.name for column in shape.columns)
            rows = f"'{read_with_peer(path, self.scratch)}' t({names})"
            return duckdb.sql(f"SELECT count(*), sum(hash({row})) FROM {rows}").fetchone()

        def checked(label: str) -> None:
            if digest_of(target) != digest_of(generate(shape, "parquet", self.data)):
                raise SystemExit(f"{name}: {label} has changed the rows")

        def contender(label: str, run: Callable[[], Timing]) -> Contender:
            clear = partial(target.unlink, missing_ok=True)
            return Contender(
                label, run, clear, partial(checked, label), lambda: target.stat().st_size
            )

        peers = [contender(n, partial(timed, c)) for n, c in peers_for(source, target).items()]
        ours = contender("wharf", partial(run_process, [self.wharf, "export", source, target]))
        return Job(name, ours, peers, goal if peers else None)
