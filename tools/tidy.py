"""Runs clang-tidy on every source file, skipping those that passed before as they are now.

A pass is remembered under a hash of the file, the project headers that it includes, its compile
command, the checks and the environments.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD_ENV = ROOT / ".env" / "build"
PASSES = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "wharf" / "tidy"
SETTINGS = [ROOT / name for name in (".clang-tidy", "environment.yml", "env/lint.yml")]
PROJECT_INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)


#: Parsing these anew would take most of the time of each file.
PRECOMPILED = (ROOT / "cmake" / "common_headers.txt").read_text().split()
#: What must be the same for every file, for it to use those.
FLAGS = [f"-isystem{BUILD_ENV}/include", "-O2", "-fPIC", "-pthread"]


def precompile(build_dir: str, command: str) -> Path:
    header = Path(build_dir, "tidy.h")
    header.write_text("".join(f"#include {name}\n" for name in PRECOMPILED))
    compiled = header.with_suffix(".pch")
    flags = [word for word in shlex.split(command) if word.startswith(("-D", "-std", "-f", "-m"))]
    toolchain = ["-ccc-install-dir", f"{BUILD_ENV}/bin", "-fpch-instantiate-templates"]
    arguments = [*toolchain, *flags, *FLAGS, "-xc++-header", str(header), "-o", str(compiled)]
    subprocess.run(["clang++-22", *arguments], check=True)
    return compiled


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


def check(build_dir: str, compiled: Path, source: Path, remembered: Path) -> bool:
    extra = [f"--extra-arg={flag}" for flag in [*FLAGS, "-include-pch", compiled]]
    arguments = ["clang-tidy", "--quiet", "-p", build_dir, *extra, str(source)]
    result = subprocess.run(arguments, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    remembered.touch()
    return True


def main(build_dir: str) -> int:
    PASSES.mkdir(parents=True, exist_ok=True)
    entries = json.loads(Path(build_dir, "compile_commands.json").read_text())
    marks = {Path(e["file"]): PASSES / fingerprint(Path(e["file"]), e["command"]) for e in entries}
    due = [source for source, remembered in marks.items() if not remembered.exists()]
    passed = []
    if due:
        compiled = precompile(build_dir, min((entry["command"] for entry in entries), key=len))
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            passed = list(pool.map(lambda file: check(build_dir, compiled, file, marks[file]), due))
    print(f"clang-tidy: {len(marks) - passed.count(False)} of {len(marks)} files are clean")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
