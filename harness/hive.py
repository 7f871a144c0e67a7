"""A private HiveServer2, which is Spark's, and beeline as its independent client."""

import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from harness.postgres import free_port
from harness.spark import JAVA_HOME, SPARK_HOME, spark_environment

#: For a program that does little work, these halve the time in which it starts.
QUICK_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


class HiveError(Exception):
    pass


class Beeline:
    """One session, which takes a statement at a time."""

    _END = "end-of-statement"
    #: Its prompt is that word, where statements come from a file.
    _PROMPTS = re.compile(r"^(null *)+")

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdin
        assert process.stdout
        self._input, self._output = process.stdin, process.stdout

    def run(self, statement: str) -> list[list[str]]:
        """Returns rows as text, which must not hold tabs or line breaks, or start with "null"."""
        # Beeline objects to the unknown command once it is done with the statement.
        self._input.write(f"{statement};\n!{self._END}\n")
        self._input.flush()
        lines = []
        for line in self._output:
            if self._END in line:
                break
            lines.append(self._PROMPTS.sub("", line).removesuffix("\n"))
        else:
            raise HiveError("beeline has ended:\n" + "\n".join(lines))
        if any(line.startswith(("Error: ", "No current connection")) for line in lines):
            raise HiveError("\n".join(lines[:5]))
        return [line.split("\t") for line in lines if line]


@dataclass(frozen=True)
class Hive:
    port: int
    folder: Path

    @property
    def warehouse(self) -> Path:
        return self.folder / "warehouse"

    def url(self, database: str = "default", port: int | None = None) -> str:
        return f"hive2://wharf@127.0.0.1:{port or self.port}/{database}"

    @contextmanager
    def beeline(self, settings: str = "", password: str = "none") -> Iterator[Beeline]:
        """`settings` end the JDBC URL, as ";auth=noSasl" does."""
        command = [
            str(JAVA_HOME / "bin" / "java"),
            *QUICK_JVM,
            f"-Duser.home={self.folder}",
            "-Djline.terminal=jline.UnsupportedTerminal",
            *("-cp", f"{SPARK_HOME}/jars/*", "org.apache.hive.beeline.BeeLine"),
            *("-u", f"jdbc:hive2://127.0.0.1:{self.port}/default{settings}"),
            *("-n", "wharf", "-p", password, "-f", "/dev/stdin"),
            *("--silent=true", "--force=true", "--showHeader=false", "--outputformat=tsv2"),
        ]
        with subprocess.Popen(
            command,
            cwd=self.folder,
            env=spark_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        ) as process:
            try:
                client = Beeline(process)
                client.run("USE default")
                yield client
            finally:
                process.kill()


def _wait_for(process: "subprocess.Popen[bytes]", port: int, log: Path) -> None:
    deadline = time.monotonic() + 180
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    raise RuntimeError(f"HiveServer2 did not start:\n{log.read_text()[-5000:]}")


@contextmanager
def running_hive(
    settings: Mapping[str, str] | None = None,
    spark_options: Sequence[str] = (),
    jvm_options: Sequence[str] = QUICK_JVM,
    time_zone: str = "UTC",
) -> Iterator[Hive]:
    """`settings` are Hive's own. By default it takes any password, through SASL PLAIN."""
    with tempfile.TemporaryDirectory(prefix="wharf-hive-") as folder:
        server = Hive(free_port(), Path(folder))
        hive = {
            "hive.server2.thrift.bind.host": "127.0.0.1",
            "hive.server2.thrift.port": server.port,
            "hive.server2.thrift.http.port": server.port,
            "hive.server2.authentication": "NONE",
            "hive.server2.enable.doAs": "false",
            "hive.exec.scratchdir": f"{folder}/scratch",
            "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
            **(settings or {}),
        }
        spark = {
            "spark.ui.enabled": "false",
            "spark.sql.warehouse.dir": server.warehouse,
            "spark.sql.shuffle.partitions": 2,
        }
        command = [
            *(str(SPARK_HOME / "bin" / "spark-submit"), "--master", "local[*]"),
            *("--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2"),
            *("--driver-java-options", " ".join([*jvm_options, f"-Djava.io.tmpdir={folder}"])),
            *(word for name, value in spark.items() for word in ("--conf", f"{name}={value}")),
            *spark_options,
            "spark-internal",
            *(word for name, value in hive.items() for word in ("--hiveconf", f"{name}={value}")),
        ]
        log = server.folder / "log"
        environment = spark_environment() | {"HOME": folder, "TZ": time_zone}
        with (
            log.open("wb") as output,
            subprocess.Popen(
                command, cwd=folder, env=environment, stdout=output, stderr=output
            ) as process,
        ):
            try:
                _wait_for(process, server.port, log)
                yield server
            finally:
                process.kill()
