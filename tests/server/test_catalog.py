"""Definitions, as `wharf apply` takes them and `wharf dump` gives them back."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from tests.server.home import Client

SHEETS = {"t": {"link": "t.csv", "keep": True}}
JOB = {"source": "sheet:/a/w/t", "target": "out.db", "schedule": "after-workbook"}
SECRET = "p@ss/w0rd?#"


def test_the_example_runs_with_one_command(home, wharf):
    examples = wharf.folder / "files" / "examples"
    shutil.copytree(
        Path(__file__).parents[2] / "examples", examples, ignore=shutil.ignore_patterns("out")
    )
    token = home.token("ann", "viewer")
    with (
        home.started("--apply", examples / "pipeline.yaml", "--run") as server,
        Client(server.url, token) as client,
    ):
        assert [run["status"] for run in client.call("GET", "runs")["items"]] == ["done"] * 4
    assert home.sql("examples/out/shop.db", "SELECT count(*) FROM orders") == [(8,)]
    totals = (examples / "out" / "totals.csv").read_text().splitlines()
    assert (totals[0], sum(int(line.split(",")[1]) for line in totals[1:])) == (
        "region,orders,total",
        8,
    )


def test_a_dump_applies_to_the_same_and_to_a_new_catalog(home, wharf):
    home.write("t.csv", "id,v\n1,007\n")
    text = """
folders: {/empty: {description: "true"}}
connections: {lake: {url: lake/}}
links: {/a/l: {source: "@lake/x/*.csv", "null": [NA, "null", ""], delimiter: "\\t"}}
imports: {/a/i: {source: t.csv, track: id, schedule: {cron: "0 5 * * MON", zone: Europe/Berlin}}}
jobs:
  /a/j: {source: "sheet:/a/w/z", target: out.db, on-invalid: null, rename: {"a,b": c},
    start-at: 007, track: id}
workbooks:
  /a/w:
    retention: 3
    sheets:
      z: {sql: "select 'a: #b'\\n  from l", keep: True}
      l: {link: /a/l}
      b: {sql: "select 1\\n  from l\\n"}
