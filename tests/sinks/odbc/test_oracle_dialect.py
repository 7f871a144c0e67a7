"""The Oracle dialect, against a stand-in."""

from datetime import date

import pytest

from tests.sinks.runs import load, numbered, refusal, rejected_lines, stalled

NEW = "id,v\n1,a\n2,b\n"
NEW_ROWS = [(1, "a"), (2, "b")]
DEFINITION = '"ID" numeric(9) PRIMARY KEY, "V" varchar(9) UNIQUE'
MANY = numbered(20_000, width=100)[1]


def test_a_new_table_has_folded_names_and_takes_the_same_source_again(wharf, oracle):
    text = "id,My V,f,day,ok\n1,a,0.5,2024-02-29,true\n"
    load(wharf, oracle, text)
    load(wharf, oracle, text)
    row = (1, "a", 0.5, date(2024, 2, 29), "true")
    assert oracle.read() == (["ID", "My V", "F", "DAY", "OK"], [row, row])
    assert oracle.debris() == []


def test_a_failed_first_run_leaves_nothing(wharf, oracle):
    refusal(wharf, oracle, MANY + "x,y\n", "--type", "id=integer", "--memory", "1MiB")
    assert any(statement.startswith("CREATE TABLE") for statement in oracle.statements())
    assert (oracle.exists(), oracle.debris()) == (False, [])


def test_the_stage_of_a_run_is_dropped_only_once_it_is_dead(wharf, oracle):
    with stalled(wharf, MANY, *oracle.arguments, "--memory", "1MiB"):
        assert not oracle.exists()
        load(wharf, oracle, NEW)
        (stage,) = oracle.debris()
    oracle.execute(f"BEGIN; LOCK {stage}; COMMIT")  # Until the server has seen it die.
    load(wharf, oracle, NEW, "--mode", "overwrite")
    assert (oracle.rows(), oracle.debris()) == (NEW_ROWS, [])


def test_an_empty_text_becomes_null_only_if_asked(wharf, oracle):
    text = 'id,v\n1,a\n2,""\n'
    assert "store as NULL" in refusal(wharf, oracle, text)["message"]
    load(wharf, oracle, text, "--on-invalid", "null")
    assert oracle.rows() == [(1, "a"), (2, None)]


def test_an_upsert_merges_and_deletes(wharf, oracle):
    oracle.create(DEFINITION, "1, 'a'", "2, 'old'", "3, 'flagged'", "4, 'missing'")
    text = "id,v,gone\n1,a,no\n2,b,no\n3,,yes\n5,e,no\n"
    options = ["--mode", "upsert", "--delete-flag", "gone", "--delete-missing", "--verify"]
    counts = load(wharf, oracle, text, *options)["rows"]
    assert (counts["written"], counts["unchanged"], counts["deleted"]) == (2, 1, 1)
    assert oracle.rows() == [*NEW_ROWS, (5, "e")]
    assert any(statement.startswith("MERGE") for statement in oracle.statements())


def test_an_upsert_creates_its_table(wharf, oracle):
    load(wharf, oracle, "id,v\n2,first\n1,a\n2,b\n", "--mode", "upsert", "--key", "id")
    assert (oracle.rows(), oracle.debris()) == (NEW_ROWS, [])


@pytest.mark.parametrize("mode", ["append", "upsert"])
def test_a_refused_row_is_left_out_without_releasing_savepoints(wharf, oracle, mode):
    oracle.create(DEFINITION, "9, 'b'")
    assert rejected_lines(load(wharf, oracle, NEW, "--mode", mode, "--on-invalid", "drop")) == [3]
    assert oracle.rows() == [(1, "a"), (9, "b")]


@pytest.mark.parametrize("scope", [[], ["--replace-where", '"ID" > 0']], ids=["all", "scope"])
def test_added_columns_commit_but_take_no_rows_along(wharf, oracle, scope):
    oracle.create(DEFINITION, "9, 'old'")
    options = ["--mode", "overwrite", "--add-columns", *scope]
    text = "id,v,w\n1,a,x\n2,a,y\n"
    assert "columns stay" in load(wharf, oracle, text, *options, "--dry-run")["plan"]["caveat"]
    refusal(wharf, oracle, text, *options)
    assert oracle.rows() == [(9, "old", None)]
    verbs = [" ".join(statement.split()[:2]) for statement in oracle.statements()]
    assert verbs[verbs.index("ALTER TABLE") + 1] == "LOCK TABLE"


def test_recreate_is_refused_and_a_dry_run_defines_nothing(wharf, oracle):
    load(wharf, oracle, NEW, "--mode", "upsert", "--key", "id", "--dry-run")
    assert (oracle.exists(), oracle.debris()) == (False, [])
    oracle.create(DEFINITION, "9, 'old'")
    assert "--mode recreate" in refusal(wharf, oracle, NEW, "--mode", "recreate")["message"]
    assert oracle.rows() == [(9, "old")]
