"""Whatever dies or runs twice, every row arrives once or not at all."""

import json
import os
import signal
from pathlib import Path

import pytest

from harness.proxy import Cut, cutting_proxy
from harness.spark_cluster import kill_group
from tests.cluster.runs import (
    ON_CLUSTER,
    freeze_a_task,
    one_at_a_time,
    running_tasks,
    targets,
    write_conf,
)
from tests.sinks.runs import load, numbered, started, wait_until

pytestmark = one_at_a_time
SHARE_BYTES = 8 << 20
ROWS, TEXT = numbered(100_000, 400)
OLD = [(-1, "old")]


@pytest.fixture
def export(wharf, target, cluster):
    """Starts to append many rows to a target that has one."""
    load(wharf, target, "id,v\n-1,old\n")
    options = [*ON_CLUSTER, "--task-size", SHARE_BYTES, "--memory", "1MiB", "--json"]
    return lambda: started(wharf, wharf.write("many.csv", TEXT), *target.arguments, *options)


def expect_success(process, target):
    output, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    assert json.loads(output)["rows"]["written"] == len(ROWS)
    assert target.rows() == OLD + ROWS
    assert target.debris() == []


@targets("postgres", "folder")
def test_a_worker_dies_in_the_middle_of_a_task(cluster, export, target):
    with export() as process:
        task, worker = freeze_a_task(cluster, SHARE_BYTES)
        libraries = {
            line.split()[-1]
            for line in Path(f"/proc/{task}/maps").read_text().splitlines()
            if ".so" in line
        }
        kill_group(worker)
        expect_success(process, target)
    # It ran from what Spark had brought, and from nothing of the build.
    assert any("libpq" in path for path in libraries)
    assert [
        path for path in libraries if not path.startswith((str(cluster.folder), "/usr/lib", "/lib"))
    ] == []


@targets("postgres", "mysql", "folder")
def test_a_duplicate_overtakes_an_attempt_that_hangs(wharf, cluster, export, target):
    speculation = [
        "spark.speculation true",
        "spark.speculation.quantile 0.2",
        "spark.speculation.multiplier 1",
    ]
    write_conf(wharf, *speculation, "spark.speculation.efficiency.enabled false")
    with export() as process:
        task, _ = freeze_a_task(cluster, SHARE_BYTES)
        try:
            expect_success(process, target)
        finally:
            if task in running_tasks(cluster):
                os.kill(task, signal.SIGCONT)
    wait_until(lambda: not running_tasks(cluster))
    assert (target.rows(), target.debris()) == (OLD + ROWS, [])


@targets("postgres")
def test_a_task_that_committed_unawares_is_run_again(wharf, cluster, target):
    target.create("id int, v text")
    rows, text = numbered(1000)
    port = target.connection.info.port
    cut = Cut(b"COMMIT\0", delivered=True)
    with cutting_proxy(port, cut) as proxy:
        url = target.url.replace(f":{port}/", f":{proxy}/")
        report = wharf.export(wharf.write("t.csv", text), url, *ON_CLUSTER)
    logs = "".join(path.read_text() for path in cluster.folder.glob("work-*/*/*/stderr"))
    assert "the task gave up" in logs
    assert (report["rows"]["written"], target.rows()) == (1000, rows)


@pytest.mark.parametrize(
    ("target", "stop"),
    [
        ("postgres", signal.SIGKILL),
        ("mysql", signal.SIGKILL),
        ("folder", signal.SIGKILL),
        ("postgres", signal.SIGINT),
    ],
    indirect=["target"],
)
def test_the_driver_is_stopped(wharf, cluster, export, target, stop):
    with export() as process:
        task, _ = freeze_a_task(cluster, SHARE_BYTES)
        process.send_signal(stop)
        assert process.wait(60) == (1 if stop == signal.SIGINT else -stop)
        if task in running_tasks(cluster):
            os.kill(task, signal.SIGCONT)
    wait_until(
        lambda: not running_tasks(cluster) and not list((wharf.folder / "tmp").glob("wharf-*"))
    )
    assert target.rows() == OLD
    assert stop == signal.SIGKILL or target.debris() == []
    load(wharf, target, "id,v\n0,next\n")
    assert (target.rows(), target.debris()) == ([*OLD, (0, "next")], [])
