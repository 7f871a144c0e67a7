"""Makes tests/released/VERSION: files of this version, which every later one must open.

Run it once for each release, as `python -m tools.released_set PROGRAM`. The passwords and the
key in a set guard nothing but that set.
"""

import argparse
import json
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

import httpx

from harness import mysql
from harness.mounts import mounted
from harness.postgres import running_postgres
from harness.server import running_server

ROOT = Path(__file__).resolve().parent.parent
#: Catalogs and positions hold whole paths, so a set is made and used under this one.
PLACE = Path("/srv")
PASSWORD = "the password of ann"
SECRET = "the secret of a connection"

SHOP = """
PRAGMA page_size = 512;
CREATE TABLE orders (id integer PRIMARY KEY, total decimal(12,2), at timestamp, note text);
INSERT INTO orders VALUES
  (1, 10.5, '2025-03-01 10:00:00', 'süß'), (2, 0.01, '2025-03-01 11:00:00', NULL),
  (4, 7, '2025-03-01 11:00:00', 'a "b"'), (5, 99.99, '2025-03-01 12:30:00.25', '');
"""
DEFINITIONS = f"""
connections:
  shop: {{url: shop.db}}
  sealed: {{url: "postgresql://reader@127.0.0.1/postgres", password: {SECRET}}}
uploads:
  /sales/regions: {{file: regions.csv}}
workbooks:
  /sales/daily:
    schedule: {{cron: "0 5 * * MON", zone: Europe/Berlin}}
    sheets:
      orders: {{connection: shop, table: orders, track: id, keep: true}}
      totals: {{sql: "select count(*) as orders, sum(total) as total from orders", keep: true}}
jobs:
  /sales/out: {{source: "sheet:/sales/daily/orders", target: out.db, table: from_job,
               schedule: after-workbook}}
  /broken: {{source: missing.csv, target: out.db}}
"""
#: Each goes from `orders` into the table of its name.
TO_TABLES = {
    "by_id": ["--track=id"],
    "by_time": ["--track=at"],
    "by_changes": ["--changes", "--key=id", "--delete-missing"],
}
TO_FOLDER = ["--track=id"]


class Maker:
    def __init__(self, program: Path, folder: Path, clock: Path) -> None:
        self._program = program
        self._folder = folder
        self._files = PLACE / "files"
        self._env = {"PATH": os.defpath, "WHARF_HOME": f"{PLACE}/home", "WHARF_CLOCK": str(clock)}

    def wharf(self, *arguments: str | Path, status: int = 0) -> str:
        command = [self._program, *arguments]
        result = subprocess.run(command, env=self._env, cwd="/", capture_output=True, text=True)
        if result.returncode != status:
            raise RuntimeError(f"{command} has ended with {result.returncode}: {result.stderr}")
        return result.stdout.strip()

    def make_sources(self) -> None:
        files = self._folder / "files"
        files.mkdir()
        for name, script in (("shop.db", SHOP), ("out.db", "PRAGMA page_size = 512; VACUUM")):
            with closing(sqlite3.connect(files / name)) as database:
                database.executescript(script)
        (files / "regions.csv").write_text("country,region\nDE,Europe\n")
        (files / "all.yaml").write_text(DEFINITIONS)

    def make_catalog(self) -> dict[str, Any]:
        """Returns the credentials, and what the API says of it."""
        self.wharf("apply", self._files / "all.yaml")
        self.wharf("run", "/sales/daily")
        self.wharf("run", "/broken", status=1)
        self.wharf("role", "set", "sales", "--run", "/sales", "--download", "/sales")
        self.wharf("group", "set", "sales-team", "--role", "sales")
        self.wharf("user", "add", "admin", "--group", "system-admin")
        link = self.wharf("user", "add", "ann", "--group", "sales-team")
        token = self.wharf("token", "admin")
        feed = self.wharf("feed", "add", "/sales/daily/totals")
        with (
            running_server(self._program, self._env) as server,
            httpx.Client(base_url=f"{server.url}/api/v1/", trust_env=False) as client,
        ):
            form = {"secret": link.split("/")[-1], "password": PASSWORD}
            client.post("password", json=form).raise_for_status()
            client.cookies.clear()
            client.headers["Authorization"] = f"Bearer {token}"
            paths = ["objects", "runs", "users", "groups", "roles"]
            for kind in ("objects", "runs"):
                paths += [f"{kind}/{item['id']}" for item in client.get(kind).json()["items"]]
            replies = {path: client.get(path).raise_for_status().json() for path in paths}
        credentials = {"token": token, "password": PASSWORD, "secret": SECRET}
        return credentials | {"feed": feed.split("/")[-1], "replies": replies}

    def make_positions(self) -> dict[str, Any]:
        """Returns the options of the exports that have left them."""
        source = [str(self._files / "shop.db"), "--source-table=orders"]

        def fill(target: str | Path) -> None:
            for table, options in TO_TABLES.items():
                self.wharf("export", *source, target, f"--table={table}", *options)

        self.wharf("export", *source, f"{self._files}/lake/", *TO_FOLDER)
        fill(self._files / "out.db")
        with running_postgres({}) as postgres:
            fill(postgres.url())
            self._dump("postgres.sql", "pg_dump", "--inserts", "--no-owner", postgres.url())
        with mysql.running_mysql({"skip-log-bin": "ON"}) as server:
            with closing(server.connect()) as connection:
                connection.query("CREATE DATABASE shop")
            fill(server.url("shop"))
            login = ["--no-defaults", "--user=root", f"--socket={server.socket}"]
            plain = ["--compact", "--set-gtid-purged=OFF"]
            self._dump("mysql.sql", mysql.PROGRAMS / "mysqldump", *login, *plain, "shop")
        return {"source": source, "to_tables": TO_TABLES, "to_folder": TO_FOLDER}

    def _dump(self, name: str, *command: str | Path) -> None:
        text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        # Comments tell of the machine, and only psql knows the lines with a backslash.
        (self._folder / name).write_text(re.sub(r"(?m)^(--.*|\\.*|)\n", "", text))


def tidy(folder: Path) -> None:
    """Removes locks, and folds the write-ahead log into the catalog."""
    with closing(sqlite3.connect(folder / "home" / "catalog.db")) as catalog:
        catalog.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    for path in [folder / "files" / "all.yaml", *folder.glob("home/*.lock")]:
        path.unlink()


def require_neutral(folder: Path) -> None:
    traces = [str(ROOT), f"{Path.home()}/", f"{tempfile.gettempdir()}/", socket.gethostname()]
    for path in filter(Path.is_file, folder.rglob("*")):
        for trace in traces:
            if re.search(rb"(?<!\w)" + re.escape(trace.encode()), path.read_bytes()):
                raise RuntimeError(f"{path.relative_to(folder)} holds {trace!r} of this machine")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    program = parser.parse_args().program.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        folder, clock = Path(scratch, "set"), Path(scratch, "clock")
        folder.mkdir()
        clock.write_text("1740830400")
        with mounted("--bind", folder, PLACE) as namespace:
            maker = Maker(namespace.admit(program, Path(scratch, "wharf")), folder, clock)
            version = maker.wharf("--version").split()[1].rsplit(".", 1)[0]
            maker.make_sources()
            manifest = maker.make_catalog() | maker.make_positions()
        (folder / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")
        tidy(folder)
        require_neutral(folder)
        # It fails if the set exists, since a released one never changes.
        print(shutil.copytree(folder, ROOT / "tests" / "released" / version))


if __name__ == "__main__":
    main()
