"""A private S3 server."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import boto3
from botocore.config import Config

from harness.postgres import free_port

KEY = "wharf-key"
SECRET = "s3cret/with+signs"


@dataclass
class Minio:
    port: int

    def environment(self, port: int | None = None) -> dict[str, str]:
        """What a client needs to reach the server, or a proxy of it at `port`."""
        return {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port or self.port}",
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def client(self) -> Any:
        return boto3.client(
            "s3",
            endpoint_url=f"http://127.0.0.1:{self.port}",
            aws_access_key_id=KEY,
            aws_secret_access_key=SECRET,
            region_name="us-east-1",
            config=Config(proxies={}, retries={"mode": "standard", "max_attempts": 8}),
        )


def _wait_for(process: "subprocess.Popen[bytes]", port: int, log: Path) -> None:
    deadline = time.monotonic() + 20
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as probe:
            probe.sendall(b"GET /minio/health/cluster HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
            if b" 200 " in probe.recv(64):
                return
        time.sleep(0.05)
    raise RuntimeError(f"MinIO did not start:\n{log.read_text()}")


@contextmanager
def running_minio() -> Iterator[Minio]:
    with tempfile.TemporaryDirectory(prefix="wharf-minio-") as folder:
        port = free_port()
        log = Path(folder, "log")
        environment = {
            "HOME": folder,
            "PATH": os.defpath,
            "MINIO_ROOT_USER": KEY,
            "MINIO_ROOT_PASSWORD": SECRET,
            "MINIO_UPDATE": "off",
            "MINIO_BROWSER": "off",
            "MINIO_CALLHOME_ENABLE": "off",
        }
        program = Path(sys.prefix, "bin", "minio")
        command = [str(program), "server", "--address", f"127.0.0.1:{port}", f"{folder}/data"]
        with (
            log.open("wb") as output,
            subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process,
        ):
            try:
                _wait_for(process, port, log)
                yield Minio(port)
            finally:
                process.kill()
