"""A mount that only chosen programs see, so that no crash leaves it in place."""

import shlex
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


class CannotMountError(Exception):
    pass


@dataclass(frozen=True)
class Namespace:
    #: The process that keeps it alive.
    holder: int
    kinds: Sequence[str]

    def reach(self, path: Path) -> Path:
        """The name under which this process can open `path`. Resolving its links spoils it."""
        return Path(f"/proc/{self.holder}/root", path.relative_to("/"))

    def admit(self, program: Path, script: Path) -> Path:
        """Writes and returns a script that becomes `program`, with the mount in its sight."""
        enter = shlex.join(
            ["nsenter", f"--target={self.holder}", "--preserve-credentials", *self.kinds]
        )
        # A folder that was opened outside would lead past the mount.
        inside = shlex.join(["sh", "-c", 'cd "$0" && exec "$@"'])
        script.write_text(
            f'#!/bin/sh\nexec {enter} {inside} "$PWD" {shlex.quote(str(program))} "$@"\n'
        )
        script.chmod(0o755)
        return script


@contextmanager
def mounted(*arguments: str | Path) -> Iterator[Namespace]:
    """Takes those of mount(8). A user who may not mount gets a user namespace."""
    hold = 'mount "$@" && echo mounted && exec cat'
    for as_user in ([], ["--map-root-user"]):
        with subprocess.Popen(
            ["unshare", "--mount", *as_user, "sh", "-c", hold, "sh", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as holder:
            assert holder.stdout is not None
            answer = holder.stdout.readline().strip()
            if answer == "mounted":
                yield Namespace(holder.pid, ["--mount", *(["--user"] if as_user else [])])
                return
    raise CannotMountError(f"cannot mount, even in a user namespace: {answer}")
