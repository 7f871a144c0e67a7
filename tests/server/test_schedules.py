"""The clock, the queue, and who is told."""

import json
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from croniter import croniter
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.server import running_mailpit
from tests.services.stand_in import StandIn, serving
from tests.sinks.runs import wait_until

JOB = {"source": "t.csv", "target": "t.db"}
ENDLESS = {
    "sheets": {"s": {"sql": "select sum(hash(i)) from range(1000000000000) t(i)", "keep": True}}
}


@pytest.fixture(autouse=True)
def source(home):
    home.write("t.csv", "id\n1\n")


def next_times(admin, cron, count, zone="UTC"):
    return [
        datetime.fromisoformat(time)
        for time in admin.call("GET", "schedule", cron=cron, zone=zone, limit=count)["items"]
    ]


def fields(least, most):
    value = st.integers(least, most)
    span = st.lists(value, min_size=2, max_size=2, unique=True).map(
        lambda ends: "{}-{}".format(*sorted(ends))
    )
    stepped = st.tuples(span | st.just("*"), st.integers(2, 5)).map(
        lambda pair: "{}/{}".format(*pair)
    )
    return st.just("*") | st.lists(value.map(str) | span | stepped, min_size=1, max_size=2).map(
        ",".join
    )


@settings(max_examples=60)
@given(
    parts=st.tuples(
        fields(0, 59),
        fields(0, 23),
        fields(1, 28) | st.just("L"),
        fields(1, 12),
        fields(0, 6) | st.just("MON-FRI"),
    )
)
def test_cron_agrees_with_another_implementation(home, admin, parts):
    other = croniter(" ".join(parts), home.time)
    assert next_times(admin, " ".join(parts), 5) == [other.get_next(datetime) for _ in range(5)]


@pytest.mark.parametrize(
    ("start", "cron", "expected"),
    [
        ("03-29T12:00", "30 2 * * *", ["03-30T01:00", "03-31T00:30"]),
        ("03-30T00:00", "30 * * * *", ["03-30T00:30", "03-30T01:30"]),
        ("10-25T12:00", "30 2 * * *", ["10-26T00:30", "10-27T01:30"]),
        ("10-26T00:00", "30 * * * *", ["10-26T00:30", "10-26T01:30", "10-26T02:30"]),
        ("10-25T12:00", "0 5 * * *", ["10-26T04:00", "10-27T04:00"]),
    ],
)
def test_runs_across_a_change_of_the_clocks(home, admin, start, cron, expected):
    def moment(text):
        return datetime.fromisoformat(f"2025-{text}").replace(tzinfo=UTC)

    home.set_time(moment(start))
    home.apply(jobs={"/j": JOB | {"schedule": {"cron": cron, "zone": "Europe/Berlin"}}})
    for count, time in enumerate(map(moment, expected), 1):
        assert datetime.fromisoformat(home.json("show", "/j")["next_run_at"]) == time
        home.set_time(time)
        wait_until(
            lambda count=count: [run["status"] for run in admin.runs("/j")] == ["done"] * count
        )
    assert len(home.sql("t.db", "SELECT * FROM t")) == len(expected)


def test_times_that_were_missed_run_once(home):
    home.apply(jobs={"/j": JOB | {"schedule": "@hourly"}})
    home.advance(days=3, minutes=5)
    with home.serving() as admin:
        wait_until(lambda: admin.runs("/j"))
        admin.settle()
        assert [run["cause"] for run in admin.runs("/j")] == ["schedule"]
    assert datetime.fromisoformat(home.json("show", "/j")["next_run_at"]) == home.time + timedelta(
        minutes=55
    )


