"""Runs clang-tidy on every source file, skipping those that passed before as they are now.

A pass is remembered under a hash of the file, the project headers that it includes, its compile
command, the checks and the environments.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD_ENV = ROOT / ".env" / "build"
PASSES = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "wharf" / "tidy"
SETTINGS = [ROOT / name for name in (".clang-tidy", "environment.yml", "env/lint.yml")]
PROJECT_INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)


def with_includes(source: Path, found: set[Path]) -> set[Path]:
    if source not in found:
        found.add(source)
        for name in PROJECT_INCLUDE.findall(source.read_text()):
            with_includes(ROOT / "src" / name, found)
    return found


def fingerprint(source: Path, command: str) -> str:
    digest = hashlib.sha256(command.replace(str(ROOT), "").encode())
    for path in SETTINGS + sorted(with_includes(source, set())):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def check(build_dir: str, source: Path, command: str) -> bool:
    remembered = PASSES / fingerprint(source, command)
    if remembered.exists():
        return True
    include = f"--extra-arg=-isystem{BUILD_ENV}/include"
    arguments = ["clang-tidy", "--quiet", "-p", build_dir, include, str(source)]
    result = subprocess.run(arguments, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    remembered.touch()
    return True


def main(build_dir: str) -> int:
    PASSES.mkdir(parents=True, exist_ok=True)
    entries = json.loads(Path(build_dir, "compile_commands.json").read_text())
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda e: check(build_dir, Path(e["file"]), e["command"]), entries))
    print(f"clang-tidy: {sum(passed)} of {len(passed)} files are clean")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
