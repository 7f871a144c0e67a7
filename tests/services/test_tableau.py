from datetime import date

import pytest

from tests.services.stand_in import PASSWORD, StandIn, serving
from tests.sinks.runs import numbered, started, wait_until

OLD = "id,v\n9,old\n"
NEW = "id,v\n1,a\n2,b\n"
PUBLISH = "POST .*/datasources$"
CHUNK = "PUT .*/fileUploads"


def rows_of(tableau, *place):
    return sorted(tableau.read(*place)[1])


def test_a_source_is_published_appended_to_and_overwritten(send, tableau):
    send(OLD, tableau.url())
    send(NEW, tableau.url())
    assert rows_of(tableau) == [(1, "a"), (2, "b"), (9, "old")]
    send("n\n5\n", tableau.url(), "--mode", "overwrite", "--verify")
    assert tableau.read() == (["n"], [(5,)])
    assert tableau.tokens == set()


def test_a_nested_project_an_owner_and_a_token(wharf, tableau):
    url = tableau.url("Sales/EU%2C West/R&D%3A <1>", "&auth=token").replace("etl@", "etl:pat==@")
    wharf.export(wharf.write("t.csv", NEW), url, "--owner", "analyst", "--to-format", "tdsx")
    ((place, source),) = tableau.sources.items()
    assert (place, source.owner, source.type) == (("p5", "R&D: <1>"), "u2", "tdsx")


@pytest.mark.parametrize(
    ("path", "options", "words"),
    [
        ("EU, West/t", [], "no project"),
        ("Sales/t", ["--owner", "nobody"], "no user"),
        ("Sales/t", ["--no-create"], "does not exist"),
        ("Sales/t", ["--type", "v=integer"], "not a number"),
    ],
)
def test_a_run_that_fails_early_uploads_nothing(send, tableau, path, options, words):
    assert words in send(NEW, tableau.url(path), *options, status=1)["error"]["message"]
    assert tableau.seen("fileUploads|" + PUBLISH) == []


def test_upserts_and_deletes_by_two_columns(send, tableau):
    options = ["--key", "a,b", "--delete-flag", "gone", "--order-by", "seq", "--columns", "a,b,v"]
    send(
        "seq,a,b,v,gone\n1,1,x,old,false\n2,1,y,old,false\n3,2,x,old,false\n4,7,x,,true\n",
        tableau.url(),
        "--mode",
        "upsert",
        *options,
    )
    events = (
        "seq,a,b,v,gone\n6,1,x,back,false\n5,1,x,,true\n"
        "7,1,y,new,false\n8,1,y,,true\n9,3,x,new,false\n"
    )
    counts = send(events, tableau.url(), "--mode", "upsert", *options)["rows"]
    assert (counts["written"], counts["deleted"], counts["skipped"]) == (2, 1, 2)
    assert rows_of(tableau) == [(1, "x", "back"), (2, "x", "old"), (3, "x", "new")]
    send("a,b,v\n2,x,changed\n4,x,absent\n", tableau.url(), "--mode", "update", "--key", "a,b")
    assert rows_of(tableau) == [(1, "x", "back"), (2, "x", "changed"), (3, "x", "new")]


def test_a_time_range_replaces_only_its_rows(wharf, send, tableau):
    for day in (1, 2, 3):
        wharf.write(f"lake/day=2025-03-0{day}/a.csv", f"id\n{day}\n")
    send(wharf.folder / "lake", tableau.url())
    wharf.write("lake/day=2025-03-02/a.csv", "id\n20\n")
    send(
        wharf.folder / "lake",
        tableau.url(),
        "--mode",
        "overwrite",
        "--since",
        "2025-03-02",
        "--until",
        "2025-03-03",
    )
    assert rows_of(tableau) == [
        (1, date(2025, 3, 1)),
        (3, date(2025, 3, 3)),
        (20, date(2025, 3, 2)),
    ]


def test_an_old_server_cannot_change_rows(send, tableau):
    tableau.version = "3.9"
    send(OLD, tableau.url())
    assert (
        "3.13"
        in send(NEW, tableau.url(), "--mode", "upsert", "--key", "id", status=1)["error"]["message"]
    )


def test_a_failed_job_is_reported_with_its_cause(send, tableau):
    send(OLD, tableau.url())
    assert "the schemas differ" in send("n\n1\n", tableau.url(), status=1)["error"]["message"]
    assert rows_of(tableau) == [(9, "old")]


@pytest.mark.parametrize(
    ("what", "after"),
    [("expire", False), (503, False), (502, True), ("drop", True), ("stall", True)],
)
def test_a_chunk_is_retried_safely(send, tableau, what, after):
    rows, text = numbered(5000, 100)
    tableau.inject(CHUNK, what, after, passes=1)
    send(text, tableau.url(settings="&timeout=1s"), "--chunk-size", "16KiB")
    assert max(len(request.body) for request in tableau.seen(CHUNK)) < 17 << 10
    assert rows_of(tableau) == rows


