"""Jobs that load Hive."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from time import perf_counter

from bench.data import Shape, generate
from bench.measure import Command, Contender, Job, Timing, run_process
from harness.hive import Beeline, Hive, running_hive

NATIVE_TYPES = {"text": "string", "double precision": "double"}
#: The server compiles its hot code only after a few runs.
WARM_UP_RUNS = 3


def hive_columns(shape: Shape) -> str:
    return ", ".join(f"{c.name} {NATIVE_TYPES.get(c.sql_type, c.sql_type)}" for c in shape.columns)


@dataclass(frozen=True)
class HiveJobs:
    """The first job starts the server."""

    wharf: Path
    data: Path
    cleanup: ExitStack

    def listed(self, shape: Shape) -> Iterator[tuple[str, Callable[[], Job]]]:
        """Each job with the words that select it."""
        yield "mixed parquet hive orc", partial(self.into_orc, shape, 2)

    @cached_property
    def _server(self) -> Hive:
        options = ["--driver-memory", "4g"]
        return self.cleanup.enter_context(running_hive(spark_options=options, jvm_options=[]))

    @cached_property
    def _beeline(self) -> Beeline:
        return self.cleanup.enter_context(self._server.beeline())

    def into_orc(self, shape: Shape, goal: float) -> Job:
        """The peer's time is that of the statement alone, in a session that is already open."""
        source = generate(shape, "parquet", self.data).resolve()
        run = self._beeline.run
        columns = hive_columns(shape)

        def reset() -> None:
            run("DROP TABLE IF EXISTS t")
            # Both sides then use the same codec.
            run(f"CREATE TABLE t ({columns}) STORED AS ORC TBLPROPERTIES ('orc.compress'='SNAPPY')")

        def insert() -> Timing:
            start = perf_counter()
            run(f"INSERT INTO t SELECT * FROM parquet.`{source}`")
            return Timing(perf_counter() - start)

        def digest() -> object:
            run("REFRESH TABLE t")
            return run("SELECT count(*), sum(hash(*)) FROM t")

        def size() -> int:
            return sum(
                file.stat().st_size for file in (self._server.warehouse / "t").glob("part-*")
            )

        for _ in range(WARM_UP_RUNS):
            reset()
            insert()
        export: Command = [self.wharf, "export", source, self._server.url(), "--table", "t"]
        return Job(
            f"{shape.name}: parquet into a Hive ORC table",
            Contender("wharf", lambda: run_process(export), reset, digest, size),
            [Contender("INSERT ... SELECT", insert, reset, digest, size)],
            goal,
        )
