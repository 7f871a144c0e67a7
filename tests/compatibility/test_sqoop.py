"""wharf sqoop export, against real databases."""

import os
import subprocess
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.minio import KEY, SECRET
from tests.compatibility.clients import ON_BOTH
from tests.hive.database import ON_ONE_SERVER

PAIRS = "CREATE TABLE t (id int PRIMARY KEY, name varchar(50))"


def rows(database, table="t"):
    return [tuple(row) for row in database.query(f"SELECT * FROM {table} ORDER BY 1")]


@ON_BOTH
def test_what_sqoop_import_writes_arrives(sqoop, database):
    binary = "bytea" if database.url.startswith("postgres") else "blob"
    moment = "timestamp" if binary == "bytea" else "datetime(6)"
    database.execute(
        "CREATE TABLE t (id int, name text, price decimal(8,3), paid boolean, day date,"
        f" at {moment}, raw {binary})"
    )
    sqoop.load(
        '1,"Ann" \\N,1.250,true,2024-03-01,2024-03-01 07:08:09.0,00 ff 1a\n'
        "2,,1E+2,Off,2024-3-1,2024-3-1 07:08:09.123456,\n"
        "3,null,null,null,null,null,null\r\n"
        "4,NULL,,,,,\n"
    )
    day, at = date(2024, 3, 1), datetime(2024, 3, 1, 7, 8, 9)
    assert rows(database) == [
        (1, '"Ann" \\N', Decimal("1.25"), True, day, at, b"\0\xff\x1a"),
        (2, "", 100, False, day, at.replace(microsecond=123456), None),
        (3, *[None] * 6),
        (4, "NULL", *[None] * 5),
    ]


@pytest.mark.parametrize(
    ("content", "flags", "name"),
    [
        ("1\ta,b\n", ["--input-fields-terminated-by", r"\t"], "a,b"),
        ("1 a\n", ["--fields-terminated-by", r"\0x20"], "a"),
        ("1\x01a\n", [r"--input-fields-terminated-by=\001"], "a"),
        ("1|a\n", ["--fields-terminated-by", ";", "--input-fields-terminated-by", "|"], "a"),
        ("1,a\r", ["--input-lines-terminated-by", r"\r"], "a"),
        ('"1","a,b"\n', ["--input-enclosed-by", r"\""], "a,b"),
        ('"1","null"\n', ["--enclosed-by", '"'], None),
        ('1,"a\n""b"\n', ["--input-optionally-enclosed-by", '"'], 'a\n"b'),
        ('1,"a""b"\n', ["--input-enclosed-by", '"', "--input-escaped-by", '"'], 'a"b'),
        ('1,"a"\n', ["--input-enclosed-by", r"\0", "--input-escaped-by", r"\000"], '"a"'),
        ("1,a\\,\\n\\\\\n", ["--input-escaped-by", "\\\\"], "a,n\\"),
        ("1,'it\\'s, so'\n", ["--mysql-delimiters"], "it's, so"),
        ("1,\\N\n", ["--input-null-string", r"\\N"], None),
        ("1,\\N\n", ["--input-null-string", r"\\N", "--escaped-by", "\\"], None),
        ("1,null\n", ["--input-null-string", r"\\N"], "null"),
        ("1,-\n", ["--input-null-non-string", "-"], "-"),
        ("1,\n", ["--input-null-string", ""], None),
        ("\ufeff1,{é}\n\n", [], "{é}"),
        ("a,1\n", ["--columns", "name, ID"], "a"),
        ("1\n", ["--columns", '"id"'], None),
    ],
)
def test_delimiters_and_markers(sqoop, database, content, flags, name):
    database.execute(PAIRS)
    sqoop.load(content, *flags)
    assert rows(database) == [(1, name)]


def test_any_text_survives_escaping_and_enclosing(sqoop, database):
    database.execute(PAIRS)

    @given(st.lists(st.text('a,"\\\n Nn0é', max_size=8), min_size=1, max_size=20), st.booleans())
    def check(names, encloses):
        def written(name):
            for special in '\\"' if encloses else '\\",\n':
                name = name.replace(special, "\\" + special)
            return f'"{name}"' if encloses else name

        database.execute("TRUNCATE t")
        content = "".join(f"{i},{written(name)}\n" for i, name in enumerate(names))
        sqoop.load(content, "--escaped-by", "\\", "--optionally-enclosed-by", '"')
        assert rows(database) == list(enumerate(names))

    check()


@pytest.mark.parametrize(
    ("content", "flags", "words"),
    [
        ("1,true,\n2,true\n", [], "has 2 fields, not 3"),
        ("1,true,\n2,true,,x\n", [], "has 4 fields, not 3"),
        ("1,maybe,\n", [], "maybe"),
        ("1,true,0g\n", [], "hexadecimal"),
        ("1,true\n", [], "the source has 2 columns"),
        ("1\ttrue\t\n", [], "check the delimiter"),
        ("1,true,\n", ["--columns", "id,paid"], "--columns names 2 columns"),
    ],
)
def test_what_sqoop_would_bend_is_refused(sqoop, database, content, flags, words):
    database.execute("CREATE TABLE t (id int, paid boolean, raw bytea)")
    assert words in sqoop.load(content, *flags, status=1)
    assert rows(database) == []


