"""What each mode, and each choice of columns, leaves in the target."""

import pytest

from tests.sinks.runs import load, numbered, refusal

MODES = ["append", "overwrite", "recreate"]
OLD = "id,v\n9,old\n"
NEW = "id,v\n1,a\n2,b\n"
NEW_ROWS = [(1, "a"), (2, "b")]


@pytest.mark.parametrize("mode", MODES)
def test_a_missing_target_is_created(wharf, target, mode):
    report = load(wharf, target, NEW, "--mode", mode)
    assert (report["rows"]["written"], target.columns()) == (2, ["id", "v"])
    assert (target.rows(), target.debris()) == (NEW_ROWS, [])


def test_append_adds_rows(wharf, table):
    load(wharf, table, OLD)
    load(wharf, table, NEW)
    assert table.rows() == [*NEW_ROWS, (9, "old")]


def test_overwrite_replaces_the_rows(wharf, target):
    load(wharf, target, OLD)
    load(wharf, target, NEW, "--mode", "overwrite")
    assert (target.rows(), target.debris()) == (NEW_ROWS, [])


def test_recreate_takes_the_columns_of_the_source(wharf, target):
    load(wharf, target, OLD)
    load(wharf, target, "n,a,b\n1,x,y\n", "--mode", "recreate")
    assert (target.columns(), target.rows()) == (["n", "a", "b"], [(1, "x", "y")])


def test_overwrite_from_an_empty_source_empties_the_target(wharf, target):
    load(wharf, target, OLD)
    load(wharf, target, "id,v\n", "--mode", "overwrite")
    assert (target.columns(), target.rows()) == (["id", "v"], [])


@pytest.mark.parametrize("source", ["absent.csv", "absent/*.csv"])
def test_a_source_that_matches_no_file_is_not_an_empty_one(wharf, target, source):
    load(wharf, target, OLD)
    assert "absent" in wharf.fail(source, *target.arguments, "--mode", "overwrite")["message"]
    assert target.rows() == [(9, "old")]


def test_no_create_needs_the_target_to_exist(wharf, target):
    options = ["--no-create", "--mode", "overwrite"]
    assert "--no-create" in refusal(wharf, target, NEW, *options)["message"]
    assert not target.exists()
    load(wharf, target, OLD)
    load(wharf, target, NEW, *options)
    assert target.rows() == NEW_ROWS


def test_a_dry_run_counts_and_changes_nothing(wharf, target):
    options = ["--dry-run", "--type", "id=integer", "--on-invalid", "drop"]
    report = load(wharf, target, NEW + "x,c\n", *options)
    assert (report["rows"]["written"], report["rows"]["rejected"]) == (2, 1)
    assert [column["target"] for column in report["plan"]["columns"]] == ["id", "v"]
    assert not target.exists()
    assert list(wharf.folder.glob("*.jsonl")) == []
    load(wharf, target, OLD)
    for mode in ["overwrite", "recreate"]:
        load(wharf, target, NEW, *options, "--mode", mode)
    assert (target.rows(), target.debris()) == ([(9, "old")], [])


def test_columns_are_chosen_renamed_and_typed(wharf, target):
    options = ["--columns", "c,a", "--rename", "c=id", "--type", "a=string"]
    load(wharf, target, "a,b,c\n10,x,1\n", *options)
    assert target.columns() == ["id", "a"]
    assert target.rows() == [(1, "10")]


def test_odd_names_work_in_every_mode(wharf, target):
    target.table = "My T"
    text = 'ID,2025_sum,order,"a""b",it\'s x\n1,a,b,c,d\n'
    for mode in MODES:
        load(wharf, target, text, "--mode", mode)
        assert target.columns() == ["ID", "2025_sum", "order", 'a"b', "it's x"]
        assert target.rows() == [(1, "a", "b", "c", "d")]


def test_columns_match_by_name_and_the_rest_keep_their_default(wharf, table):
    table.create("id bigint, v varchar(9), kept varchar(9) DEFAULT 'usual'")
    load(wharf, table, "V,ID\na,1\n")
    load(wharf, table, "2,b\n", "--no-header")
    assert table.rows() == [(1, "a", "usual"), (2, "b", "usual")]


def test_a_column_on_one_side_only_stops_the_run(wharf, table):
    table.create("id bigint, v varchar(9) NOT NULL")
    assert "extra" in refusal(wharf, table, "id,v,extra\n1,a,x\n")["message"]
    assert "needs a value" in refusal(wharf, table, "id\n1\n")["message"]
    load(wharf, table, "id,v,extra\n1,a,x\n", "--ignore-extra-columns")
    assert table.rows() == [(1, "a")]


@pytest.mark.parametrize(("threads", "memory"), [(1, "512MiB"), (3, "1MiB"), (8, "4MiB")])
def test_resources_do_not_change_the_result(wharf, target, threads, memory):
    rows, text = numbered(20_000, width=60)
    text = text.replace("\n7000,", "\nx,")
    del rows[7000]
    options = ["--type", "id=integer", "--on-invalid", "drop"]
    report = load(wharf, target, text, *options, "--threads", threads, "--memory", memory)
    assert report["rows"]["rejected"] == 1
    assert [(int(number), value) for number, value in target.read()[1]] == rows


@pytest.mark.parametrize(("name", "text"), [("e.json", "[]"), ("e.jsonl", ""), ("e.hive", "")])
def test_an_empty_source_without_a_header_empties_a_table(wharf, table, name, text):
    assert "is empty" in wharf.fail(wharf.write(name, text), *table.arguments)["reason"]
    load(wharf, table, "id,v\n1,a\n")
    wharf.export(name, *table.arguments)
    wharf.fail(wharf.write("cut.csv", ""), *table.arguments, "--mode", "overwrite")
    assert table.rows() == [(1, "a")]
    wharf.export(name, *table.arguments, "--mode", "overwrite")
    assert table.rows() == []
