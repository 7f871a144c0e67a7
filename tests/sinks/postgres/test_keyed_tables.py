"""Upserts and fast overwrites on tables as people really define them."""

from decimal import Decimal

import pyarrow as pa
import pytest

from tests.sinks.runs import load, numbered, refusal, rejected_lines, write_parquet

UPSERT = ["--mode", "upsert"]
OVERWRITE = ["--mode", "overwrite"]
INDEXES = """
    SELECT pg_get_indexdef(indexrelid), indisclustered, indisreplident,
           obj_description(indexrelid), pg_get_constraintdef(k.oid), conname
    FROM pg_index LEFT JOIN pg_constraint k ON conindid = indexrelid
    WHERE indrelid = 't'::regclass ORDER BY 1"""


def add_trigger(table, timing, body):
    table.execute(f"""
        CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body}; RETURN NEW; END $$;
        CREATE TRIGGER f {timing} ON t FOR EACH ROW EXECUTE FUNCTION f()""")


def test_rebuilt_indexes_are_as_they_were(wharf, table):
    table.create("id bigint CONSTRAINT my_key PRIMARY KEY WITH (fillfactor = 70), v text UNIQUE")
    table.execute("""
        CREATE INDEX "by V" ON t (lower(v) DESC) INCLUDE (id) WHERE id > 5;
        CREATE INDEX noted ON t (v); COMMENT ON INDEX noted IS 'kept';
        CREATE INDEX ordered ON t (id, v); CLUSTER t USING ordered""")
    before = table.query(INDEXES)
    rows, text = numbered(30_000)
    assert "indexes afterwards" in load(wharf, table, text, *OVERWRITE)["plan"]["method"]
    assert refusal(wharf, table, text + "7,again\n", *OVERWRITE)["line"] == 30_002
    assert (table.query(INDEXES), table.rows()) == (before, rows)


def test_unchanged_rows_are_not_rewritten_and_triggers_fire_for_the_rest(wharf, table):
    table.create("id int PRIMARY KEY, v text", "1, 'a'", "2, 'b'")
    table.execute("CREATE TABLE log (what text)")
    add_trigger(table, "AFTER INSERT OR UPDATE", "INSERT INTO log VALUES (TG_OP || NEW.id)")
    load(wharf, table, "id,v\n1,a\n2,B\n3,c\n", *UPSERT)
    assert table.query("TABLE log ORDER BY 1") == [("INSERT3",), ("UPDATE2",)]


@pytest.mark.parametrize("mode", ["append", "overwrite", "upsert"])
def test_verify_notices_a_trigger_that_changes_values(wharf, table, mode):
    table.create("id int PRIMARY KEY, v text", "1, 'a'")
    add_trigger(table, "BEFORE INSERT", "NEW.v = upper(NEW.v)")
    assert refusal(wharf, table, "id,v\n2,b\n", "--mode", mode, "--verify")["code"] == "mismatch"
    assert table.rows() == [(1, "a")]


def test_keys_match_by_the_columns_collation(wharf, table):
    table.execute("""
        CREATE COLLATION any_case
        (provider = icu, locale = 'und-u-ks-level2', deterministic = false)""")
    table.create("id text COLLATE any_case PRIMARY KEY, v text", "'abc', 'x'")
    report = load(wharf, table, "id,v\nAbc,y\nABC,x\n", *UPSERT)
    assert (report["rows"]["written"], report["rows"]["skipped"]) == (1, 1)
    assert table.query("TABLE t") == [("ABC", "x")]


def test_identity_generated_and_default_columns(wharf, table):
    table.create(
        "id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n int, "
        "twice int GENERATED ALWAYS AS (2 * n) STORED, origin text DEFAULT 'load'"
    )
    load(wharf, table, "id,n\n5,1\n", *UPSERT)
    load(wharf, table, "id,n\n5,2\n", *UPSERT)
    table.execute("INSERT INTO t (n) VALUES (3)")
    assert table.query("TABLE t ORDER BY id") == [(5, 2, 4, "load"), (6, 3, 6, "load")]


