"""A private MySQL or MariaDB server."""

import getpass
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pymysql  # type: ignore[import-untyped]

from harness.postgres import free_port

PROGRAMS = Path(__file__).parent.parent / ".env" / "mysql" / "bin"


class Mysql:
    """The user `root` needs no password. TLS is offered, with a certificate of its own making."""

    def __init__(self, folder: Path, settings: Mapping[str, str]) -> None:
        self.port = free_port()
        self.data = folder / "data"
        self.socket = folder / "socket"
        self._log = folder / "log"
        self._process: subprocess.Popen[bytes] | None = None
        options = {
            "user": getpass.getuser(),
            "datadir": self.data,
            "tmpdir": folder,
            "log-error": self._log,
            "bind-address": "127.0.0.1",
            "port": self.port,
            "socket": self.socket,
            **settings,
        }
        self._command = self._install([f"--{name}={value}" for name, value in options.items()])

    def _install(self, options: list[str]) -> list[str]:
        """Makes the data folder, and returns the command that serves it."""
        command = [str(PROGRAMS / "mysqld"), "--no-defaults", "--mysqlx=OFF", *options]
        subprocess.run([*command, "--initialize-insecure"], check=True)
        return command

    def url(self, database: str) -> str:
        return f"mysql://root@127.0.0.1:{self.port}/{database}"

    def connect(self, database: str | None = None, **options: Any) -> Any:
        """An independent client, which takes standard SQL quoting and works in UTC."""
        return pymysql.connect(
            unix_socket=str(self.socket),
            user="root",
            database=database,
            sql_mode="ANSI_QUOTES,TRADITIONAL",
            init_command="SET time_zone = '+00:00'",
            ssl_disabled=True,
            **{"autocommit": True, **options},
        )

    def start(self) -> None:
        self._process = subprocess.Popen(self._command)
        deadline = time.monotonic() + 120
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                self.connect().close()
                return
            except pymysql.OperationalError:
                time.sleep(0.05)
        raise RuntimeError(f"MySQL did not start:\n{self._log.read_text()}")

    def stop(self) -> None:
        """Stops at once, as in a crash."""
        if self._process is not None:
            self._process.kill()
            self._process.wait()
            self._process = None


class Mariadb(Mysql):
    """The system's own, since conda-forge has none."""

    PROGRAM = shutil.which("mariadbd", path=f"{os.defpath}:/usr/sbin")

    def _install(self, options: list[str]) -> list[str]:
        install = [
            "mariadb-install-db",
            "--no-defaults",
            "--auth-root-authentication-method=normal",
        ]
        subprocess.run([*install, *options], check=True, capture_output=True)
        return [str(self.PROGRAM), "--no-defaults", *options]


@contextmanager
def running_mysql(settings: Mapping[str, str], kind: type[Mysql] = Mysql) -> Iterator[Mysql]:
    with tempfile.TemporaryDirectory(prefix="wharf-mysql-") as folder:
        server = kind(Path(folder), settings)
        try:
            server.start()
            yield server
        finally:
            server.stop()
