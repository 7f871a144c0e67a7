"""A private Hyper engine, driven without Wharf."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg

#: Where `./dev` has Wharf install it.
HYPERD = (Path(__file__).parent.parent / ".env" / "hyper" / "hyperd").resolve()
_USER = "tableau_internal_user"

Connection = psycopg.Connection[tuple[Any, ...]]


def quoted(name: object) -> str:
    return '"' + str(name).replace('"', '""') + '"'


@contextmanager
def attached(engine: Connection, **files: Path) -> Iterator[None]:
    """Each file is a database under its keyword's name."""
    for name, path in files.items():
        engine.execute(f"ATTACH DATABASE {quoted(path)} AS {name}")
    try:
        yield
    finally:
        for name in files:
            engine.execute(f"DETACH DATABASE {name}")


def _connect(folder: str, process: "subprocess.Popen[bytes]") -> Connection:
    while process.poll() is None:
        with suppress(psycopg.OperationalError):
            settings = f"host={folder} port=7483 user={_USER} dbname={_USER}"
            return psycopg.connect(settings, autocommit=True, prepare_threshold=None)
        time.sleep(0.005)
    raise RuntimeError("Hyper did not start")


@contextmanager
def running_hyper() -> Iterator[Connection]:
    with tempfile.TemporaryDirectory(prefix="wharf-hyper-") as folder:
        command = [
            *(str(HYPERD), "run", "--no-password", "--skip-license", f"--init-user={_USER}"),
            *("--listen-connection", f"tab.domain://{folder}/domain/.s.PGSQL.7483"),
            *("--telemetry-opt-in=0", "--enable-cdp-usage-data=0", f"--log-dir={folder}"),
        ]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            try:
                with _connect(folder, process) as connection:
                    connection.execute("SET extra_float_digits = 3")
                    connection.execute("SET time_zone = 'UTC'")
                    yield connection
            finally:
                process.kill()
