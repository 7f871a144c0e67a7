"""Finding Spark, what is refused, and what Spark gets to see."""

import pytest

from tests.cluster.runs import ON_CLUSTER, one_at_a_time, task_count, write_conf

pytestmark = one_at_a_time


@pytest.mark.usefixtures("cluster")
@pytest.mark.parametrize(
    ("source", "target", "words"),
    [
        ("in.csv", "out.db", "cannot be staged from many machines"),
        ("in.csv", "out.parquet", "cannot be staged from many machines"),
        ("-", "out/", "not made of files"),
        ("in.db|--source-table|in", "out/", "not made of files"),
    ],
)
def test_ends_that_workers_cannot_reach_are_refused_in_the_plan(wharf, source, target, words):
    wharf.export(wharf.write("in.csv", "id\n1\n"), "in.db")
    for options in [[], ["--dry-run"]]:
        error = wharf.fail(*source.split("|"), target, *ON_CLUSTER, *options, stdin=b"id\n1\n")
        assert words in error["message"]
    assert not (wharf.folder / target).exists()


def test_a_missing_spark_or_label_is_named(wharf):
    wharf.write("in.csv", "id\n1\n")
    wharf.env["PATH"] = str(wharf.folder)
    assert "SPARK_HOME" in wharf.fail("in.csv", "out/", "--cluster", "local[2]")["hint"]
    assert "wharf.toml" in wharf.fail("in.csv", "out/", "--cluster", "big", status=2)["message"]


@pytest.mark.usefixtures("cluster")
def test_a_dry_run_shows_the_plan_and_the_counts(wharf, postgres_url, postgres):
    postgres.execute("CREATE TABLE t (id int)")
    report = wharf.export(wharf.write("t.csv", "id\n1\n"), postgres_url, *ON_CLUSTER, "--dry-run")
    assert report["plan"]["statements"][0].startswith("CREATE UNLOGGED TABLE")
    assert (task_count(report), report["rows"]["written"]) == (1, 1)
    assert postgres.execute(
        "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
    ).fetchall() == [("t",)]


@pytest.mark.usefixtures("cluster")
def test_a_cluster_without_room_ends_the_run(wharf):
    write_conf(wharf, "spark.executor.memory 100g", "spark.wharf.startTimeout 1s")
    error = wharf.fail(wharf.write("in.csv", "id\n1\n"), "out/", *ON_CLUSTER)
    assert "has started no task" in error["message"]
    assert not (wharf.folder / "out").exists()


def test_a_password_reaches_the_tasks_and_not_spark(wharf, cluster, postgres):
    postgres.execute("DROP ROLE IF EXISTS far; CREATE ROLE far LOGIN PASSWORD 'open ses@me&'")
    postgres.execute("GRANT CREATE ON SCHEMA public TO far")
    wharf.write(".pgpass", "*:*:*:far:open ses@me&\n").chmod(0o600)
    events = wharf.folder / "events"
    events.mkdir()
    write_conf(
        wharf,
        "spark.eventLog.enabled true",
        f"spark.eventLog.dir {events}",
        "spark.eventLog.compress false",
        "spark.log.level DEBUG",
    )
    url = f"postgresql://far@127.0.0.1:{postgres.info.port}/{postgres.info.dbname}"
    wharf.export(wharf.write("t.csv", "v\nprivate value\n"), url, *ON_CLUSTER)
    assert postgres.execute("TABLE t").fetchall() == [("private value",)]

    logs = [
        *events.rglob("events*"),
        *cluster.folder.glob("*.log"),
        *cluster.folder.glob("work-*/*/*/std*"),
    ]
    seen = b"".join(path.read_bytes() for path in logs if path.is_file())
    assert b"wharf export" in seen
    assert [word for word in (b"ses@me", b"ses%40me", b"private value") if word in seen] == []