def test_the_queue_is_bounded_and_nothing_overlaps_itself(home):
    home.set("server.max-runs = 2\nserver.max-queued = 2\n")
    home.apply(workbooks=dict.fromkeys(("/a", "/b", "/c", "/d"), ENDLESS))
    with home.serving() as admin:
        first = admin.run("/a", wait=0)["id"]
        wait_until(lambda: "progress" in admin.call("GET", f"runs/{first}"))
        second = admin.run("/a", wait=0)["id"]
        assert admin.run("/a", wait=0)["id"] == second
        other = admin.run("/b", wait=0)["id"]
        wait_until(lambda: "progress" in admin.call("GET", f"runs/{other}"))
        admin.run("/c", wait=0)
        admin.call("POST", f"objects/{admin.id_of('/d')}/runs", status=503)
        assert [run["path"] for run in admin.get("runs?status=queued").json()["items"]] == [
            "/c",
            "/a",
        ]

        assert admin.call("POST", f"runs/{second}/cancel")["status"] == "cancelled"
        assert admin.call("POST", f"runs/{first}/cancel", wait=30)["status"] == "cancelled"
        wait_until(lambda: admin.runs("/c")[0]["status"] == "running")
    assert {run["status"] for run in home.json("runs")["items"]} == {"cancelled", "queued"}


def test_a_timeout_ends_a_query(home):
    home.apply(workbooks={"/w": ENDLESS | {"timeout": "200ms"}})
    assert home.json("run", "/w", status=1)["error"]["code"] == "timeout"


def test_a_job_retries_a_passing_fault_and_a_cancel_rolls_it_back(
    home, admin, postgres_url, postgres
):
    postgres.execute("CREATE TABLE t (id int)")
    waits = {"lock-timeout": "50ms", "retry": 1000, "retry-delay": "20ms"}
    home.apply(jobs={"/j": JOB | {"target": postgres_url} | waits})
    with postgres.transaction():
        postgres.execute("LOCK TABLE t")
        run = admin.run("/j", wait=1)["id"]
        home.command("cancel", run)
        assert admin.call("GET", f"runs/{run}", wait=30)["status"] == "cancelled"
        run = admin.run("/j", wait=1)["id"]
    assert admin.call("GET", f"runs/{run}", wait=30)["report"]["retries"] > 0
    assert postgres.execute("TABLE t").fetchall() == [(1,)]


def test_old_runs_are_forgotten(home, admin):
    home.apply(jobs={"/j": JOB})
    admin.run("/j")
    last = admin.run("/j")["id"]
    home.advance(days=91)
    wait_until(lambda: [run["id"] for run in admin.runs("/j")] == [last])
    assert len(list(home.folder.rglob("*.log"))) == 1


def test_mail_on_failure_and_on_success(home, admin):
    notify = {"failure": ["ops@example.com"], "success": "all@example.com"}
    home.apply(
        jobs={"/Überblick der täglichen Verkäufe": JOB | {"source": "late.csv", "notify": notify}}
    )
    with running_mailpit() as (smtp, api), httpx.Client(base_url=api, trust_env=False) as mail:
        home.set(f'[mail]\nurl = "{smtp}"\nfrom = "wharf@example.com"\n')
        admin.run("/Überblick der täglichen Verkäufe")
        home.write("late.csv", "id\n1\n")
        admin.run("/Überblick der täglichen Verkäufe")
        wait_until(lambda: mail.get("messages").json()["total"] == 2)
        messages = {
            m["To"][0]["Address"]: mail.get(f"message/{m['ID']}").json()
            for m in mail.get("messages").json()["messages"]
        }
    assert (
        messages["ops@example.com"]["Subject"] == "Wharf: /Überblick der täglichen Verkäufe failed"
    )
    assert "no data file matches" in messages["ops@example.com"]["Text"]
    assert "1 row written" in messages["all@example.com"]["Text"]


class Hook(StandIn):
    def routes(self):
        return [("POST /hooks/hidden", lambda request: (200, b""))]


def test_a_webhook_is_tried_again_and_its_path_is_not_shown(home, admin):
    with serving(Hook()) as hook:
        hook.inject("POST", 503)
        home.apply(
            connections={"chat": {"url": f"http://127.0.0.1:{hook.port}/hooks/hidden"}},
            jobs={"/j": JOB | {"notify": {"success": ["@chat"]}}},
        )
        run = admin.run("/j")["id"]
        wait_until(lambda: "HTTP 503" in home.command("logs", run))
        home.advance(minutes=1)
        wait_until(lambda: "Notified a webhook" in home.command("logs", run))
    assert [json.loads(request.body)["rows"] for request in hook.requests] == [1, 1]
    assert "hidden" not in home.command("dump") + home.command("logs", run)