@ON_BOTH
def test_updates(sqoop, database):
    database.execute(f"{PAIRS}; INSERT INTO t VALUES (1, 'old'), (2, 'old')")
    sqoop.load("2,new\n3,new\n", "--update-key", "id")
    assert rows(database) == [(1, "old"), (2, "new")]
    sqoop.load("1,x\n4,x\n", "--update-key", "id", "--update-mode", "allowinsert", "--validate")
    assert rows(database) == [(1, "x"), (2, "new"), (4, "x")]
    assert "rows are appended" in sqoop.load("5,y\n", "--update-mode", "allowinsert")


def test_a_table_is_neither_made_nor_left_half_full(sqoop, database):
    assert "does not exist" in sqoop.load("1,a\n", status=1)
    database.execute(f"{PAIRS}; CREATE TABLE stage AS SELECT 7")
    staging = ["--staging-table", "stage", "--clear-staging-table"]
    assert "duplicate key" in sqoop.load("1,a\n1,b\n", *staging, status=1)
    assert (rows(database), rows(database, "stage")) == ([], [(7,)])
    sqoop.load("1,a\n1,b\n", *staging, "--on-invalid", "drop")
    assert rows(database) == [(1, "a")]


def test_a_folder_is_read_as_sqoop_reads_it(sqoop, database, wharf):
    database.execute(PAIRS)
    sqoop.load("")
    wharf.write("out/old/part-m-00000", "9,old\n")
    sqoop.load("1,a\n")
    assert rows(database) == [(1, "a")]
    sqoop.run("--table", "t", "--export-dir", "out/o*")
    assert rows(database) == [(1, "a"), (9, "old")]

    pq.write_table(pa.table({"NAME": ["null"], "id": [2]}), wharf.write("typed/part", ""))
    sqoop.run("--table", "t", "--export-dir", "typed", "--input-null-string", "x")
    assert (2, "null") in rows(database)


def test_options_files_schemas_and_notes(sqoop, database, wharf):
    database.execute('CREATE SCHEMA "my.s"; CREATE TABLE "my.s".t (id int, name text)')
    wharf.write("out/part", "1 a\n")
    lines = ["\ufeff# nightly", "export", "", *sqoop.login, "  --export-dir", "o\\", "ut "]
    wharf.write("job.txt", "\r\n".join([*lines, "--input-fields-terminated-by", "' '"]))
    idle = ["-Dmapreduce.job.queuename=etl", "-m4", "--direct", "--outdir", "gen"]
    result = wharf.run(
        "sqoop", "--options-file", "job.txt", *idle, "-table", "t", "--", "--schema", "my.s"
    )
    assert result.returncode == 0, result.stderr
    assert rows(database, '"my.s".t') == [(1, "a")]
    assert all(name in result.stderr for name in ["queuename", "-m,", "--direct", "--outdir"])


@pytest.mark.parametrize("database", ["mysql"], indirect=True)
def test_passwords_work_and_are_not_shown(sqoop, database, wharf):
    secret, user = "p@ss/${env:X} ?#", database.database
    database.execute(
        f"{PAIRS}; CREATE USER {user} IDENTIFIED BY '{secret}'; GRANT ALL ON {user}.* TO {user}"
    )
    sqoop.login[-1] = user
    sqoop.load("1,a\n", "--password", secret)
    sqoop.load("2,a\n", "--password-file", f"file:{wharf.write('password', secret + chr(10))}")
    sqoop.load("3,a\n", "-P", stdin=f"{secret}\n".encode(), start_new_session=True)
    wharf.write("db.properties", f"# login\npassword = {secret}\nuseUnicode: true\n")
    sqoop.load("4,a\n", "--connection-param-file", "db.properties")
    assert "wr0ng" not in sqoop.load("5,a\n", "--password", "wr0ng", status=1)

    flags = ["--table", "t", "--export-dir", "out", "--password", secret, "--print-command"]
    printed = wharf.run("sqoop", "export", *sqoop.login, *flags, "--input-null-string", "a")
    assert "p@ss" not in printed.stdout + printed.stderr
    assert len(rows(database)) == 4
    path = f"{wharf.program.parent}:{os.defpath}"
    environment = wharf.env | {"PATH": path, "DB_PASSWORD": secret}
    subprocess.run(printed.stdout, shell=True, check=True, cwd=wharf.folder, env=environment)
    assert rows(database)[-1] == (5, None)


