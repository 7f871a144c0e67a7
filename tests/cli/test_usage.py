"""Help, exit statuses, and what a run prints."""

import os
import pty
import re
import select

import pytest

from tests.sinks.runs import numbered, stalled

ROWS = "id,v\n1,a\n"


@pytest.mark.parametrize("arguments", ["--help", "help", "export -h", "help export", "inspect -h"])
def test_help_has_examples(wharf, arguments):
    result = wharf.run(*arguments.split())
    assert (result.returncode, result.stderr) == (0, "")
    assert re.search(r"wharf (export|inspect) \S+\.csv", result.stdout)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("", "command"),
        ("import in.csv", "import"),
        ("export in.csv", "TARGET"),
        ("export in.csv a.db b.db", "too many"),
        ("export in.csv a.db --tabel t", "--tabel"),
        ("export in.csv a.db --table", "--table"),
        ("export in.csv a.db --table a --table b", "more than once"),
        ("export in.csv a.db --table a.b.c", "--table"),
        ("export in.csv a.db --mode replace", "append|overwrite|recreate"),
        ("export in.csv a.db --threads 0", "--threads"),
        ("export in.csv a.db --memory 1KiB", "--memory"),
        ("export in.csv a.db --max-rejects some", "--max-rejects"),
        ("export in.csv a.db --type id=whole", "whole"),
        ("export in.csv a.db --rename id=v", "two columns"),
        ("export in.csv a.db --to-format csv", "--to-format"),
        ("export in.csv a.db --rejects a.db", "--rejects"),
        ("export in.csv a.unknown", "--to-format"),
        ("export in.csv gopher://127.0.0.1/a", "gopher://"),
        ("export in.csv gopher://127.0.0.1/a", "postgresql://, mysql://, oracle://, hive2://"),
        ("export maprdb://127.0.0.1/a a.db --tables t", "not a source"),
        ("export - a.db", "--table"),
    ],
)
def test_wrong_usage_exits_2_and_writes_nothing(wharf, arguments, named):
    source = wharf.write("in.csv", ROWS)
    result = wharf.run(*arguments.split(), stdin=ROWS.encode())
    assert (result.returncode, result.stdout) == (2, "")
    assert named in result.stderr
    assert list(wharf.folder.iterdir()) == [source]


def test_the_json_report(wharf):
    report = wharf.export(wharf.write("in.csv", ROWS), "a.db")
    zeros = dict.fromkeys(["unchanged", "deleted", "rejected", "skipped"], 0)
    assert report["rows"] == {"read": 1, "written": 1, **zeros}
    assert isinstance(report["seconds"], float)
    assert "--nope" in wharf.fail("in.csv", "a.db", "--nope", status=2)["message"]


def test_the_summary_is_one_line(wharf):
    result = wharf.run("export", wharf.write("in.csv", ROWS), "a.db")
    assert re.fullmatch(r"Wrote 1 row to table .in. in a\.db in .*\.\n", result.stdout)
    assert (result.returncode, result.stderr) == (0, "")


def test_an_error_names_the_place_and_cannot_steer_the_terminal(wharf):
    wharf.write("in.csv", "id,amt\n1,5\n2,\x1b[2Jn/a\n")
    result = wharf.run("export", "in.csv", "a.db", "--type", "amt=integer")
    assert (result.returncode, result.stdout) == (1, "")
    for part in ["in.csv", "line 3", "amt", "n/a", "--on-invalid", "not changed"]:
        assert part in result.stderr
    assert "\x1b" not in result.stderr


def test_a_dry_run_prints_the_plan(wharf):
    result = wharf.run("export", wharf.write("in.csv", ROWS), "a.db", "--dry-run")
    for part in ["Method:", "Locks:", 'CREATE TABLE "in"', "1 row would be written"]:
        assert part in result.stdout
    assert not (wharf.folder / "a.db").exists()


def test_a_terminal_shows_progress_and_is_left_clean(wharf):
    screen, terminal = pty.openpty()
    text = numbered(20_000, width=100)[1]
    shown = b""
    with stalled(wharf, text, "a.csv", "--memory", "1MiB", stderr=terminal) as run:
        while not re.search(rb"Sending \[=+ *\] +\d+%.* rows/s .* left", shown):
            assert select.select([screen], [], [], 60)[0]
            shown += os.read(screen, 4096)
        assert run.resume() == 0
    while select.select([screen], [], [], 0.1)[0]:
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert shown.endswith(b"\r\x1b[K")
