"""A certificate for a server on loopback."""

import subprocess
import sys
from pathlib import Path


def self_signed(folder: Path) -> tuple[Path, Path]:
    """Makes ca.pem and key.pem, and returns them."""
    make = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem -subj /CN=test"
    command = [str(Path(sys.prefix, "bin", "openssl")), *make.split()]
    subprocess.run(
        [*command, "-addext", "subjectAltName=IP:127.0.0.1"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    return folder / "ca.pem", folder / "key.pem"
