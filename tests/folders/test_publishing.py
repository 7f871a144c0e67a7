"""Whatever ends a run, and whatever runs beside it, each row arrives once."""

import fcntl
import itertools
import shutil
import signal
from contextlib import ExitStack

import pytest

from tests.folders.lake import export, hidden, refusal, tree
from tests.sinks.runs import stalled, started

OLD = "id,k\n1,a\n2,b\n"
NEW = "id,k\n3,b\n4,c\n"
CSV_BY_KEY = ["--partition-by", "k", "--to-format", "csv"]
AFTER = {"append": [1, 2, 3, 4], "overwrite": [1, 3, 4], "recreate": [3, 4]}


def ids(wharf):
    """As a reader that knows nothing of Wharf finds them."""
    files = (wharf.folder / "lake").glob("**/*.csv")
    return sorted(int(line) for file in files for line in file.read_text().split()[1:])


def broken_runs(wharf, library, fault, mode):
    """Yields the exit status of a run that is broken at its first step, its second, and so on."""
    for step in itertools.count(1):
        shutil.rmtree(wharf.folder / "lake", ignore_errors=True)
        export(wharf, OLD, *CSV_BY_KEY)
        faults = {"LD_PRELOAD": str(library), "FAULT": str(fault), "FAULT_AT": str(step)}
        arguments = [wharf.write("in.csv", NEW).name, "lake/", *CSV_BY_KEY, "--mode", mode]
        yield wharf.run("export", *arguments, env=faults).returncode
        if step == 32:
            return


def is_pending(wharf):
    return (wharf.folder / "lake/_wharf-intent").exists()


@pytest.mark.parametrize("mode", AFTER)
def test_a_run_killed_at_any_step_is_completed_or_cleared(wharf, faulty_calls, mode):
    outcomes = set()
    for status in broken_runs(wharf, faulty_calls, signal.SIGKILL.value, mode):
        pending = is_pending(wharf)
        assert pending or ids(wharf) in ([1, 2], AFTER[mode])
        expected = AFTER[mode] if pending else ids(wharf)
        read = wharf.run("export", "lake", "-", "--lock-timeout", "1ms")
        assert ("only part of the files" in read.stderr) == pending == (read.stdout == "")
        export(wharf, "id,k\n9,z\n")
        assert (ids(wharf), hidden(wharf)) == ([*expected, 9], [])
        outcomes.add((status, pending, expected == AFTER[mode]))
    assert outcomes == {(-9, False, False), (-9, True, True), (-9, False, True), (0, False, True)}


@pytest.mark.parametrize("mode", ["append", "overwrite"])
@pytest.mark.parametrize("fault", ["error", signal.SIGTERM.value])
def test_the_exit_status_is_true_and_running_again_mends(wharf, faulty_calls, mode, fault):
    statuses = set()
    for status in broken_runs(wharf, faulty_calls, fault, mode):
        statuses.add(status)
        if status == 1:
            assert (ids(wharf), hidden(wharf)) == ([1, 2], [])
        if status != 0:
            export(wharf, NEW, "--mode", mode)
        assert (ids(wharf), is_pending(wharf)) == (AFTER[mode], False)
    assert statuses == ({0, 1, 3} if fault == "error" else {0, 1})


def test_other_rows_from_the_same_source_are_not_taken_for_a_rerun(wharf, faulty_calls):
    runs = broken_runs(wharf, faulty_calls, signal.SIGKILL.value, "append")
    next(status for status in runs if is_pending(wharf))
    before = tree(wharf)
    export(wharf, NEW, "--dry-run")
    assert tree(wharf) == before
    export(wharf, "id,k\n3,c\n4,b\n")
    assert ids(wharf) == [1, 2, 3, 3, 4, 4]


@pytest.mark.parametrize(
    ("intent", "words"),
    [
        ("wharf-intent 2\nend\n", "later version"),
        ("wharf-intent 1\nworkspace w/\nremove a.csv\n", "damaged"),
        ("wharf-intent 1\nworkspace w/\nremove ../in.csv\nend\n", "damaged"),
        ("wharf-intent 1\nworkspace w/\nadd w/0 b.csv\nremove a.csv\nend\n", "is gone"),
    ],
)
def test_an_intent_that_cannot_be_followed_stops_the_run(wharf, intent, words):
    wharf.write("lake/a.csv", "id\n1\n")
    wharf.write("lake/_wharf-intent", intent)
    assert words in refusal(wharf, "id\n2\n")["message"]
    assert (ids(wharf), (wharf.folder / "in.csv").exists()) == ([1], True)


@pytest.mark.parametrize("mode", ["append", "overwrite"])
def test_runs_at_once_do_not_mix(wharf, mode):
    with ExitStack() as stack:
        runs = []
        for run in range(6):
            source = wharf.write(f"{run}.csv", "id,k\n" + "".join(f"{run},{k}\n" for k in range(9)))
            arguments = [source, "lake/", *CSV_BY_KEY, "--mode", mode]
            runs.append(stack.enter_context(started(wharf, *arguments)))
        assert [(run.wait(60), run.stderr.read()) for run in runs] == [(0, b"")] * 6
    expected = sorted([*range(6)] * 9) if mode == "append" else ids(wharf)[:1] * 9
    assert (ids(wharf), hidden(wharf)) == (expected, [])


def test_a_run_that_is_staging_holds_no_other_up(wharf):
    with stalled(wharf, NEW, "lake/", *CSV_BY_KEY) as slow:
        export(wharf, OLD, *CSV_BY_KEY, "--lock-timeout", "1ms")
        assert slow.resume() == 0
    assert ids(wharf) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("text", "options"), [(OLD, ["--to-format", "csv"]), ("n,k\n1,a\n", CSV_BY_KEY)]
)
def test_a_folder_that_changes_its_shape_meanwhile_is_left_alone(wharf, text, options):
    with stalled(wharf, NEW, "lake/", *CSV_BY_KEY) as slow:
        export(wharf, text, *options)
        published = {name: rows for name, rows in tree(wharf).items() if name[0] != "_"}
        assert slow.resume() == 1
    assert (tree(wharf), hidden(wharf)) == (published, [])


def test_a_lock_is_waited_for_only_so_long(wharf):
    with wharf.write("lake/_wharf-lock-0", "").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        error = refusal(wharf, OLD, "--lock-timeout", "100ms")
    assert (error["code"], list(tree(wharf))) == ("unavailable", ["_wharf-lock-0"])
