"""--tables."""

import pyarrow.parquet as pq
import pytest

from tests.databases.origins import make_origin
from tests.sinks.targets.sqlite import SqliteTable

SHOP = """
CREATE TABLE users (id int PRIMARY KEY, name varchar(9) NOT NULL);
CREATE TABLE carts (id int PRIMARY KEY, owner int, FOREIGN KEY (owner) REFERENCES users (id));
CREATE TABLE logs (line varchar(9));
"""
FILLED = "INSERT INTO users VALUES (1, 'a'), (2, 'b'); INSERT INTO carts VALUES (7, 1), (8, 2);"


@pytest.fixture
def copy(request):
    return SqliteTable(request)


def outcomes(report):
    return [
        (table["table"], table["status"], table["rows"]["written"]) for table in report["tables"]
    ]


def test_a_schema_is_copied_with_its_keys(wharf, origin, copy):
    origin.execute(SHOP + FILLED + "CREATE VIEW seen AS SELECT id FROM users")
    report = wharf.export(origin.location, copy.path, "--tables", "*", "--exclude", "LOG?")
    assert outcomes(report) == [("users", "done", 2), ("carts", "done", 2)]
    assert report["rows"]["written"] == 4
    shape = copy.query("""SELECT name, "notnull", pk FROM pragma_table_info('users')""")
    assert shape == [("id", 1, 1), ("name", 1, 0)]


@pytest.mark.parametrize(
    "options", ["--mode=upsert --delete-missing", "--changes --delete-missing", "--mode=overwrite"]
)
def test_a_mirror_follows_rows_that_refer_to_each_other(wharf, origin, copy, options):
    origin.execute(SHOP + FILLED)
    copy.execute(SHOP)
    mirror = [origin.location, copy.path, "--tables", "users,carts", *options.split()]
    wharf.export(*mirror)
    origin.execute("INSERT INTO users VALUES (3, 'c'); UPDATE carts SET owner = 3 WHERE id = 7")
    origin.execute("DELETE FROM carts WHERE id = 8; DELETE FROM users WHERE id < 3")
    wharf.export(*mirror)
    assert (copy.query("SELECT * FROM users"), copy.query("SELECT * FROM carts")) == (
        [(3, "c")],
        [(7, 3)],
    )


def test_a_failure_takes_only_its_children_along(wharf, origin, copy):
    origin.execute(SHOP + FILLED + "INSERT INTO logs VALUES ('x')")
    copy.execute("CREATE TABLE users (id int, name int)")
    report = wharf.export(origin.location, copy.path, "--tables", "*", status=3)
    assert outcomes(report) == [("users", "failed", 0), ("carts", "failed", 0), ("logs", "done", 1)]
    wharf.export(origin.location, copy.path, "--tables", "users", status=1)


def test_each_table_gets_a_folder_within_the_target(wharf, request):
    origin = make_origin(request, "sqlite")
    origin.execute(SHOP + FILLED + 'CREATE TABLE "../${x}" (a int)')
    wharf.export(origin.location, "lake/", "--tables", "*")
    names = sorted(path.name for path in (wharf.folder / "lake").iterdir())
    assert names == ["%2E.%2F%24%7Bx%7D", "carts", "logs", "users"]
    assert pq.read_table(wharf.folder / "lake/users")["name"].to_pylist() == ["a", "b"]
    wharf.fail(origin.location, "all.csv", "--tables", "*", status=2)


def test_all_tables_show_one_moment(wharf, postgres, postgres_url):
    postgres.execute(
        SHOP + FILLED + "CREATE SCHEMA copy; CREATE TABLE copy.users (id int, name text);"
        "CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql AS "
        "'BEGIN DELETE FROM public.carts; RETURN NULL; END';"
        "CREATE TRIGGER spoil AFTER INSERT ON copy.users EXECUTE FUNCTION spoil()"
    )
    wharf.export(postgres_url, postgres_url, "--tables", "public.*", "--table", "copy.*")
    counts = "SELECT (SELECT count(*) FROM carts), (SELECT count(*) FROM copy.carts)"
    assert postgres.execute(counts).fetchone() == (0, 2)


def test_keys_of_text_fit_a_mysql_index(wharf, request):
    origin, target = make_origin(request, "sqlite"), make_origin(request, "mysql")
    origin.create("a text, b text, PRIMARY KEY (a, b)", "'x', 'y'", "'X', 'y'")
    wharf.export(origin.location, target.location, "--tables", "s")
    assert sorted(target.query("SELECT * FROM s")) == [("X", "y"), ("x", "y")]
