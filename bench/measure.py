"""Runs contenders in turn, and checks that they leave the same data."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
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
    #: The bytes that it wrote, where that matters.
    size: Callable[[], int] = lambda: 0


@dataclass(frozen=True)
class Job:
    name: str
    wharf: Contender
    peers: list[Contender]
    #: The least ratio of the peer's time to Wharf's that is wanted.
    goal: float | None = None
    #: Short jobs are run this many times as often.
    repeats: int = 1


@dataclass(frozen=True)
class Result:
    name: str
    #: The median.
    seconds: float
    size: int


def run_process(
    command: Command, env: Mapping[str, str] | None = None, folder: Path | None = None
) -> Timing:
    """The time from starting the process to its end."""
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=env, cwd=folder)
    return Timing(time.perf_counter() - start)


def run_with_memory(command: Command) -> Timing:
    """GNU time starts it: a child of this process would inherit its parent's peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        timing = run_process([PEERS / "time", "--format=%M", f"--output={report.name}", *command])
        return Timing(timing.seconds, int(report.read()) / 1024)


def compare(
    job: Job, runs: int, enough_seconds: float = ENOUGH_SECONDS
) -> tuple[Result, Result | None]:
    """Wharf's result and its fastest peer's. The first run of each is checked."""
    sides = [job.wharf, *job.peers]
    seconds: dict[str, list[float]] = {side.name: [] for side in sides}
    digests, sizes = {}, {}
    for run in range(runs * job.repeats):
        for side in sides:
            side.prepare()
            os.sync()
            seconds[side.name].append(side.run().seconds)
            if run == 0:
                digests[side.name], sizes[side.name] = side.digest(), side.size()
        if any(digest != digests[job.wharf.name] for digest in digests.values()):
            raise SystemExit(f"{job.name}: the results differ: {digests}")
        # A peer that is far behind another cannot turn out the fastest.
        best = min((seconds[peer.name][0] for peer in job.peers), default=0)
        sides = [job.wharf, *(p for p in job.peers if seconds[p.name][0] <= 1.5 * best)]
        if sum(sum(seconds[side.name]) for side in sides) > enough_seconds:
            break
    ours, *theirs = (Result(n, statistics.median(times), sizes[n]) for n, times in seconds.items())
    return ours, min(theirs, key=lambda result: result.seconds, default=None)
