"""Times Wharf beside its peers in one run, and prints the ratios as Markdown tables."""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from bench.cluster_jobs import ClusterJobs
from bench.compatibility_jobs import CompatibilityJobs
from bench.data import Shape, shapes
from bench.file_jobs import FileJobs
from bench.format_jobs import FormatJobs
from bench.hive_jobs import HiveJobs
from bench.matrix.endpoint import Workplace
from bench.matrix.report import print_matrix, print_scaling
from bench.matrix.timing import Matrix
from bench.measure import Job, Timing, compare
from bench.mysql_jobs import MysqlJobs
from bench.postgres_jobs import PostgresJobs
from bench.server_jobs import ServerJobs
from bench.service_jobs import ServiceJobs
from bench.source_jobs import SourceJobs
from harness.postgres import running_postgres

DATA = Path(__file__).parent.parent / "build" / "bench"
#: Durability is on. The large log keeps checkpoints out of the timed runs.
SERVER_SETTINGS = {"max_wal_size": "16GB", "autovacuum": "off", "client_min_messages": "error"}
MEMORY_GOAL_MIB = 700


def jobs(
    shape: dict[str, Shape], postgres: PostgresJobs, files: FileJobs
) -> Iterator[tuple[str, Callable[[], Job]]]:
    """Each job with the words that select it. Its data is made only if it is selected."""
    psql = postgres.against_psql
    mixed = shape["mixed"]
    yield "mixed parquet postgres", partial(psql, mixed, "parquet", 1.8, create=False)
    yield "mixed parquet postgres adbc", partial(postgres.against_adbc, mixed, 1.15)
    yield "mixed csv postgres", partial(psql, mixed, "csv", 1.7, create=False)
    yield "mixed parquet postgres new", partial(psql, mixed, "parquet", 2.2, create=True)
    yield "mixed csv postgres new", partial(psql, mixed, "csv", None, create=True)
    yield "mixed csv sqlite", partial(files.against_sqlite_shell, mixed, 2)
    for kind in ("csv", "parquet"):
        yield f"small {kind} postgres", partial(psql, shape["small"], kind, 1 / 3, create=False)
    yield "indexed postgres overwrite", partial(postgres.overwrite_indexed, mixed, 4)
    upsert = partial(postgres.upsert_indexed, mixed)
    yield "indexed postgres upsert", partial(upsert, 5, mixed.rows, 4)
    yield "indexed postgres upsert all", partial(upsert, 100, mixed.rows, 1)
    yield "indexed postgres upsert few", partial(upsert, 100, 1000, 1)
    for name in ("wide", "text", "nulls"):
        for kind in ("parquet", "csv"):
            yield f"{name} {kind} postgres", partial(psql, shape[name], kind, None, create=False)
        yield f"{name} csv sqlite", partial(files.against_sqlite_shell, shape[name], None)


def memory_jobs(
    shape: Shape,
    postgres: PostgresJobs,
    files: FileJobs,
    services: ServiceJobs,
    serving: ServerJobs,
) -> Iterator[tuple[str, Callable[[], Timing]]]:
    yield "parquet into PostgreSQL", partial(postgres.memory, shape, "parquet")
    yield "csv into PostgreSQL", partial(postgres.memory, shape, "csv")
    yield "csv into SQLite", partial(files.memory, shape, "csv", "db")
    yield "csv to parquet", partial(files.memory, shape, "csv", "parquet")
    yield "parquet to csv", partial(files.memory, shape, "parquet", "csv")
    yield "parquet into a slow MapR-DB gateway", partial(services.memory, shape)
    yield "a download as CSV", partial(serving.memory, shape)


def verdict(goal: str, met: bool) -> str:
    return goal if met else f"{goal}, missed"


