"""The three policies, and the record of what they set aside."""

import pytest

from tests.program import rejects_of
from tests.sinks.runs import load, numbered, place, refusal, rejected_lines

MIXED = "id,amt\n1,5\n2,n/a\n3,7\n4,8\n"
TYPED = ["--type", "amt=integer"]
DROP = ["--on-invalid", "drop"]


def test_abort_names_the_place_and_creates_nothing(wharf, target):
    assert place(refusal(wharf, target, MIXED, *TYPED)) == ("in.csv", 3, "amt", "n/a")
    assert (target.exists(), target.debris()) == (False, [])


def test_a_word_in_a_numeric_column_fails_the_run(wharf, table):
    table.create("id bigint, amt numeric")
    assert place(refusal(wharf, table, MIXED)) == ("in.csv", 3, "amt", "n/a")
    assert table.rows() == []


def test_drop_sets_the_row_aside(wharf, target):
    report = load(wharf, target, MIXED, *TYPED, *DROP, "--rejects", "bad.jsonl")
    assert target.rows("integer", "integer") == [(1, 5), (3, 7), (4, 8)]
    (entry,) = rejects_of({"rejects_file": wharf.folder / report["rejects_file"]})
    assert place(entry) == ("in.csv", 3, "amt", "n/a")
    assert entry["record"] == {"id": "2", "amt": "n/a"}
    assert "integer" in entry["reason"]


def test_null_keeps_the_row(wharf, target):
    report = load(wharf, target, MIXED, *TYPED, "--on-invalid", "null")
    assert target.rows("integer", "integer") == [(1, 5), (2, None), (3, 7), (4, 8)]
    assert (report["rows"]["rejected"], report["nulled_rows"]) == (0, 1)
    assert rejected_lines(report) == [3]


def test_a_badly_quoted_row_costs_only_itself(wharf, target):
    text = 'id,note\n1,ok\n2,"bad"x\n3,ok\n'
    assert refusal(wharf, target, text)["line"] == 3
    assert not target.exists()
    assert rejected_lines(load(wharf, target, text, *DROP)) == [3]
    assert target.rows() == [(1, "ok"), (3, "ok")]


@pytest.mark.parametrize("policy", ["drop", "null"])
def test_a_required_value_is_never_null(wharf, target, policy):
    report = load(wharf, target, "id,v\n1,a\n2,\n", "--required", "v", "--on-invalid", policy)
    assert (target.rows(), rejected_lines(report)) == ([(1, "a")], [3])


@pytest.mark.parametrize(("too_few", "enough"), [("0", "1"), ("24%", "25%")])
def test_max_rejects(wharf, target, too_few, enough):
    options = [*TYPED, *DROP, "--max-rejects"]
    assert "--max-rejects" in refusal(wharf, target, MIXED, *options, too_few)["message"]
    assert not target.exists()
    assert load(wharf, target, MIXED, *options, enough)["rows"]["written"] == 3


def test_rejecting_every_row_fails_the_run(wharf, target):
    load(wharf, target, "id,amt\n9,9\n")
    error = refusal(wharf, target, "id,amt\n1,x\n", *TYPED, *DROP, "--mode", "overwrite")
    assert "every row" in error["message"]
    assert target.rows("integer", "integer") == [(9, 9)]


@pytest.mark.parametrize("mode", ["append", "overwrite"])
def test_rows_that_the_server_refuses_are_found_among_many(wharf, table, mode):
    table.create("id bigint PRIMARY KEY, v varchar(99) CHECK (v <> 'bad')")
    rows, text = numbered(5000, width=90)
    bad = [0, 1, 2500, 4999]
    for number in bad:
        text = text.replace(rows[number][1], "bad")
    text += "77,again\n"
    options = ["--mode", mode, "--memory", "1MiB"]
    assert refusal(wharf, table, text, *options)["line"] == 2
    report = load(wharf, table, text, *options, *DROP)
    assert rejected_lines(report) == [2, 3, 2502, 5001, 5002]
    assert table.rows() == [row for row in rows if row[0] not in bad]
