"""Runs two contenders in turn, and checks that they leave the same data."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
PEERS = Path(__file__).parent.parent / ".env" / "peers" / "bin"
#: A job is not repeated once its runs have taken this long.
ENOUGH_SECONDS = 15


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mib: float = 0


@dataclass(frozen=True)
class Contender:
    name: str
    run: Callable[[], Timing]
    #: Makes the target ready. Not timed.
    prepare: Callable[[], None]
    #: Reads the target back, and returns something that depends on every value in it.
    digest: Callable[[], object]


@dataclass(frozen=True)
class Job:
    name: str
    wharf: Contender
    peer: Contender
    #: The least ratio of the peer's time to Wharf's that is wanted.
    goal: float | None = None
    #: Short jobs are run this many times as often.
    repeats: int = 1


def run_process(command: Command) -> Timing:
    """The time from starting the process to its end."""
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return Timing(time.perf_counter() - start)


def run_with_memory(command: Command) -> Timing:
    """GNU time starts it: a child of this process would inherit its parent's peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        timing = run_process([PEERS / "time", "--format=%M", f"--output={report.name}", *command])
        return Timing(timing.seconds, int(report.read()) / 1024)


def compare(job: Job, runs: int) -> tuple[float, float]:
    """The median seconds of Wharf and of its peer. The first run of each is checked."""
    sides = (job.wharf, job.peer)
    seconds: tuple[list[float], list[float]] = ([], [])
    for run in range(runs * job.repeats):
        digests = []
        for side, times in zip(sides, seconds, strict=True):
            side.prepare()
            os.sync()
            times.append(side.run().seconds)
            digests.append(side.digest() if run == 0 else None)
        if digests[0] != digests[1]:
            raise SystemExit(f"{job.name}: the results differ: {digests[0]} and {digests[1]}")
        if sum(map(sum, seconds)) > ENOUGH_SECONDS:
            break
    return statistics.median(seconds[0]), statistics.median(seconds[1])
