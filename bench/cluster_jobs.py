"""Jobs on a Spark cluster of two workers, timed from start to end."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from bench.data import Shape, generate
from bench.measure import Command, Contender, Job, Timing
from bench.postgres_jobs import PostgresJobs
from harness.spark import SPARK_HOME, spark_environment
from harness.spark_cluster import SparkCluster, running_cluster

#: From Debian's libpostgresql-jdbc-java, by default.
JDBC_DRIVER = Path(os.environ.get("POSTGRESQL_JDBC_JAR", "/usr/share/java/postgresql.jar"))
MANY_TASKS = 200


@dataclass
class ClusterJobs:
    postgres: PostgresJobs
    scratch: Path
    cleanup: ExitStack

    def listed(self, shapes: dict[str, Shape]) -> Iterator[tuple[str, Callable[[], Job]]]:
        yield "cluster jdbc", partial(self.against_jdbc, shapes["tenfold"], 2)
        yield "cluster costs commit", partial(self.commit, shapes["mixed"])
        for tasks in (2, MANY_TASKS):
            yield "cluster costs tasks", partial(self.small_tasks, shapes["small"], tasks)

    def against_jdbc(self, shape: Shape, goal: float) -> Job:
        source = generate(shape, "parquet", self.postgres.data)
        url = urlsplit(self.postgres.url)
        submit: Command = [
            SPARK_HOME / "bin" / "spark-submit",
            *("--master", self.cluster.url, "--jars", JDBC_DRIVER),
            *(Path(__file__).with_name("spark_jdbc.py"), source),
            *(f"jdbc:postgresql://{url.hostname}:{url.port}{url.path}", url.username or "", "t"),
        ]
        peer = self._contender("Spark JDBC", shape, partial(self._run, submit))
        return Job(
            f"{shape.rows:,} rows: parquet into a PostgreSQL table, on a cluster",
            self._contender("wharf", shape, partial(self._run, self._export(source))),
            [peer] if JDBC_DRIVER.exists() else [],
            goal,
        )

    def commit(self, shape: Shape) -> Job:
        """From the start of the statement that publishes the rows."""
        export = self._export(generate(shape, "parquet", self.postgres.data))
        copies = "SELECT FROM pg_stat_activity WHERE query LIKE 'COPY public.t %'"

        def run() -> Timing:
            with (
                psycopg.connect(self.postgres.url, autocommit=True) as watcher,
                subprocess.Popen(export, env=self._environment, stdout=subprocess.DEVNULL) as wharf,
            ):
                while wharf.poll() is None and not watcher.execute(copies).fetchall():
                    time.sleep(0.02)
                start = time.perf_counter()
            return Timing(time.perf_counter() - start)

        return Job(
            f"the commit of {shape.rows:,} staged rows", self._contender("wharf", shape, run), []
        )

    def small_tasks(self, shape: Shape, tasks: int) -> Job:
        folder = self.scratch / f"tasks-{tasks}"
        folder.mkdir(exist_ok=True)
        for number in range(tasks):
            shutil.copy(
                generate(shape, "parquet", self.postgres.data), folder / f"{number}.parquet"
            )
        run = partial(self._run, [*self._export(folder), "--task-size", "1"])
        return Job(
            f"{tasks} tasks of {shape.rows:,} rows", self._contender("wharf", shape, run), []
        )

    @cached_property
    def cluster(self) -> SparkCluster:
        return self.cleanup.enter_context(running_cluster())

    @cached_property
    def _environment(self) -> dict[str, str]:
        (self.scratch / "spark-defaults.conf").write_text("spark.ui.enabled false\n")
        return spark_environment() | dict.fromkeys(["HOME", "SPARK_CONF_DIR"], str(self.scratch))

    def _export(self, source: Path) -> Command:
        return [*self.postgres.export(source), "--cluster", self.cluster.url]

    def _run(self, command: Command) -> Timing:
        start = time.perf_counter()
        subprocess.run(
            command, check=True, cwd=self.scratch, env=self._environment, capture_output=True
        )
        return Timing(time.perf_counter() - start)

    def _contender(self, name: str, shape: Shape, run: Callable[[], Timing]) -> Contender:
        return Contender(
            name,
            run,
            partial(self.postgres.reset, shape, False),
            partial(self.postgres.digest, shape),
        )
