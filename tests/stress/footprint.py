"""What a server holds of the machine, and what it leaves on the disk."""

import re
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Footprint:
    #: Without the pages of the program and its libraries, which are read in as they are needed.
    memory_kib: int
    descriptors: int
    #: Apart from the others, since SQLite keeps one for each connection that was open at once.
    catalog_descriptors: int
    threads: int
    children: int

    @staticmethod
    def of(server):
        process = Path(f"/proc/{server.process.pid}")
        status = dict(re.findall(r"(\w+):\s+(\d+)", (process / "status").read_text()))
        files = open_files(server)
        of_catalog = sum("/catalog.db" in name for name in files)
        return Footprint(
            memory_kib=int(status["RssAnon"]),
            descriptors=len(files) - of_catalog,
            catalog_descriptors=of_catalog,
            threads=int(status["Threads"]),
            children=len(server.children()),
        )


def open_files(server):
    held = []
    for descriptor in Path(f"/proc/{server.process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            held.append(str(descriptor.readlink()))
    return held


def litter_among(targets):
    """Hidden files and folders, which a run makes for as long as it takes."""
    return [
        path
        for path in targets.rglob("*")
        if path.name.startswith((".", "_wharf")) and path.name != "_wharf_state"
    ]


def litter_in_home(home):
    """What the catalog has no use for, once every run has ended."""
    with closing(sqlite3.connect(home / "catalog.db")) as catalog:
        used = catalog.execute(
            "SELECT object, file FROM parts UNION "
            "SELECT id, definition ->> 'file' FROM objects WHERE kind = 'upload'"
        ).fetchall()
    files = {home / "data" / str(number) / file for number, file in used}
    needed = files | {file.parent for file in files}
    stored = [path for path in home.glob("data/*/**/*") if path not in needed]
    of_runs = [
        path for path in home.glob("runs/*/*") if not path.name.endswith((".log", ".rejects.jsonl"))
    ]
    return [*stored, *of_runs, *home.glob("tmp/*"), *home.glob("changes/**/.*")]
