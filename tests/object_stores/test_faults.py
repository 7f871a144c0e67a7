"""Lost connections, stalls and kills: no part of an object ever appears."""

import itertools
import signal
import threading
from contextlib import contextmanager

import pyarrow as pa
import pytest

from harness.proxy import Cut, cutting_proxy
from tests.object_stores.test_s3 import as_parquet
from tests.sinks.runs import started

LARGE = "v\n" + f"{'x' * 999}\n" * 25_000
OVERWRITE = ["--mode", "overwrite"]
SECOND_PART = b"partNumber=2"


class Outage(Cut):
    """Ends the connection of each request with the marker, for longer than a client retries."""

    tries_left = 9

    def __setattr__(self, name, value):
        if name == "happened" and value:
            self.tries_left -= 1
            value = self.tries_left == 0
        super().__setattr__(name, value)


@contextmanager
def through(bucket, cut):
    """Yields the environment of a run whose requests pass `cut`."""
    with cutting_proxy(bucket.server.port, cut) as port:
        yield bucket.server.environment(port)
    assert cut.happened


@pytest.fixture
def upload(wharf, bucket):
    """The arguments of an export that replaces t.csv in three parts."""
    bucket.put("t.csv", "old")
    return [wharf.write("in.csv", LARGE), f"{bucket.url}/t.csv", *OVERWRITE]


def test_a_bad_last_row_aborts_the_upload(wharf, bucket, upload):
    wharf.write("in.csv", LARGE + '"bad"x\n')
    assert wharf.fail(*upload)["code"] == "invalid_data"
    assert (bucket.get("t.csv"), bucket.uploads("t.csv")) == (b"old", [])


def test_a_failure_in_mid_upload_keeps_the_old_object(wharf, bucket, upload):
    with cutting_proxy(bucket.server.port, Outage(SECOND_PART)) as port:
        env = bucket.server.environment(port)
        assert wharf.fail(*upload, env=env)["code"] == "unavailable"
    assert (bucket.objects(), bucket.get("t.csv")) == (["t.csv"], b"old")


@pytest.mark.parametrize("marker", [SECOND_PART, b"HEAD /", b"POST /bucket"])
def test_a_retry_outlasts_a_passing_fault(wharf, bucket, upload, marker):
    with through(bucket, Outage(marker)) as env:
        report = wharf.export(*upload, "--retry", "3", "--retry-delay", "1ms", env=env)
    assert report["retries"] > 0
    assert bucket.get("t.csv").decode() == LARGE


def test_a_lost_reply_to_publishing_leaves_the_outcome_open(wharf, bucket):
    arguments = [wharf.write("in.csv", "id\n1\n"), f"{bucket.url}/t.csv"]
    with through(bucket, Cut(b"PUT /", delivered=True, stays_down=True)) as env:
        assert wharf.fail(*arguments, status=3, env=env)["code"] == "outcome_unknown"


def test_a_kill_in_mid_upload_keeps_the_old_object(wharf, bucket, upload):
    cut = Cut(SECOND_PART, delivered=True)
    with through(bucket, cut) as env, started(wharf, *upload, env=env) as process:
        cut.action = process.kill
        assert process.wait(60) == -signal.SIGKILL
    assert (bucket.objects(), bucket.get("t.csv")) == (["t.csv"], b"old")


@pytest.mark.parametrize("stop", ["timeout", "cancelled"])
def test_a_stalled_upload_can_be_stopped(wharf, bucket, upload, stop):
    ended = threading.Event()
    cut = Cut(b"HEAD /" if stop == "timeout" else SECOND_PART)
    options = ["--timeout", "1s"] if stop == "timeout" else []

    def stall():
        if stop == "cancelled":
            process.send_signal(signal.SIGINT)
        ended.wait(60)

    cut.action = stall
    with (
        through(bucket, cut) as env,
        started(wharf, *upload, *options, "--json", env=env) as process,
    ):
        try:
            assert process.wait(20) == 1
        finally:
            ended.set()
        assert f'"code":"{stop}"' in process.stdout.read().decode()
    assert bucket.get("t.csv") == b"old"


def test_a_lost_connection_is_not_a_damaged_file(wharf, bucket):
    bucket.put("t.parquet", as_parquet(pa.table({"id": range(1_500_000)})))
    outage = Outage(b"bytes=4194304-")
    outage.tries_left = 99
    with cutting_proxy(bucket.server.port, outage) as port:
        env = bucket.server.environment(port)
        assert wharf.fail(f"{bucket.url}/t.parquet", "t.csv", env=env)["code"] == "unavailable"


def test_a_run_killed_at_any_write_is_completed_or_cleared(wharf, bucket):
    source = wharf.write("in.csv", "id,k\n1,a\n2,b\n")
    completed = 0
    for marker in (b"PUT /", b"DELETE /"):
        for passes in itertools.count():
            lake = f"{marker[:3].decode()}{passes}/"
            arguments = [
                source,
                f"{bucket.url}/{lake}",
                "--partition-by",
                "k",
                "--to-format",
                "csv",
            ]
            cut = Cut(marker, passes=passes)
            with cutting_proxy(bucket.server.port, cut) as port:
                env = bucket.server.environment(port)
                with started(wharf, *arguments, env=env) as process:
                    cut.action = process.kill
                    process.wait(60)
            left = [key.removeprefix(lake) for key in bucket.objects() if key.startswith(lake)]
            if "_wharf-intent" not in left and any(key.startswith("k=") for key in left):
                assert sum(key.startswith("k=") for key in left) == 2
                break
            completed += "_wharf-intent" in left
            wharf.export(*arguments)
            found = [bucket.get(key) for key in bucket.objects() if key.startswith(lake)]
            assert found == [b"id\n1\n", b"id\n2\n"]
    assert completed >= 4
