"""The disk is full under WHARF_HOME."""

import time

import pytest

from tests.sinks.runs import wait_until
from tests.stress.footprint import litter_in_home
from tests.stress.full_disk import KIB, MIB, check_names_disk, copy_out, noise, squeeze

ROWS, TEXT = noise(120_000)
#: Enough to keep the books of a run, but not for `ROWS`.
LITTLE = 1280 * KIB


@pytest.fixture(autouse=True)
def on_the_disk(home, disk):
    home.folder = disk.path / "home"
    home.wharf.env["WHARF_HOME"] = str(home.folder)
    home.write("t.csv", "id,v\n1,old\n")


@pytest.fixture
def litter(home, disk):
    return lambda: litter_in_home(copy_out(disk, home.folder))


@pytest.fixture
def fill_during(home, disk, postgres_url, postgres):
    """Holds the job /j in its "load" or its "commit". Gives what fills the disk and lets it go."""

    def hold(phase):
        timing = {"load": "IMMEDIATE", "commit": "DEFERRED"}[phase]
        postgres.execute(
            f"""CREATE TABLE t (id int, v text); SELECT pg_advisory_lock(8);
            CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN PERFORM pg_advisory_xact_lock(8); RETURN NULL; END';
            CREATE CONSTRAINT TRIGGER pause AFTER INSERT ON t INITIALLY {timing}
                FOR EACH ROW EXECUTE FUNCTION pause()"""
        )
        home.apply(jobs={"/j": {"source": "t.csv", "target": postgres_url}})
        return fill

    def fill():
        wait_until(lambda: postgres.execute("SELECT FROM pg_locks WHERE NOT granted").fetchall())
        disk.fill()
        postgres.execute("SELECT pg_advisory_unlock(8)")

    return hold


@pytest.mark.parametrize(
    "sheet",
    [
        {"link": "t.csv"},
        {"sql": "select md5(i::text) as v from range(120000) t(i)"},
        # It spills.
        {"sql": "select count(distinct md5(i::text)) from range(700000) t(i)"},
    ],
)
def test_a_result(home, disk, litter, sheet):
    home.apply(workbooks={"/w": {"sheets": {"t": {"link": "t.csv", "keep": True}}}})
    home.run("/w")
    home.write("t.csv", TEXT)
    settings = {"memory": "40MiB", "threads": 1}
    home.apply(workbooks={"/w": {"sheets": {"t": sheet | {"keep": True}}} | settings})
    disk.fill(LITTLE)
    check_names_disk(home.json("run", "/w", status=1)["error"], disk)
    assert (home.rows("/w/t"), litter()) == ([(1, "old")], [])
    disk.make_room()
    assert home.run("/w") == {"/w": "done"}
    assert home.rows("/w/t") != [(1, "old")]


def test_the_catalog_takes_all_of_a_file_or_none(home, disk):
    home.apply(links={"/old": {"source": "t.csv"}})
    before = home.command("dump")
    links = {f"/{n}": {"source": "t.csv", "description": "x" * 1000} for n in range(200)}
    for room in (0, 100 * KIB):
        disk.fill(room)
        error = home.apply(links=links, status=1)
        assert str(home.folder) in error
        assert "No space left on device" in error
    disk.make_room()
    assert home.command("dump") == before
    home.apply(links=links)


def test_a_first_start(home, disk):
    for room in (0, 40 * KIB):
        disk.fill(room)
        assert "No space left on device" in home.command("list", status=1)
    disk.make_room()
    assert home.json("list")["items"] == []


def test_a_run_reports_what_happened_to_its_target_with_any_room(home, disk):
    home.apply(jobs={"/j": {"source": "t.csv", "target": "t.db"}})
    home.sql("t.db", "CREATE TABLE t (id, v)")
    statuses = []
    for room in range(0, 2 * MIB, 96 * KIB):
        disk.fill(room)
        result = home.wharf.run("run", "/j", "--json")
        statuses.append(result.returncode)
        if result.returncode == 0:
            break
        assert "No space left on device" in result.stdout + result.stderr, (room, result)
        assert (result.returncode, home.sql("t.db", "SELECT * FROM t")) == (1, [])
    assert (statuses[0], statuses[-1]) == (1, 0)
    disk.make_room()
    # A server would make a run that was left waiting.
    assert {run["status"] for run in home.json("runs")["items"]} <= {"failed", "done"}
    assert home.sql("t.db", "SELECT * FROM t") == [(1, "old")]


