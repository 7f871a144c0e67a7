"""A private PostgreSQL server."""

import os
import pwd
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg

USER = "wharf"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Postgres:
    """The superuser `wharf` needs no password; every other role needs its own."""

    def __init__(self, folder: Path, settings: Mapping[str, str]) -> None:
        self.port = free_port()
        self.folder = folder
        self._settings = {
            "listen_addresses": "127.0.0.1",
            "port": str(self.port),
            "unix_socket_directories": str(folder),
            **settings,
        }
        self._process: subprocess.Popen[bytes] | None = None
        self._account: dict[str, Any] = {}
        self._programs = Path(sys.prefix, "bin")
        if os.geteuid() == 0:
            self._run_as_nobody()
        options = ["-U", USER, "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(
            [self._programs / "initdb", "-D", folder / "data", *options],
            check=True,
            stdout=subprocess.DEVNULL,
            cwd=folder,
            **self._account,
        )
        (folder / "data" / "pg_hba.conf").write_text(
            f"local all {USER} trust\n"
            f"host all {USER} 127.0.0.1/32 trust\n"
            "host all all 127.0.0.1/32 scram-sha-256\n"
        )

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://{USER}@127.0.0.1:{self.port}/{database}"

    def start(self) -> None:
        options = [f"--{name}={value}" for name, value in self._settings.items()]
        log = self.folder / "log"
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                [self._programs / "postgres", "-D", self.folder / "data", *options],
                stdout=output,
                stderr=output,
                cwd=self.folder,
                **self._account,
            )
        deadline = time.monotonic() + 60
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                psycopg.connect(self.url()).close()
                return
            except psycopg.OperationalError:
                time.sleep(0.02)
        raise RuntimeError(f"PostgreSQL did not start:\n{log.read_text()}")

    def stop(self) -> None:
        """Stops at once, as in a crash."""
        if self._process is not None:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()
            self._process = None

    def _run_as_nobody(self) -> None:
        """PostgreSQL refuses to run as root."""
        nobody = pwd.getpwnam("nobody")
        self._account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        reach = subprocess.run(["test", "-x", self._programs / "postgres"], **self._account)
        if reach.returncode != 0:
            self._programs = _copy_server(self.folder / "server")
        for path in [self.folder, *self.folder.rglob("*")]:
            os.chown(path, nobody.pw_uid, nobody.pw_gid)


def _copy_server(to: Path) -> Path:
    """Copies the server out of a checkout that only root can enter. Returns its programs."""
    prefix = Path(sys.prefix)
    files = [prefix / "bin" / "postgres", prefix / "bin" / "initdb"]
    linked = subprocess.run(["ldd", *files], check=True, capture_output=True, text=True).stdout
    libraries = [Path(os.path.normpath(path)) for path in re.findall(r"=> (/.+) \(0x", linked)]
    files += [library for library in libraries if library.is_relative_to(prefix)]
    # What the package installed: its modules, and the files from which it makes a database.
    record = next((prefix / "conda-meta").glob("postgresql-[0-9]*.json")).read_text()
    files += [prefix / name for name in set(re.findall(r'"((?:lib|share)/[^"]+)"', record))]
    for file in filter(Path.is_file, files):
        copy = to / file.relative_to(prefix)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    return to / "bin"


@contextmanager
def running_postgres(settings: Mapping[str, str]) -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory(prefix="wharf-postgres-") as folder:
        server = Postgres(Path(folder), settings)
        try:
            server.start()
            yield server
        finally:
            server.stop()
