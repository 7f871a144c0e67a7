"""A private Wharf server, and a mail server for it, on loopback."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import httpx


@dataclass(frozen=True)
class Server:
    process: "subprocess.Popen[str]"
    url: str

    def printed_line(self) -> str:
        assert self.process.stdout is not None
        return str(self.process.stdout.readline())

    def children(self) -> list[int]:
        """Its workers, and the processes of its previews and downloads."""
        found: list[int] = []
        for thread in Path(f"/proc/{self.process.pid}/task").iterdir():
            with suppress(FileNotFoundError, ProcessLookupError):
                found += map(int, (thread / "children").read_text().split())
        return found

    def kill_children(self) -> int:
        """Returns their count. The server is left paused, so that none of their ids is reused."""
        self.process.send_signal(signal.SIGSTOP)
        children = self.children()
        for child in children:
            with suppress(ProcessLookupError):
                os.kill(child, signal.SIGKILL)
        return len(children)

    def kill(self, with_workers: bool) -> None:
        if with_workers:
            self.kill_children()
        self.process.kill()


@contextmanager
def running_server(
    program: Path,
    env: Mapping[str, str],
    options: Sequence[str | Path] = (),
    errors: IO[bytes] | None = None,
) -> Iterator[Server]:
    command = [program, "serve", "--port", "0", *options]
    with subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=errors, text=True
    ) as process:
        try:
            assert process.stdout is not None
            line = next(line for line in process.stdout if "listening on" in line)
            yield Server(process, line.split()[4].rstrip(","))
        finally:
            process.terminate()


@contextmanager
def running_mailpit() -> Iterator[tuple[str, str]]:
    """Gives its SMTP URL, and that of its API."""
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        smtp, web = (f"127.0.0.1:{listener.getsockname()[1]}" for listener in (a, b))
    command = ["mailpit", "--disable-version-check", "--smtp-disable-rdns", "--quiet"]
    with subprocess.Popen([*command, "--smtp", smtp, "--listen", web]) as process:
        try:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    httpx.get(f"http://{web}/readyz", trust_env=False)
                    break
                time.sleep(0.02)
            yield f"smtp://{smtp}", f"http://{web}/api/v1"
        finally:
            process.terminate()
