"""Files and standard output as targets."""

import json
import resource
import stat

import pytest

from tests.sinks.runs import numbered, stalled, started

ROWS = "id,v\n1,a\n"


def test_standard_output_carries_only_rows(wharf):
    result = wharf.run("export", "-", "-", "--json", stdin=ROWS.encode())
    assert (result.stdout, json.loads(result.stderr)["status"]) == (ROWS, "done")


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_standard_output_may_be_a_file(wharf, name):
    output = wharf.write("output", "above\n")
    with (
        output.open("ab") as file,
        started(wharf, wharf.write("in.csv", ROWS), name, stdout=file) as process,
    ):
        assert process.wait(60) == 0
    assert output.read_text() == "above\n" + ROWS


def test_rejects_may_join_a_log_on_standard_error(wharf):
    log = wharf.write("log", "above\n")
    source = wharf.write("in.csv", ROWS + "2,\n")
    options = ["--required", "v", "--on-invalid", "drop", "--rejects", "/dev/stderr"]
    with log.open("ab") as file, started(wharf, source, "a.db", *options, stderr=file) as process:
        assert process.wait(60) == 0
    above, entry = log.read_text().splitlines()
    assert (above, json.loads(entry)["line"]) == ("above", 3)


def test_standard_output_gets_nothing_from_a_failed_run(wharf):
    source = wharf.write("in.csv", numbered(50_000)[1] + "x,y\n")
    result = wharf.run("export", source, "-", "--type", "id=integer", "--memory", "1MiB")
    assert (result.returncode, result.stdout) == (1, "")


def test_a_reader_that_leaves_early_means_partial_delivery(wharf):
    with started(wharf, wharf.write("in.csv", numbered(50_000)[1]), "-") as process:
        assert process.stdout.readline() == b"id,v\n"
        process.stdout.close()
        assert process.wait(60) == 3


def test_an_existing_file_takes_overwrite(wharf):
    target = wharf.write("out.csv", "precious")
    assert "--mode overwrite" in wharf.fail(wharf.write("in.csv", ROWS), target)["hint"]
    assert target.read_text() == "precious"


def test_a_file_that_appears_meanwhile_is_not_replaced(wharf):
    with stalled(wharf, ROWS, "out.csv") as run:
        target = wharf.write("out.csv", "precious")
        assert run.resume() == 1
    assert target.read_text() == "precious"


def test_overwrite_keeps_permissions_and_links(wharf):
    target = wharf.write("real.csv", "old")
    target.chmod(0o640)
    (wharf.folder / "link.csv").symlink_to(target)
    wharf.export(wharf.write("in.csv", ROWS), "link.csv", "--mode", "overwrite")
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == (ROWS, 0o640)


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.db", "out/"])
def test_running_out_of_room_leaves_nothing(wharf, name):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    source = wharf.write("in.csv", numbered(50_000)[1])
    assert name in wharf.fail(source, name, preexec_fn=limit_file_size)["message"]
    assert list(wharf.folder.iterdir()) == [source]


@pytest.mark.parametrize(
    "arguments",
    [
        "in/a.csv in/../in/a.csv",
        "in/a.csv link.csv",
        "in in/b.csv",
        "in/*.csv in/b.csv",
        "in in/sub/",
        "in/a.csv in/",
        "link.csv in/",
        "in ./",
        "i*/*.csv in/",
        "in/a.csv out.csv --rejects in/a.csv",
    ],
)
def test_the_source_is_never_written(wharf, arguments):
    source = wharf.write("in/a.csv", ROWS)
    (wharf.folder / "link.csv").symlink_to(source)
    assert "part of the source" in wharf.fail(*arguments.split(), "--mode", "overwrite")["message"]
    assert (list(source.parent.iterdir()), source.read_text()) == ([source], ROWS)
