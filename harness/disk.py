"""A small file system that can really be filled."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.mounts import Namespace, mounted


class Disk:
    def __init__(self, path: Path, namespace: Namespace) -> None:
        #: Where programs that are started by way of `admit` find it.
        self.path = path
        self.admit = namespace.admit
        self.reach = namespace.reach
        self._ballast = self.reach(path / "ballast")

    def fill(self, room: int = 0) -> None:
        """Leaves that many bytes free."""
        with self._ballast.open("ab", buffering=0) as ballast:
            try:
                while True:
                    ballast.write(bytes(1 << 20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
            ballast.truncate(max(0, os.fstat(ballast.fileno()).st_size - room))

    def make_room(self) -> None:
        self._ballast.unlink()

    def contents(self) -> dict[str, bytes | None]:
        """Each file's bytes, and None for each folder."""
        top = self.reach(self.path)
        return {
            str(path.relative_to(top)): path.read_bytes() if path.is_file() else None
            for path in top.rglob("*")
            if path != self._ballast
        }


@contextmanager
def small_disk(path: Path, size: int) -> Iterator[Disk]:
    path.mkdir()
    with mounted("-t", "tmpfs", "-o", f"size={size}", "tmpfs", path) as namespace:
        yield Disk(path, namespace)