def test_types_without_equality_and_domains_that_need_a_value(wharf, table):
    table.execute(
        "CREATE TYPE mood AS ENUM ('up'); CREATE DOMAIN plus AS int NOT NULL CHECK (VALUE > 0)"
    )
    table.create("id uuid PRIMARY KEY, doc json, m mood, p plus, a int[]")
    key = "00000000-0000-0000-0000-00000000000"
    rows = ["1,[1],up,1,{1},", "2,,,,,true", "3,1,down,1,,", "4,1,up,0,,"]
    text = "id,doc,m,p,a,gone\n" + "".join(f"{key}{row}\n" for row in rows)
    options = [*UPSERT, "--delete-flag", "gone", "--on-invalid", "drop", "--verify"]
    assert rejected_lines(load(wharf, table, text, *options)) == [4, 5]
    assert load(wharf, table, text, *options)["rows"]["unchanged"] == 1
    assert table.query("SELECT doc, m, p, a FROM t") == [([1], "up", 1, [1])]


def test_a_row_moves_between_partitions(wharf, table):
    table.execute("""
        CREATE TABLE t (id int, v text) PARTITION BY LIST (v);
        CREATE TABLE t_a PARTITION OF t FOR VALUES IN ('a');
        CREATE TABLE t_b PARTITION OF t FOR VALUES IN ('b'); INSERT INTO t VALUES (1, 'a')""")
    options = [*UPSERT, "--key", "id", "--on-invalid", "drop"]
    assert rejected_lines(load(wharf, table, "id,v\n1,b\n2,a\n3,nowhere\n", *options)) == [4]
    assert (table.query("TABLE t_a"), table.query("TABLE t_b")) == ([(2, "a")], [(1, "b")])


def test_an_upsert_through_a_view(wharf, table):
    table.execute("""
        CREATE TABLE base (id int PRIMARY KEY, v text); INSERT INTO base VALUES (1, 'a'), (-1, 'x');
        CREATE VIEW t AS SELECT * FROM base WHERE id > 0 WITH CHECK OPTION""")
    options = [*UPSERT, "--key", "id", "--delete-missing", "--on-invalid", "drop"]
    assert rejected_lines(load(wharf, table, "id,v\n2,b\n-2,y\n", *options)) == [3]
    assert table.query("TABLE base ORDER BY id") == [(-1, "x"), (2, "b")]


def test_a_user_who_does_not_own_the_table_stays_within_row_security(wharf, table, as_clerk):
    table.create("id int PRIMARY KEY, v text", "1, 'mine'", "2, 'theirs'")
    table.execute("""
        GRANT SELECT, INSERT, UPDATE, DELETE ON t TO clerk; ALTER TABLE t ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own ON t USING (v LIKE 'mine%')""")
    options = [*UPSERT, "--delete-missing", "--on-invalid", "drop"]
    assert rejected_lines(load(wharf, as_clerk, "id,v\n2,mine\n3,mine\n4,no\n", *options)) == [2, 4]
    assert table.rows() == [(2, "theirs"), (3, "mine")]


def test_lists_go_into_arrays_exactly(wharf, table):
    table.create("id int, words varchar(4)[], prices numeric(3,1)[], grid int[][]")
    source = write_parquet(
        wharf,
        id=[1, 2, 3, 4, 5],
        words=[['a"\\,', None, "NULL", ""], [], ["toolong"], None, None],
        prices=pa.array([[1.5], None, None, [1.25], None]),
        grid=[[[1, 2], [3, None]], None, None, None, [[1], [2, 3]]],
    )
    report = wharf.export(source, *table.arguments, "--on-invalid", "drop")
    assert rejected_lines(report) == [3, 4, 5]
    assert table.query("TABLE t ORDER BY id") == [
        (1, ['a"\\,', None, "NULL", ""], [Decimal("1.5")], [[1, 2], [3, None]]),
        (2, [], None, None),
    ]


def test_heirs_may_repeat_a_key_and_a_trigger_may_hold_an_update_back(wharf, table):
    table.create("id int PRIMARY KEY, v text", "1, 'a'")
    table.execute("CREATE TABLE heir () INHERITS (t); INSERT INTO heir VALUES (1, 'b')")
    assert load(wharf, table, "id,v\n1,z\n", *UPSERT)["rows"]["written"] == 1
    table.execute("DROP TABLE heir")
    add_trigger(table, "BEFORE UPDATE", "RETURN NULL")
    assert load(wharf, table, "id,v\n1,y\n", *UPSERT)["rows"]["skipped"] == 1