def print_ratios(selected: list[Callable[[], Job]], runs: int) -> None:
    print("| Job | Wharf | Fastest peer | Its time | Ratio | Goal | Size |")
    print("|---|--:|---|--:|--:|---|--:|")
    for make in selected:
        job = make()
        ours, theirs = compare(job, runs)
        cells = [job.name, f"{ours.seconds:.3f} s", "none", "", "", "", ""]
        if theirs:
            ratio = theirs.seconds / ours.seconds
            goal = verdict(f"{job.goal:.3g}x", ratio >= job.goal) if job.goal else ""
            size = f"{ours.size / theirs.size:.0%}" if theirs.size else ""
            cells[2:] = [theirs.name, f"{theirs.seconds:.3f} s", f"{ratio:.2f}x", goal, size]
        print(f"| {' | '.join(cells)} |", flush=True)


def print_memory(selected: Iterator[tuple[str, Callable[[], Timing]]], rows: int) -> None:
    print(f"\n| {rows:,} rows | Time | Peak memory | Goal |\n|---|--:|--:|---|")
    for name, run in selected:
        timing = run()
        goal = verdict(f"{MEMORY_GOAL_MIB} MiB", timing.peak_mib < MEMORY_GOAL_MIB)
        print(
            f"| {name} | {timing.seconds:.1f} s | {timing.peak_mib:.0f} MiB | {goal} |", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    parser.add_argument(
        "words",
        nargs="*",
        help="run only the jobs that have all of these: mixed, small, wide, text, nulls, indexed; "
        "csv, parquet; postgres, new, adbc, sqlite, files, mysql, hive; "
        "sources; incremental, changes, track; cluster, jdbc, costs; hyper; documents; "
        "server, with job, calls, download or preview; compatibility, sqoop, qubole; "
        "formats, with read, write, many, or a name such as avro or csv.gz; web; or memory. "
        "Or scaling; or matrix, with words such as ends, shapes, modes, interfaces, far, "
        "from-csv, into-mysql, upsert, prose or no-hive",
    )
    parser.add_argument("--rows", type=int, default=2_000_000, help="rows of the mixed shape")
    parser.add_argument("--runs", type=int, default=5, help="the most runs of each contender")
    arguments = parser.parse_intermixed_args()
    words = set(arguments.words)
    shape = shapes(arguments.rows)
    wharf = Path(os.environ["WHARF"])
    DATA.mkdir(parents=True, exist_ok=True)

    with (
        running_postgres(SERVER_SETTINGS) as server,
        tempfile.TemporaryDirectory(dir=DATA) as scratch,
        ExitStack() as cleanup,
    ):
        if words & {"matrix", "scaling"}:
            place = Workplace(wharf, DATA, Path(scratch), cleanup)
            matrix = Matrix(place, server.port, arguments.rows // 5)
            if "scaling" in words:
                print_scaling(matrix, words - {"scaling"}, arguments.rows)
            else:
                print_matrix(matrix, words - {"matrix"}, arguments.runs)
            return
        postgres = PostgresJobs(wharf, server.url(), DATA)
        files = FileJobs(wharf, Path(scratch), DATA)
        mysql = MysqlJobs(wharf, DATA, cleanup)
        listed = [*jobs(shape, postgres, files), *mysql.listed(shape["mixed"])]
        listed += HiveJobs(wharf, DATA, cleanup).listed(shape["mixed"])
        listed += FormatJobs(wharf, Path(scratch), DATA).listed(shape)
        listed += SourceJobs(postgres, Path(scratch)).listed(shape)
        listed += ClusterJobs(postgres, Path(scratch), cleanup).listed(shape)
        services = ServiceJobs(wharf, Path(scratch), DATA, cleanup)
        listed += services.listed(shape)
        serving = ServerJobs(wharf, Path(scratch), DATA, cleanup)
        listed += serving.listed(shape)
        listed += CompatibilityJobs(postgres, Path(scratch), cleanup).listed(shape)
        selected = [make for tags, make in listed if words <= set(tags.split())]
        if selected:
            print_ratios(selected, arguments.runs)
        if words <= {"memory"}:
            print_memory(
                memory_jobs(shape["tenfold"], postgres, files, services, serving),
                shape["tenfold"].rows,
            )
        if words <= {"web"}:
            subprocess.run(
                ["node", "bench/speed.ts"], cwd=Path(__file__).parents[1] / "web", check=True
            )
        if not selected and words not in ({"memory"}, {"web"}):
            parser.error("no job has all of these words")


if __name__ == "__main__":
    main()
