"""A password reaches the server whatever it holds, and reaches nothing else."""

import pytest
from psycopg import sql

from tests.sinks.runs import load

NEW = "id,v\n1,a\n"
PASSWORD = "{Zq7};UID=x+%41 é'}}\"Zq8"


@pytest.fixture
def clerk(table):
    table.create("id bigint, v text")
    table.execute("DROP ROLE IF EXISTS odbc_clerk")
    table.execute(sql.SQL("CREATE ROLE odbc_clerk LOGIN PASSWORD {}").format(PASSWORD))
    table.execute("GRANT INSERT ON t TO odbc_clerk")
    return table.with_settings(UID="odbc_clerk")


@pytest.mark.parametrize(
    "written",
    ["${env:SECRET}", "{${env:SECRET}}", "${file:secret}", "{" + PASSWORD.replace("}", "}}") + "}"],
    ids=["env", "env in braces", "file", "literal"],
)
def test_a_password_may_hold_any_character(wharf, clerk, written):
    wharf.write("secret", PASSWORD + "\n")
    load(wharf, clerk.with_settings(PWD=written), NEW, env={"SECRET": PASSWORD})
    assert clerk.rows() == [(1, "a")]


def test_a_password_file_wins(wharf, clerk):
    secret = wharf.write("secret", PASSWORD)
    load(wharf, clerk.with_settings(Password="stale"), NEW, "--password-file", secret)
    assert clerk.rows() == [(1, "a")]


@pytest.mark.parametrize("form", ["${env:ALL}", "odbc:${env:SETTINGS}"])
def test_a_placeholder_may_stand_for_all_settings(wharf, table, form):
    location = table.arguments[0]
    env = {"ALL": location, "SETTINGS": location.removeprefix("odbc:")}
    wharf.export(wharf.write("t.csv", NEW), form, env=env)
    assert table.rows() == [(1, "a")]


@pytest.mark.parametrize(
    ("settings", "status", "says"),
    [
        ({"PWD": "Zq7wrong"}, 1, "authentication failed"),
        ({"PWD": "Zq7", "pqopt": "{Zq7=1}"}, 1, "***"),
        ({"PWD": "Zq7", "Driver": "absent.so"}, 1, "absent.so"),
        ({"PWD": "Zq7;Zq8"}, 2, "malformed"),
        ({"PWD": "{Zq7"}, 2, "malformed"),
    ],
    ids=["wrong", "repeated by the driver", "no driver", "semicolon", "open brace"],
)
def test_no_failure_shows_a_password(wharf, clerk, settings, status, says):
    source = wharf.write("in.csv", NEW)
    result = wharf.run("export", source, *clerk.with_settings(**settings).arguments, "--json")
    assert result.returncode == status
    assert says in result.stderr
    assert "Zq" not in result.stdout + result.stderr


def test_an_oracle_url_takes_the_installed_driver_and_hides_its_password(wharf):
    arguments = ["export", wharf.write("in.csv", NEW), "oracle://app:Zq7@127.0.0.1/shop"]
    env = {"ODBCSYSINI": str(wharf.folder)}
    wharf.write("odbcinst.ini", "[Other]\nDriver = /absent/other.so\n")
    assert "no ODBC driver with Oracle" in wharf.run(*arguments, env=env).stderr
    wharf.write("odbcinst.ini", "[Other]\nDriver = x\n[Oracle 23]\nDriver = /absent/sqora.so\n")
    message = wharf.run(*arguments, env=env).stderr
    assert "oracle://app@127.0.0.1/shop" in message
    assert "/absent/sqora.so" in message
    assert "Zq7" not in message