@pytest.mark.parametrize("options", [["--mode", "overwrite"], ["--mode", "upsert", "--key", "id"]])
def test_a_call_that_is_harmless_to_repeat_is_repeated(send, tableau, options):
    send("id,v\n1,old\n", tableau.url())
    tableau.inject(f"{PUBLISH}|PATCH", "drop", after=True)
    send(NEW, tableau.url(), *options)
    assert rows_of(tableau) == [(1, "a"), (2, "b")]


@pytest.mark.parametrize("arrived", [True, False])
def test_an_append_without_a_reply_is_not_repeated(send, tableau, arrived):
    send("id,v\n0,old\n", tableau.url(), "--track", "id")
    tableau.inject(PUBLISH, "drop", after=arrived)
    for _ in range(2):
        assert (
            "--assume"
            in send(NEW, tableau.url(), "--track", "id", "--retry", "2", status=3)["error"]["hint"]
        )
    tableau.finish_jobs()
    report = send(NEW, tableau.url(), "--track", "id", "--assume", "arrived" if arrived else "lost")
    assert report["position"]["value"] == "2"
    assert rows_of(tableau) == [(0, "old"), (1, "a"), (2, "b")]


def kill_during_job(wharf, tableau, text, *options):
    tableau.inject("GET .*/jobs", "stall")
    polls = len(tableau.seen("/jobs"))
    with started(
        wharf, wharf.write("t.csv", text), tableau.url(), "--password-file", "secret", *options
    ):
        wait_until(lambda: len(tableau.seen("/jobs")) > polls)


@pytest.mark.parametrize("options", [[], ["--track", "id"]])
def test_a_run_killed_while_its_job_runs_adds_its_rows_once(wharf, send, tableau, options):
    send("id,v\n0,old\n", tableau.url(), *options)
    kill_during_job(wharf, tableau, NEW, *options)
    send(NEW, tableau.url(), *options)
    assert rows_of(tableau) == [(0, "old"), (1, "a"), (2, "b")]


def test_as_many_other_rows_are_not_taken_for_those_of_a_killed_run(wharf, send, tableau):
    send(OLD, tableau.url())
    kill_during_job(wharf, tableau, "id,v\n1,a\n")
    send("id,v\n1,b\n", tableau.url())
    assert rows_of(tableau) == [(1, "a"), (1, "b"), (9, "old")]


def test_a_timeout_cancels_the_job(send, tableau):
    send(OLD, tableau.url())
    tableau.polls = 1000
    assert send(NEW, tableau.url(), "--timeout", "4s", status=1)["error"]["code"] == "timeout"
    tableau.finish_jobs()
    assert rows_of(tableau) == [(9, "old")]


def test_a_position_ends_with_its_rows(wharf, send, tableau):
    send(NEW, tableau.url(), "--track", "id")
    assert '"value":"2"' in wharf.run("state", tableau.url(), "--json").stdout
    tableau.sources.clear()
    assert send(NEW, tableau.url(), "--track", "id")["rows"]["written"] == 2
    send(OLD, tableau.url(), "--mode", "overwrite")
    assert "--start-at" in send(NEW, tableau.url(), "--track", "id", status=1)["error"]["hint"]


def test_tableaus_own_replies_are_understood(wharf, engine, contracts):
    class Replay(StandIn):
        job = "job_get_by_id_completed"

        def routes(self):
            for pattern, name in [
                ("GET .*/serverInfo", "server_info_get"),
                ("POST .*/signin", "auth_sign_in"),
                ("GET .*/projects", "project_get"),
                ("GET .*/users", "user_get"),
                ("GET .*/datasources", "datasource_get"),
                ("POST .*/fileUploads", "fileupload_initialize"),
                ("PUT .*/fileUploads/.*", "fileupload_append"),
                (PUBLISH, "datasource_publish_async"),
                (
                    "GET .*/jobs/.*",
                    self.job if len(self.seen("/jobs")) > 1 else "job_get_by_id_inprogress",
                ),
                (".*", "datasource_update"),
            ]:
                yield (
                    pattern,
                    lambda _, name=name: (
                        200,
                        (contracts / "tableau" / f"{name}.xml").read_bytes(),
                    ),
                )

    with serving(Replay()) as server:
        url = f"tableau+http://etl:x@127.0.0.1:{server.port}"
        wharf.export(
            wharf.write("t.csv", NEW),
            f"{url}/default/SampleDS",
            "--owner",
            "Bob",
            "--chunk-size",
            "32KiB",
        )
        assert server.seen(PUBLISH)[0].query["append"] == "true"
        assert b"2a47bbf8" in server.seen("PUT .*/datasources/e76a1461")[0].body
        server.job = "job_get_by_id_failed"
        assert (
            "has failed" in wharf.fail("t.csv", f"{url}/Tableau/Tableau > Child 1/new")["message"]
        )
        assert b"4cc52973" in server.seen(PUBLISH)[1].body


def test_a_wrong_password_is_not_repeated(wharf, tableau):
    wharf.write("secret", PASSWORD + "!")
    result = wharf.run(
        "export", wharf.write("t.csv", NEW), tableau.url(), "--password-file", "secret"
    )
    assert ("401001" in result.stderr, "ses" in result.stderr.replace("session", "")) == (
        True,
        False,
    )
