"""Every way to give a password works, and none is ever printed."""

from urllib.parse import quote

import pytest
from psycopg import sql

# The words are what a leak is recognised by, however the rest is escaped.
WORDS = ["sesame", "swordfish"]
PASSWORD = "sesame@:/?#&=% '\\swordfish"
ENCODED = quote(PASSWORD, safe="")

# The arguments after the source.
WAYS = {
    "url": "postgresql://keeper:{encoded}@{place}",
    "url as typed": "postgres://keeper:{plain}@{place}",
    "query": "postgresql://keeper@{place}?password={encoded}",
    "env": "postgresql://keeper:${{env:SECRET}}@{place}",
    "env in query": "postgresql://keeper@{place}?password=${{env:SECRET}}&sslmode=disable",
    "env as url": "${{env:URL}}",
    "file": "postgresql://keeper:${{file:secret}}@{place}",
    "password file": "postgresql://keeper@{place}|--password-file|secret",
    "PGPASSWORD": "postgresql://keeper@{place}",
    "pgpass": "postgresql://keeper@{place}",
    "service": "postgresql://?service=shop",
}


def run_quietly(wharf, *arguments, **options):
    result = wharf.run(*arguments, **options)
    assert [word for word in WORDS if word in result.stdout + result.stderr] == []
    return result


def set_password(postgres, password):
    postgres.execute(sql.SQL("ALTER ROLE keeper PASSWORD {}").format(password))


@pytest.mark.parametrize("way", WAYS)
def test_a_password_works_and_stays_secret(wharf, postgres, way):
    postgres.execute("DROP ROLE IF EXISTS keeper; CREATE ROLE keeper LOGIN")
    postgres.execute("CREATE TABLE t (id int CHECK (id > 0)); GRANT INSERT ON t TO keeper")
    set_password(postgres, PASSWORD)
    port, database = postgres.info.port, postgres.info.dbname
    place = f"127.0.0.1:{port}/{database}"
    wharf.env |= {"SECRET": PASSWORD, "URL": WAYS["url"].format(encoded=ENCODED, place=place)}
    wharf.write("secret", PASSWORD + "\n")
    wharf.write(
        ".pg_service.conf",
        f"[shop]\nhost=127.0.0.1\nport={port}\ndbname={database}\n"
        f"user=keeper\npassword={PASSWORD}\n",
    )
    if way == "PGPASSWORD":
        wharf.env["PGPASSWORD"] = PASSWORD
    if way == "pgpass":
        escaped = PASSWORD.replace("\\", "\\\\").replace(":", "\\:")
        wharf.write(".pgpass", f"*:*:*:keeper:{escaped}\n").chmod(0o600)
    target = WAYS[way].format(encoded=ENCODED, plain=PASSWORD, place=place).split("|")

    def statuses(value, *options):
        arguments = ["export", wharf.write("t.csv", f"id\n{value}\n"), *target, *options]
        return {run_quietly(wharf, *arguments, *form).returncode for form in [[], ["--json"]]}

    assert statuses(1) == statuses(1, "--dry-run") == {0}
    assert statuses(-1) == {1}
    assert statuses(1, "--mode", "sideways") == {2}
    set_password(postgres, "another")
    assert statuses(1) == {1}
    assert postgres.execute("TABLE t").fetchall() == [(1,), (1,)]


# None of these gets as far as a connection.
MISTAKES = [
    "export|in.csv|postgresql://u:sesame@127.0.0.1/db?nonsense=1",
    "export|in.csv|postgresql://u:1?sesame=1@127.0.0.1/db?nonsense=1",
    "export|in.csv|postgresql://u@127.0.0.1/db?password=sesame&swordfish",
    "export|in.csv|postgresql://u:sesame@[::1/db",
    "export|in.csv|postgresq://u:sesame@127.0.0.1/db",
    "export|in.csv|postgresql:/u:sesame@127.0.0.1/db",
    "export|in.csv|postgresql//u:sesame@127.0.0.1/db",
    "export|in.csv|u:sesame@127.0.0.1/db",
    "export|in.csv|127.0.0.1/db?password=sesame",
    "export|in.csv|host=127.0.0.1 password=sesame",
    "export|in.csv|host=127.0.0.1 password=sesame/swordfish",
    "export|in.csv|a.db|--password|sesame",
    "export|in.csv|a.db|--password=sesame",
    "export|in.csv|a.db|-psesame",
    "export|in.csv|a.db|postgresql://u:sesame@127.0.0.1/db",
    "export|in.csv|a.db|--mode|postgresql://u:sesame@127.0.0.1/db",
    "export|in.csv|a.db|--table|postgresql://u:sesame@127.0.0.1/db",
    "export|postgresql://u:sesame@127.0.0.1/db|a.db|--partition|a=1",
    "inspect|u:sesame@127.0.0.1/db",
    "postgresql://u:sesame@127.0.0.1/db",
]


@pytest.mark.parametrize("arguments", MISTAKES)
def test_a_mistake_does_not_give_a_password_away(wharf, arguments):
    wharf.write("in.csv", "id\n1\n")
    for form in [[], ["--json"]]:
        assert run_quietly(wharf, *arguments.split("|"), *form).returncode == 2


def test_a_path_may_look_a_little_like_a_login(wharf):
    wharf.write("at 10:00@home/token=1/in.csv", "id\n1\n")
    assert wharf.export("at 10:00@home", "at 11:00@home.csv")["rows"]["written"] == 1
