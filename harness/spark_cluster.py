"""A private Spark cluster: a master and two workers."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from harness.postgres import free_port
from harness.spark import SPARK_HOME, spark_environment

WORKERS = 2
#: These make short-lived JVMs start sooner.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


class SparkCluster:
    """Each worker has one core, so it runs one task at a time.

    Each has a loopback address of its own, since Spark starts a duplicate only on another host.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.port = free_port()
        self.url = f"spark://127.0.0.1:{self.port}"
        self.master: subprocess.Popen[bytes] | None = None
        self.workers: list[subprocess.Popen[bytes]] = []
        self._started = 0

    def start(self) -> None:
        self.master = self._run("master.Master", "127.0.0.1", "--port", str(self.port))
        self._await("master.Master", "New state: ALIVE", 1)
        self.restore_workers()

    def restore_workers(self) -> None:
        """Starts workers in place of any that have ended."""
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) < WORKERS:
            self._started += 1
            work = str(self.folder / f"work-{self._started}")
            options = ["--cores", "1", "--memory", "2g", "--work-dir", work, self.url]
            self.workers.append(self._run("worker.Worker", f"127.0.0.{self._started}", *options))
        self._await("worker.Worker", "Successfully registered with master", self._started)

    def stop(self) -> None:
        for process in filter(None, [*self.workers, self.master]):
            kill_group(process)

    def _run(self, program: str, host: str, *options: str) -> subprocess.Popen[bytes]:
        """In a process group of its own, which its executors and their tasks share."""
        command = [str(SPARK_HOME / "bin" / "spark-class"), f"org.apache.spark.deploy.{program}"]
        environment = spark_environment() | {
            "HOME": str(self.folder),
            "SPARK_LOCAL_IP": host,
            "SPARK_LOCAL_HOSTNAME": host,
            "SPARK_LOCAL_DIRS": str(self.folder / "local"),
            "SPARK_DAEMON_JAVA_OPTS": f"{QUICK_JVM} -Dspark.master.rest.enabled=false",
        }
        with (self.folder / f"{program}.log").open("ab") as log:
            return subprocess.Popen(
                [*command, "--host", host, "--webui-port", "0", *options],
                cwd=self.folder,
                env=environment,
                stdout=log,
                stderr=log,
                process_group=0,
            )

    def _await(self, program: str, words: str, times: int) -> None:
        log = self.folder / f"{program}.log"
        deadline = time.monotonic() + 120
        while log.read_text().count(words) < times:
            if time.monotonic() > deadline:
                raise RuntimeError(f"Spark did not start:\n{log.read_text()}")
            time.sleep(0.1)


def kill_group(process: subprocess.Popen[bytes]) -> None:
    """As if its machine had lost power."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@contextmanager
def running_cluster() -> Iterator[SparkCluster]:
    with tempfile.TemporaryDirectory(prefix="wharf-cluster-", ignore_cleanup_errors=True) as folder:
        cluster = SparkCluster(Path(folder))
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.stop()