"""
    home.command("apply", home.write("all.yaml", text.replace("\n", "\r\n").encode("utf-8-sig")))
    dump = home.command("dump")
    assert list(yaml.safe_load(dump)["workbooks"]["/a/w"]["sheets"]) == ["z", "l", "b"]
    assert "start-at: 007" in dump
    assert {
        item["change"] for item in home.json("apply", wharf.write("d.yaml", dump))["items"]
    } == {"unchanged"}
    wharf.env["WHARF_HOME"] += "2"
    home.command("apply", "d.yaml")
    assert home.command("dump") == dump


def test_renaming_and_moving_break_no_reference(home):
    home.write("t.csv", "id\n1\n")
    home.apply(
        connections={"db": {"url": "out.db"}},
        workbooks={"/a/w": {"sheets": SHEETS}},
        jobs={"/j": JOB | {"target": "@db/rows"}},
    )
    home.command("move", "/a/w", "/a/v")
    home.command("move", "/a", "/b/c")
    assert "no @ or :" in home.command("move", "@db", "/b/a:b", status=2)
    home.command("move", "@db", "/b/shop")
    definition = home.json("show", "/j")["definition"]
    assert (definition["source"], definition["target"]) == ("sheet:/b/c/v/t", "@shop/rows")
    assert home.run("/b/c/v") == {"/b/c/v": "done", "/j": "done"}
    assert home.sql("out.db", "SELECT * FROM rows") == [(1,)]
    assert "/b/c/v is used by /j" in home.command("remove", "/b", "--recursive", status=1)
    home.command("remove", "/j")
    assert "not empty" in home.command("remove", "/b", status=1)
    home.command("remove", "/b", "--recursive")
    assert (home.stored_files(), list(home.folder.rglob("*.log"))) == ([], [])


@pytest.mark.parametrize(
    ("sections", "words"),
    [
        ({"job": {}}, 'has no field "job"'),
        ({"jobs": {"/j": JOB | {"on_invalid": "drop"}}}, "write on-invalid"),
        ({"jobs": {"/j": JOB | {"mode": "merge"}}}, "/j: --mode takes"),
        ({"jobs": {"/j": JOB | {"source": "sheet:/a/w/x"}}}, 'no kept sheet "x"'),
        ({"jobs": {"/j": JOB | {"source": "t.csv"}}}, "follows its inputs"),
        ({"jobs": {"/j": JOB | {"target": "@none"}}}, "no connection"),
        ({"jobs": {"/j": JOB | {"schedule": "0 0 30 2 *"}}}, "no year has"),
        ({"jobs": {"/j": JOB | {"schedule": {"cron": "* * * * *", "zone": "Mars"}}}}, "time zone"),
        ({"jobs": {"/j": JOB | {"notify": {"failure": ["a@b.c\nBcc: x@y"]}}}}, "mail addresses"),
        ({"jobs": {"/j": JOB | {"properties": {"mail.url": "x"}}}}, "only in wharf.toml"),
        ({"jobs": {"/a/w": JOB}}, "the workbook has that path"),
        ({"jobs": {"/a/w/j": JOB}}, "not a folder"),
        (
            {"workbooks": {"/a/w": {"sheets": {"t": {"link": "t.csv"}}}}},
            "/first: /a/w has no kept sheet",
        ),
        (
            {
                "workbooks": {
                    "/v": {"sheets": {"s": {"sheet": "/a/w/t", "incremental": "only-new-data"}}}
                }
            },
            "an incremental input",
        ),
        (
            {
                "workbooks": {
                    "/a/w": {"sheets": SHEETS | {"u": {"sheet": "/v/s"}}},
                    "/v": {"sheets": {"s": {"sheet": "/a/w/t", "keep": True}}},
                }
            },
            "cycle",
        ),
    ],
)
def test_a_fault_is_named_and_nothing_is_saved(home, wharf, sections, words):
    home.apply(workbooks={"/a/w": {"sheets": SHEETS}}, jobs={"/first": JOB})
    before = home.command("dump")
    result = wharf.run(
        "apply", home.write("bad.yaml", yaml.safe_dump(sections | {"folders": {"/new": None}}))
    )
    assert result.returncode in (1, 2)
    assert words in result.stderr
    assert home.command("dump") == before


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("jobs:\n  /j: {}\n  /j: {}\n", 'line 3: "/j" is given twice'),
        ("jobs:\n  /j:\n    target: @shop\n", "line 3"),
        ("jobs:\n\t/j: {}\n", "not tabs"),
        ("# nothing yet\n", "is empty"),
        (
            "a: &a [x,x,x,x,x,x,x,x,x]\n"
            + "".join(
                f"{b}: &{b} [{f'*{a},' * 9}]\n"
                for a, b in zip("abcdefghi", "bcdefghij", strict=True)
            ),
            "too large",
        ),
    ],
)
def test_yaml_that_is_wrong(home, text, words):
    assert words in home.command("apply", home.write("bad.yaml", text), status=2)


@pytest.mark.parametrize("form", ["literal", "variable", "file"])
def test_a_password_is_used_but_neither_shown_nor_stored_in_the_clear(
    home, wharf, postgres_url, postgres, form
):
    name = f"saver_{form}"
    postgres.execute(f"CREATE ROLE {name} LOGIN SUPERUSER PASSWORD '{SECRET}'")
    url = f"postgresql://{name}%s@" + postgres_url.split("@")[-1]
    if form == "file":
        home.command(
            "connection", "add", "db", url % "", "--password-file", wharf.write("pw", SECRET)
        )
    else:
        given = url % (f":{SECRET}" if form == "literal" else ":${env:PW}")
        home.command("connection", "add", "db", given, env={"PW": SECRET})
    dump = home.command("dump")
    assert home.json("apply", wharf.write("d.yaml", dump))["items"][0]["change"] == "unchanged"
    assert "works" in home.command("connection", "test", "db")
    wharf.export(wharf.write("t.csv", "id\n1\n"), "@db")
    assert postgres.execute(
        "SELECT tableowner FROM pg_tables WHERE tablename = 't'"
    ).fetchall() == [(name,)]
    assert wharf.inspect("@db/t")["rows"] == 1
    stored = b"".join(path.read_bytes() for path in home.folder.rglob("*") if path.is_file())
    assert "w0rd" not in dump + home.command("connection", "list") + stored.decode("latin-1")


def test_a_kept_secret_does_not_follow_a_changed_address(home):
    home.apply(connections={"db": {"url": "postgresql://a:secret@one.invalid/d"}})
    moved = {"db": {"url": "postgresql://a:***@two.invalid/d"}}
    assert "give the secret again" in home.apply(connections=moved, status=2)


def test_a_catalog_of_a_later_version_is_left_alone(home):
    home.command("list")
    with closing(sqlite3.connect(home.folder / "catalog.db")) as catalog:
        catalog.execute("PRAGMA user_version = 99")
    assert "later version" in home.command("list", status=1)


def test_a_backup_of_a_running_server_restores(home, wharf):
    home.write("t.csv", "id\n1\n")
    home.write("u.csv", "n\n5\n")
    home.apply(
        connections={"db": {"url": "out.db"}, "secret": {"url": "postgresql://a:b@c.invalid/d"}},
        uploads={"/u": {"file": "u.csv"}},
        workbooks={"/a/w": {"sheets": {"t": SHEETS["t"] | {"track": "id"}}}},
        jobs={"/j": JOB | {"target": "@db"}},
    )
    with home.serving() as admin:
        admin.run("/a/w")
        admin.settle()
        home.command("backup", "saved")
    dump = home.command("dump")
    shutil.rmtree(home.folder)
    (wharf.folder / "saved").rename(home.folder)

    home.write("t.csv", "id\n1\n2\n")
    with home.serving() as admin:
        assert admin.run("/a/w")["rows"] == admin.run("/u")["rows"] == 1
        admin.settle()
        assert "Wrote 1 row" in admin.get(f"runs/{admin.runs('/j')[0]['id']}/log").text
    assert home.sql("out.db", "SELECT * FROM t") == [(1,), (2,)]
    assert {
        item["change"] for item in home.json("apply", wharf.write("d.yaml", dump))["items"]
    } == {"unchanged"}


@pytest.mark.parametrize(
    "url",
    [
        "odbc:DSN=a;UID=ann/w0rd",
        "odbc:DSN=a;Passphrase=w0rd",
        "mysql://db.invalid:3306/shop?ssl-mode=REQUIRED&password=p@w0rd",
        "https://hooks.invalid?code=w0rd",
        "HTTPS://hooks.invalid/w0rd",
    ],
)
def test_a_secret_in_any_form_is_sealed(home, url):
    home.command("connection", "add", "it", url)
    stored = b"".join(path.read_bytes() for path in home.folder.rglob("*") if path.is_file())
    assert "w0rd" not in home.command("dump") + stored.decode("latin-1")


def test_a_marker_that_yaml_takes_for_no_value_is_refused(home):
    text = "jobs: {/j: {source: t.csv, target: t.db, null: NULL}}"
    assert "in quotes" in home.command("apply", home.write("j.yaml", text), status=2)


@pytest.mark.parametrize(("more", "options"), [("", ["--dry-run"]), ("jobs: {/j: {}}", [])])
def test_an_upload_that_is_not_saved_leaves_no_copy(home, more, options):
    home.write("t.csv", "id\n1\n")
    file = home.write("all.yaml", f"uploads: {{/u: {{file: t.csv}}}}\n{more}")
    home.command("apply", file, *options, status=2 if more else 0)
    assert list(home.folder.rglob("*.csv")) == []


def test_a_backup_leaves_its_neighbours_alone(home):
    mine = home.write("saved.partial/mine", "mine")
    home.command("backup", home.files / "saved")
    assert mine.exists()