@pytest.mark.parametrize(
    ("phase", "status", "rows"), [("load", 1, []), ("commit", 0, [(1, "old")])]
)
def test_a_run_during_which_it_fills_tells_the_truth(
    home, disk, fill_during, postgres, phase, status, rows
):
    fill = fill_during(phase)
    with home.wharf.start("run", "/j", text=True) as process:
        fill()
        errors = process.communicate()[1]
    assert (process.returncode, postgres.execute("TABLE t").fetchall()) == (status, rows), errors
    assert (f"{home.folder}: No space left on device" in errors) == bool(status)
    disk.make_room()
    assert [run["status"] for run in home.json("runs")["items"]] == ["failed" if status else "done"]


def test_a_server_records_a_commit_during_which_it_fills(home, fill_during, postgres):
    fill = fill_during("commit")
    with home.serving() as admin:
        run = admin.run("/j", wait=0)["id"]
        fill()
        assert admin.call("GET", f"runs/{run}", wait=30)["status"] == "done"
    assert postgres.execute("TABLE t").fetchall() == [(1, "old")]


def test_the_rejects_of_a_job(home, disk):
    home.write("t.csv", "id,v\n1,old\n" + "too,many,fields\n" * 20_000)
    home.apply(jobs={"/j": {"source": "t.csv", "target": "t.db", "on-invalid": "drop"}})
    disk.fill(LITTLE)
    check_names_disk(home.json("run", "/j", status=1)["error"], disk)
    assert not (home.files / "t.db").exists()
    disk.make_room()
    assert home.json("run", "/j")["rows"]["rejected"] == 20_000


def test_the_record_of_changes(home, wharf, disk):
    arguments = ["files/t.csv", "files/t.db", "--changes", "--key=id"]
    wharf.export(*arguments)
    home.write("t.csv", TEXT)
    squeeze(
        wharf,
        disk,
        *arguments,
        is_untouched=lambda: home.sql("t.db", "SELECT * FROM t") == [(1, "old")],
    )
    assert home.sql("t.db", "SELECT * FROM t ORDER BY id") == ROWS


def test_a_backup(home, disk):
    home.apply(imports={"/t": {"source": "t.csv"}})
    home.run("/t")
    disk.fill(100 * KIB)
    error = home.command("backup", disk.path / "saved", status=1)
    assert str(disk.path) in error
    assert "No space left on device" in error
    assert {name.split("/")[0] for name in disk.contents()} == {"home"}
    disk.make_room()
    home.command("backup", disk.path / "saved")


def test_an_upload(home, disk, litter):
    with home.serving() as admin:

        def upload(text):
            return admin.post("uploads", params={"path": "/t.csv", "wait": 60}, content=text).json()

        uploaded = upload("id,v\n1,old\n")
        rows = f"objects/{uploaded['id']}/rows"
        disk.fill(LITTLE)
        check_names_disk(upload(TEXT)["error"], disk)
        assert (admin.call("GET", rows)["rows"], litter()) == (1, [])
        disk.make_room()
        upload(TEXT)
        assert admin.call("GET", rows)["rows"] == len(ROWS)


def test_a_server_outlasts_it_and_catches_up(home, disk):
    job = {"source": "t.csv", "target": "t.db", "schedule": {"cron": "* * * * *"}}
    home.apply(jobs={"/j": job})
    # Its own messages go to that disk too.
    with disk.reach(disk.path / "errors").open("wb") as errors, home.serving(errors) as admin:
        disk.fill()
        home.advance(minutes=1)
        # Each of these takes a turn of the server's loop.
        for _ in range(3):
            path = f"objects/{admin.id_of('/j')}/runs"
            check_names_disk(admin.call("POST", path, {}, status=500)["error"], disk)
            time.sleep(0.2)
        assert admin.runs("/j") == []
        disk.make_room()
        wait_until(lambda: [run["status"] for run in admin.runs("/j")] == ["done"])
    assert home.sql("t.db", "SELECT * FROM t") == [(1, "old")]
