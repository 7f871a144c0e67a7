"""Tables as people have them, and users with few rights."""

import pytest

from tests.sinks.runs import load, refusal, rejected_lines

UPSERT = ["--mode", "upsert"]
DROP = ["--on-invalid", "drop"]


@pytest.mark.parametrize("through_view", [False, True])
def test_an_engine_without_transactions_is_refused(wharf, table, through_view):
    table.execute("CREATE TABLE t (id int) ENGINE=MyISAM; CREATE VIEW v AS SELECT * FROM t")
    table.table = "v" if through_view else "t"
    assert "MyISAM" in refusal(wharf, table, "id\n1\n")["message"]
    assert table.rows() == []


@pytest.mark.usefixtures("_either_transport")
def test_the_server_fills_in_only_what_is_left_out(wharf, table):
    table.create(
        "id int AUTO_INCREMENT PRIMARY KEY, n int, twice int AS (2 * n), d int DEFAULT (3 + 4)"
    )
    load(wharf, table, "id,n\n0,1\n8,2\n")
    load(wharf, table, "n\n3\n")
    assert table.rows(*["integer"] * 4) == [(0, 1, 2, 7), (8, 2, 4, 7), (9, 3, 6, 7)]


@pytest.mark.usefixtures("_either_transport")
def test_triggers_fire_and_may_refuse_a_row(wharf, table):
    table.create("id int, v text")
    table.execute("""
        CREATE TABLE log (v varchar(3));
        CREATE TRIGGER logs BEFORE INSERT ON t FOR EACH ROW BEGIN
            IF NEW.v = 'no' THEN SIGNAL SQLSTATE '45000'; END IF;
            INSERT INTO log VALUES (NEW.v);
        END""")
    assert rejected_lines(load(wharf, table, "id,v\n1,a\n2,no\n3,long\n4,d\n", *DROP)) == [3, 4]
    assert table.rows() == [(1, "a"), (4, "d")]
    assert table.query("SELECT * FROM log") == [("a",), ("d",)]


@pytest.mark.usefixtures("_either_transport")
def test_a_row_without_a_partition_is_invalid(wharf, table):
    table.execute(
        "CREATE TABLE t (id int) PARTITION BY RANGE (id) (PARTITION p VALUES LESS THAN (9))"
    )
    assert rejected_lines(load(wharf, table, "id\n1\n9\n", *DROP)) == [3]
    assert table.rows() == [(1,)]


def test_a_view_takes_rows_and_checks_them(wharf, table):
    table.execute("""CREATE TABLE base (id int, v text);
        CREATE VIEW t AS SELECT * FROM base WHERE id < 9 WITH CHECK OPTION""")
    assert rejected_lines(load(wharf, table, "id,v\n1,a\n9,b\n", *DROP)) == [3]
    assert table.query("SELECT * FROM base") == [(1, "a")]


@pytest.mark.parametrize("key_type", ["varchar(99) PRIMARY KEY", "text"])
def test_keys_match_by_the_collation_and_values_byte_for_byte(wharf, table, key_type):
    table.create(
        f"k {key_type}, v text, f double",
        "'a', 'x', 0",
        "'b', 'x', 0",
        "'c', 'x', 0",
        "'d', 'x', 0",
    )
    text = "k,v,f\na,x,0\nB,x,0\nc,y,0\nC,X,0\nd,x,-0.0\n"
    rows = load(wharf, table, text, *UPSERT, "--key", "k", "--delete-missing")["rows"]
    assert (rows["written"], rows["unchanged"], rows["skipped"]) == (3, 1, 1)
    assert table.query("SELECT k, v FROM t ORDER BY k") == [
        ("a", "x"),
        ("B", "x"),
        ("C", "X"),
        ("d", "x"),
    ]


@pytest.mark.parametrize("options", [[], ["--key", "id"]], ids=["direct", "merged"])
def test_rows_that_refer_to_each_other_can_be_overwritten(wharf, table, options):
    table.create(
        "id int PRIMARY KEY, boss int, FOREIGN KEY (boss) REFERENCES t (id)", "1, NULL", "2, 1"
    )
    assert refusal(wharf, table, "id,boss\n3,1\n", "--mode", "overwrite", *options)["line"] == 2
    load(wharf, table, "id,boss\n3,\n4,3\n", "--mode", "overwrite", *options)
    assert table.rows("integer", "integer") == [(3, None), (4, 3)]


def test_a_failure_tells_of_the_columns_that_it_leaves(wharf, table):
    table.create("id int", "9")
    wharf.write("in.csv", "id,v\n1,a\nx,b\n")
    result = wharf.run(
        "export", "in.csv", *table.arguments, "--add-columns", "--mode", "overwrite", "--json"
    )
    assert result.returncode == 1
    assert "may leave the new columns" in result.stdout
    assert table.rows() == [(9, None)]


@pytest.mark.usefixtures("_either_transport")
def test_a_user_who_may_only_insert_can_append(wharf, table, as_clerk):
    table.create("id int, v text", "9, 'old'")
    table.execute("GRANT INSERT ON t TO clerk")
    load(wharf, as_clerk, "id,v\n1,a\n")
    assert "denied" in refusal(wharf, as_clerk, "id,v\n2,b\n", "--mode", "overwrite")["message"]
    assert (table.rows(), table.debris()) == ([(1, "a"), (9, "old")], [])


@pytest.mark.parametrize("mode", ["overwrite", "recreate", "upsert"])
def test_the_owner_of_a_database_can_use_every_mode(wharf, table, as_clerk, mode):
    table.execute(f"GRANT ALL ON {table.database}.* TO clerk")
    load(wharf, as_clerk, "id,v\n1,old\n", "--key", "id")
    load(wharf, as_clerk, "id,v\n1,a\n", "--mode", mode)
    assert (table.rows(), table.debris()) == ([(1, "a")], [])


def test_the_table_may_name_the_database(wharf, table):
    source = wharf.write("in.csv", "id,v\n1,a\n")
    url = table.server.url("").replace("mysql:", "mariadb:")
    assert "names no database" in wharf.fail(source, url, status=2)["message"]
    for _ in range(2):
        wharf.export(source, url, "--table", f"{table.database}.t", *UPSERT, "--key", "id")
    assert table.rows() == [(1, "a")]
