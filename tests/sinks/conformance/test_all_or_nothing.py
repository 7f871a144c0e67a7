"""Whatever ends a run, the target holds the old rows or the new."""

import signal

import pytest

from tests.sinks.runs import load, numbered, refusal, stalled

OLD = "id,v\n9,old\n"
ROWS, TEXT = numbered(20_000, width=100)
SMALL_BATCHES = ["--memory", "1MiB"]


@pytest.mark.parametrize("mode", ["overwrite", "recreate"])
def test_a_bad_last_row_keeps_the_old_rows(wharf, target, mode):
    load(wharf, target, OLD)
    options = ["--mode", mode, "--type", "id=integer", *SMALL_BATCHES]
    assert refusal(wharf, target, TEXT + "x,y\n", *options)["line"] == len(ROWS) + 2
    assert (target.rows(), target.debris()) == ([(9, "old")], [])


@pytest.mark.parametrize("mode", ["append", "overwrite"])
def test_a_missing_value_keeps_the_old_rows(wharf, table, mode):
    table.create("id bigint, v text NOT NULL", "9, 'old'")
    error = refusal(wharf, table, "id,v\n1,a\n2,\n", "--mode", mode)
    assert (error["line"], error["column"]) == (3, "v")
    assert table.rows() == [(9, "old")]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda s: s.name)
def test_a_signal_rolls_back(wharf, target, number):
    load(wharf, target, OLD)
    with stalled(wharf, TEXT, *target.arguments, "--mode", "overwrite", *SMALL_BATCHES) as run:
        run.process.send_signal(number)
        assert run.resume() == 1
        assert b"interrupted" in run.process.stderr.read()
    assert (target.debris(), target.rows()) == ([], [(9, "old")])


@pytest.mark.parametrize("mode", ["overwrite", "recreate"])
def test_a_killed_run_keeps_the_old_rows_and_the_next_clears_up(wharf, target, mode):
    load(wharf, target, OLD)
    with stalled(wharf, TEXT, *target.arguments, "--mode", mode, *SMALL_BATCHES) as run:
        run.process.kill()
    assert target.rows() == [(9, "old")]
    load(wharf, target, "id,v\n1,a\n", "--mode", mode)
    assert (target.debris(), target.rows()) == ([], [(1, "a")])


def test_a_killed_first_run_creates_nothing(wharf, target):
    with stalled(wharf, TEXT, *target.arguments, *SMALL_BATCHES) as run:
        run.process.kill()
    assert not target.exists()
    load(wharf, target, OLD)
    assert (target.debris(), target.rows()) == ([], [(9, "old")])


def test_a_killed_append_adds_nothing(wharf, table):
    load(wharf, table, OLD)
    with stalled(wharf, TEXT, *table.arguments, *SMALL_BATCHES) as run:
        run.process.kill()
    assert table.rows() == [(9, "old")]
