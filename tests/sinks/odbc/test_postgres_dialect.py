"""What psqlODBC would get wrong if it were left to itself."""

from tests.sinks.runs import load, numbered, refusal


def test_every_type_is_verified(wharf, table):
    table.execute(f"ALTER DATABASE {table.connection.info.dbname} SET TimeZone = 'Asia/Kolkata'")
    table.create(
        "b bool, f float8, n numeric, d date, t time, z timestamptz, u uuid, x bytea, v text"
    )
    text = "b,f,n,d,t,z,u,x,v\n" + ",".join(
        [
            "true,0.30000000000000004,1.000000000000000000000000000001,0001-01-01,23:59:59.999999",
            "1800-01-01T00:00:00.5Z,00000000-0000-0000-0000-0000000000ff,\\x00ff",
            "a" + "😀" * 5000,
        ]
    )
    assert load(wharf, table, text + "\n,,,,,,,,x\n", "--verify")["rows"]["written"] == 2


def test_long_values_among_short_ones_arrive_whole(wharf, table):
    rows, text = numbered(3000)
    long = "é" * 3_000_000
    load(wharf, table, text.replace(rows[1500][1], long))
    rows[1500] = (1500, long)
    assert table.rows() == rows


def test_the_settings_of_a_data_source_bend_nothing(wharf, table):
    load(wharf, table.with_settings(LFConversion=1), 'id,v\n1,"a\r\nb"\n', "--verify")
    assert table.rows() == [(1, "a\r\nb")]


def test_a_name_is_not_a_pattern(wharf, table):
    table.execute("CREATE TABLE axb (other int); CREATE TABLE a_b (id int, v text)")
    table.table = "a_b"
    load(wharf, table, "id,v\n1,a\n")
    assert table.rows() == [(1, "a")]


def test_identity_and_generated_columns(wharf, table):
    table.create(
        "id int GENERATED ALWAYS AS IDENTITY, twice int GENERATED ALWAYS AS (2 * id) STORED"
    )
    load(wharf, table, "id\n7\n")
    table.execute("INSERT INTO t DEFAULT VALUES")
    assert table.rows("integer", "integer") == [(7, 14), (8, 16)]


def test_rows_that_a_trigger_keeps_out_are_skipped(wharf, table):
    table.create("id int, v text")
    table.execute("""
        CREATE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
        CREATE TRIGGER odd BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.id % 2 = 1)
        EXECUTE FUNCTION nothing()""")
    counts = load(wharf, table, numbered(2500)[1])["rows"]
    assert (counts["written"], counts["skipped"], len(table.rows())) == (1250, 1250, 1250)


def test_a_key_of_two_columns_that_is_not_the_primary_one_is_guarded(wharf, table):
    table.create("id int PRIMARY KEY, a int, b int, UNIQUE (a, b)", "1, 2, 3")
    table.execute("""
        CREATE TABLE child (x int, y int, FOREIGN KEY (y, x) REFERENCES t (b, a) ON UPDATE CASCADE);
        INSERT INTO child VALUES (2, 3)""")
    assert "child" in refusal(wharf, table, "id,a,b\n1,2,4\n", "--mode", "overwrite")["message"]
    assert table.query("TABLE child") == [(2, 3)]


def test_a_partitioned_table_is_appended_to_but_not_overwritten(wharf, table):
    table.execute("""
        CREATE TABLE t (id int, v text) PARTITION BY RANGE (id);
        CREATE TABLE part PARTITION OF t DEFAULT""")
    load(wharf, table, "id,v\n1,a\n")
    assert "postgresql://" in refusal(wharf, table, "id,v\n2,b\n", "--mode", "overwrite")["hint"]
    assert table.rows() == [(1, "a")]