@pytest.mark.parametrize(
    ("url", "location"),
    [
        (
            "jdbc:mysql://db:3307/shop?user=a%40b&useSSL=false&connectTimeout=1500",
            "'mysql://a%40b@db:3307/shop?ssl-mode=DISABLED&connect-timeout=2'",
        ),
        ("jdbc:mysql://db/shop?serverTimezone=GMT%2B8", "--time-zone +08:00"),
        ("jdbc:mysql://db/shop?serverTimezone=GMT-0330", "--time-zone -03:30"),
        ("postgresql://a:s3cret@${env:HOST}/shop", "postgresql://a:***@"),
        ("odbc:DSN=a;PWD=${env:PW};Port=1", "odbc:DSN=a;PWD=${env:PW};Port=1"),
        ("jdbc:mariadb://db/shop?useSSL=true", "'mysql://db/shop?ssl-mode=REQUIRED'"),
        ("jdbc:postgresql://db/shop?ssl=true", "'postgresql://db/shop?sslmode=verify-full'"),
        ("jdbc:postgresql:shop?currentSchema=s", "localhost/shop?options=-c%20search_path%3Ds'"),
        ("jdbc:oracle:thin:@//db:1521/shop", "oracle://db:1521/shop"),
        ("jdbc:oracle:thin:a/b@db:1521:XE", "'oracle://a:${env:DB_PASSWORD}@db:1521/XE'"),
        ("@shop", "@shop"),
    ],
)
def test_jdbc_urls(wharf, url, location):
    flags = ["--connect", url, "--table", "t", "--export-dir", "d", "--print-command"]
    assert location in wharf.run("sqoop", "export", *flags).stdout


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--password-alias db", "--password-alias"),
        ("--split-by id", "--split-by"),
        ("-ps3cret", "-p"),
        ("--validator a.B", "--validator"),
        ("-- --table-hints TABLOCK", "--table-hints"),
        ("-Dfs.s3a.proxy.host=p", "fs.s3a.proxy.host"),
        ("--call p", "--call"),
        ("--hcatalog-table h", "--hcatalog-table"),
        ("--hcatalog-database h", "--hcatalog-database"),
        ("--clear-staging-table", "--staging-table"),
        ("--update-mode merge", "--update-mode"),
        ("--table other", "--table"),
        ("--input-fields-terminated-by ||", "--input-fields-terminated-by"),
        (r"--fields-terminated-by \x20", "--fields-terminated-by"),
        ("--input-lines-terminated-by ;", "--input-lines-terminated-by"),
        ("--password a s3cret", "--password"),
        ("--columns", "--columns"),
        ("--connect jdbc:db2://h/d", "jdbc:db2"),
        ("--connect jdbc:sqlserver://h;password=s3cret", "jdbc:sqlserver"),
        ("--connect jdbc:mysql://h/d?sessionVariables=s3cret", "sessionVariables"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(wharf, flags, named):
    usual = ["--table", "t", "--export-dir", "d", "--print-command"]
    if "--connect" not in flags:
        usual += ["--connect", "jdbc:mysql://h/d"]
    result = wharf.run("sqoop", "export", *usual, *flags.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert named in result.stderr
    assert "s3cret" not in result.stderr


def test_hadoops_settings_say_where_files_are(sqoop, database, wharf, bucket):
    database.execute(PAIRS)
    bucket.put("data/part-m-00000", b"1,a\n")
    bucket.put("user/etl/data/part-m-00000", b"2,b\n")
    wharf.env = {name: value for name, value in wharf.env.items() if "AWS" not in name}
    site = {
        "fs.defaultFS": f"s3a://{bucket.name}",
        "fs.s3a.endpoint": f"127.0.0.1:{bucket.server.port}",
        "fs.s3a.connection.ssl.enabled": "false",
        "fs.s3a.secret.key": "overridden",
    }
    body = "".join(
        f"<property>\n<name>{name}</name><value>\n {value}</value></property>"
        for name, value in site.items()
    )
    wharf.write("conf/core-site.xml", f"<configuration>{body}</configuration>")
    wharf.env |= {"HADOOP_CONF_DIR": "conf", "USER": "etl"}
    keys = ["-D", f"fs.s3a.access.key={KEY}", f"-Dfs.s3a.secret.key={SECRET}"]
    wharf.write("local/part", "3,c\n")
    for folder in ["/data", "data", f"file://{wharf.folder}/local"]:
        sqoop.run(*keys, "--table", "t", "--export-dir", folder)
    assert rows(database) == [(1, "a"), (2, "b"), (3, "c")]


@ON_ONE_SERVER
def test_a_partition_of_hcatalog_goes_by_name(sqoop, database, wharf, hive):
    hive.run(
        "CREATE TABLE h (name string, extra int, id int) PARTITIONED BY (dt string) STORED AS ORC",
        "INSERT INTO h VALUES ('a', 0, 1, 'x'), ('b', 0, 2, 'y')",
    )
    database.execute("CREATE TABLE t (id int, name text, dt text)")
    flags = ["--table", "t", "--hcatalog-database", hive.name, "--hcatalog-table", "h"]
    assert "hive.connection" in sqoop.run(*flags, status=2)
    wharf.env["WHARF_HOME"] = str(wharf.folder)
    wharf.write("wharf.toml", f'hive.connection = "{hive.server.url("default")}"')
    sqoop.run(*flags, "--hcatalog-partition-keys", "dt", "--hcatalog-partition-values", "y")
    assert rows(database) == [(2, "b", "y")]
