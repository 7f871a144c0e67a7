"""Settings for exports on the test cluster, and ways to catch a task in the act."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from harness.spark_cluster import QUICK_JVM
from tests.sinks.runs import wait_until

ON_CLUSTER = ["--cluster", "test"]
one_at_a_time = pytest.mark.xdist_group("cluster")


def targets(*names):
    return pytest.mark.parametrize("target", names, indirect=True)


def write_conf(wharf, *settings):
    usual = [
        "spark.ui.enabled false",
        "spark.executor.memory 512m",
        f"spark.executor.extraJavaOptions {QUICK_JVM}",
        f"spark.local.dir {wharf.folder}/tmp",
    ]
    wharf.write("home/clusters/test/spark-export.conf", "\n".join([*usual, *settings]))


def task_count(report):
    (note,) = [note for note in report["notes"] if " on spark://" in note or " on local" in note]
    return int(note.split(" task")[0].split()[-1])


def running_tasks(cluster):
    """The process id of each task, with its worker."""
    workers = {worker.pid: worker for worker in cluster.workers}
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            number = int(folder.name)
            if os.getpgid(number) in workers and (folder / "cmdline").read_bytes().endswith(
                b"/wharf\0task\0"
            ):
                found[number] = workers[os.getpgid(number)]
    return found


def freeze_a_task(cluster, share_bytes):
    """Stops a task that has read only part of its share. Returns its process id and its worker."""
    frozen = []

    def is_midway(number):
        return (
            share_bytes // 3 < int(Path(f"/proc/{number}/io").read_text().split()[1]) < share_bytes
        )

    def catch():
        for number, worker in running_tasks(cluster).items():
            with suppress(OSError):
                os.kill(number, signal.SIGSTOP)
                if is_midway(number):
                    frozen.append((number, worker))
                    return True
                os.kill(number, signal.SIGCONT)
        return False

    wait_until(catch)
    return frozen[0]
