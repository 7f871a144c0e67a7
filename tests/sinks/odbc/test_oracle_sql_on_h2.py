"""The merge of the Oracle dialect, run by H2 in Oracle mode, which is laxer than Oracle."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.sinks.runs import load

H2 = Path("/usr/share/java/h2.jar")
pytestmark = pytest.mark.skipif(
    not (H2.exists() and shutil.which("java")), reason="needs Java and Debian's libh2-java"
)

SETUP = [
    'CREATE SCHEMA "public"',
    'CREATE TABLE "public".T (ID NUMBER(9) PRIMARY KEY, V VARCHAR2(9))',
    "INSERT INTO \"public\".T VALUES (1, 'a'), (2, 'old'), (3, 'flagged')",
]
STAGED = "(1, 'a', 0, 0), (2, 'lost', 0, 1), (2, 'b', 0, 2), (3, NULL, 1, 3), (4, 'd', 0, 4)"
RESULT = """SELECT LISTAGG(ID || V, ',') WITHIN GROUP (ORDER BY ID) FROM "public".T"""
# What H2 lacks, or spells in its own way.
LEFT_OUT = re.compile(r"ALTER SESSION|LOCK TABLE|(?s:.*)FROM (all|nls)_")
RESPELLED = {
    "PRIVATE TEMPORARY": "LOCAL TEMPORARY",
    " ON COMMIT PRESERVE DEFINITION": "",
    ".ROWID": "._ROWID_",
    "STANDARD_HASH": "CONCAT",
    "(?, ?, ?, ?)": STAGED,
}


def test_an_upsert_gives_the_same_rows(wharf, oracle):
    oracle.create(
        '"ID" numeric(9) PRIMARY KEY, "V" varchar(9)', "1, 'a'", "2, 'old'", "3, 'flagged'"
    )
    text = "id,v,gone\n1,a,no\n2,lost,no\n2,b,no\n3,,yes\n4,d,no\n"
    load(wharf, oracle, text, "--mode", "upsert", "--delete-flag", "gone")
    sent = [statement for statement in oracle.statements() if not LEFT_OUT.match(statement)]
    script = ";\n".join([*SETUP, *sent, RESULT])
    for spelling, own in RESPELLED.items():
        script = script.replace(spelling, own)
    options = ["-url", "jdbc:h2:mem:;MODE=Oracle", "-script", wharf.write("h2.sql", script)]
    command = ["java", "-cp", H2, "org.h2.tools.RunScript", *options, "-showResults"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert "--> 1a,2b,4d\n" in result.stdout
    assert oracle.rows() == [(1, "a"), (2, "b"), (4, "d")]
