"""Qubole's DbExportCommand, against real databases, Hive and S3."""

import pytest

from harness.minio import KEY, SECRET
from tests.cluster.runs import one_at_a_time, task_count
from tests.compatibility.clients import ON_BOTH, Qubole
from tests.hive.database import ON_ONE_SERVER
from tests.sinks.runs import wait_until

ON_MYSQL = pytest.mark.parametrize("database", ["mysql"], indirect=True)
PAIRS = "CREATE TABLE t (id int PRIMARY KEY, name varchar(50))"
#: What the SDK's command line sends for the options that it is not given.
UNSET = dict.fromkeys(
    [
        "schema",
        "hive_table",
        "partition_spec",
        "export_dir",
        "fields_terminated_by",
        "db_update_mode",
        "db_update_keys",
        "customer_cluster_label",
        "additional_options",
        "name",
        "tags",
    ]
) | {"retry": 0, "can_notify": False, "use_customer_cluster": False}


def rows(database):
    return [tuple(row) for row in database.query("SELECT * FROM t ORDER BY 1")]


@pytest.fixture
def folder(home, qubole, database):
    """The fields that export a folder of one row into t."""
    database.execute(PAIRS)
    home.write("out/000000_0", "1\x01a\n")
    return {"dbtap_id": str(qubole.add_tap(database)), "export_dir": str(home.files / "out")}


@pytest.fixture
def hive_home(home, hive):
    home.set('hive.connection = "hive"')
    home.command("connection", "add", "hive", hive.server.url("default"))
    home.command("connection", "add", "warehouse", hive.server.warehouse)
    return home


@ON_ONE_SERVER
@ON_MYSQL
@pytest.mark.usefixtures("hive_home")
def test_a_hive_table_of_34_text_columns(qubole, hive, database):
    values = [f"v{n} é" for n in range(32)] + ["", None]
    hive.run(
        f"CREATE TABLE h ({', '.join(f'c{n} string' for n in range(34))}) STORED AS TEXTFILE",
        f"INSERT INTO h VALUES ({', '.join('NULL' if v is None else repr(v) for v in values)})",
    )
    # The same names in another order, which must not count.
    database.execute(f"CREATE TABLE t ({', '.join(f'c{33 - n} text' for n in range(34))})")
    fields = {"mode": "1", "schema": hive.name, "hive_table": "h"}
    assert qubole.run(**UNSET | fields, dbtap_id=qubole.add_tap(database))["rows"] == 1
    assert rows(database) == [tuple(values)]


@ON_ONE_SERVER
@ON_MYSQL
@pytest.mark.usefixtures("hive_home")
def test_one_partition_arrives_with_its_key_last(qubole, hive, database):
    hive.run(
        "CREATE TABLE h (id int, data string) PARTITIONED BY (dt string) STORED AS ORC",
        "INSERT INTO h VALUES (1, 'a', '20250301-07'), (2, 'b', '20250301-08')",
    )
    database.execute("CREATE TABLE t (n int PRIMARY KEY, word text, hour text)")
    fields = {"mode": 1, "hive_table": f"{hive.name}.h", "dbtap_id": qubole.add_tap(database)}
    macros = [
        {"then": "Qubole_nominal_time.clone().subtract('hours', 5)"},
        {"hour": "then.strftime('%Y%m%d-%H')"},
    ]
    command = qubole.run(**fields, partition_spec="dt=$hour$", macros=macros)
    assert rows(database) == [(1, "a", "20250301-07")]
    assert command["nominal_time"] == "2025-03-01T12:00:00Z"
    assert "20250301-07" in command["resolved_macros"]
    qubole.run(**fields, db_update_mode="allowinsert", additional_options="--columns n,hour,word")
    assert rows(database) == [(1, "20250301-07", "a"), (2, "20250301-08", "b")]
    assert "has no table" in qubole.log(qubole.run("error", **fields | {"hive_table": "none"}))


def test_a_warehouse_folder_stands_in_for_hive(home, database):
    home.set(f'hive.warehouse = "{home.files}/warehouse"')
    home.write("warehouse/sales.db/h/dt=07/000000_0", "1,\\N\n")
    home.write("warehouse/sales.db/h/dt=08/000000_0", "2,b\n")
    database.execute("CREATE TABLE t (id int, name text, hour text)")
    with home.serving() as admin, Qubole(admin.server.url, home.admin_token) as qubole:
        fields = {"mode": 1, "schema": "Sales", "dbtap_id": qubole.add_tap(database)}
        qubole.run(**fields, hive_table="h", partition_spec="dt=07", fields_terminated_by=",")
        assert "hive_table" in qubole.submit(422, **fields, hive_table='"../x"')
    assert rows(database) == [(1, None, "07")]


@ON_MYSQL
def test_a_space_separated_directory_on_s3(home, qubole, database, bucket):
    database.execute(PAIRS)
    bucket.put("logs/day/000000_0", b"1 a\n2 \\N\n")
    bucket.put("logs/day/below/000000_0", b"3 c\n")
    endpoint = f"endpoint_override=http://127.0.0.1:{bucket.server.port}"
    home.command("connection", "add", "logs", f"s3://{KEY}:{SECRET}@{bucket.name}/logs?{endpoint}")
    fields = {"dbtap_id": qubole.add_tap(database), "fields_terminated_by": "\\0x20"}
    command = qubole.run(**fields, export_dir=f"s3n://{bucket.name}/logs/day/")
    assert rows(database) == [(1, "a"), (2, None)]
    assert "subfolders were not read" in qubole.log(command)
    assert "export_dir" in qubole.submit(422, **fields, export_dir=f"s3n://{bucket.name}/logs2")


@ON_BOTH
def test_updates_with_names_that_hold_blanks_and_quotes(home, qubole, database):
    database.execute(
        """CREATE TABLE t ("order id" int PRIMARY KEY, "it's ""so"" now" text);
        INSERT INTO t VALUES (1, 'old'), (2, 'old')"""
    )
    fields = {
        "dbtap_id": qubole.add_tap(database),
        "export_dir": "out",
        "db_update_keys": "order id",
    }
    home.write("out/part", "2\x01new\n3\x01new\n")
    qubole.run(**fields, db_update_mode="updateonly")
    assert rows(database) == [(1, "old"), (2, "new")]
    home.write("out/part", "x\x011\nx\x014\n")
    columns = r"""--columns "it's \"so\" now, order id" -m 2"""
    command = qubole.run(**fields, db_update_mode="allowinsert", additional_options=columns)
    assert rows(database) == [(1, "x"), (2, "new"), (4, "x")]
    assert "no effect: -m" in qubole.log(command)


def stall(database):
    """The row is stored, and then the statement waits."""
    database.execute(
        "CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS"
        " 'BEGIN PERFORM pg_sleep(100); RETURN NULL; END';"
        " CREATE TRIGGER stall AFTER INSERT ON t EXECUTE FUNCTION stall()"
    )


def test_a_timeout_or_a_kill_leaves_the_table_untouched(qubole, database, folder):
    stall(database)
    assert qubole.run("error", **folder, timeout=1)["error"]["code"] == "timeout"
    command = qubole.submit(**folder)
    path = f"commands/{command['id']}"
    wait_until(lambda: qubole.call("GET", path)["status"] == "running")
    assert qubole.call("PUT", path, {"status": "kill"})["kill_succeeded"]
    qubole.wait(command, "cancelled")
    again = qubole.call("PUT", path, {"status": "kill"})
    assert (again["kill_succeeded"], again["result"]) == (False, "it has ended already")
    assert rows(database) == []


def test_commands_survive_a_restart(home, database):
    home.set("server.max-runs = 1")
    database.execute(PAIRS)
    with database.connection.transaction():
        database.execute("LOCK TABLE t")
        with home.serving() as admin, Qubole(admin.server.url, home.admin_token) as qubole:
            tap = qubole.add_tap(database)
            files = [str(home.write(f"{n}/part", f"{n}\x01a\n").parent) for n in (1, 2)]
            commands = [qubole.submit(dbtap_id=tap, export_dir=name) for name in files]
            assert commands[1]["status"] == "waiting"
    with home.serving() as admin, Qubole(admin.server.url, home.admin_token) as qubole:
        for command in commands:
            qubole.wait(command)
            assert admin.call("GET", f"runs/{command['id']}")["rows"] == 1
    assert rows(database) == [(1, "a"), (2, "a")]


@one_at_a_time
@pytest.mark.usefixtures("cluster")
def test_a_command_runs_on_a_labelled_cluster(qubole, admin, database, folder):
    command = qubole.run(**folder, use_customer_cluster="true", customer_cluster_label="test")
    assert rows(database) == [(1, "a")]
    assert task_count(admin.call("GET", f"runs/{command['id']}")["report"]) == 1


def test_logs_and_results_as_the_sdk_asks_for_them(qubole, folder):
    command = qubole.run(**UNSET | folder)
    assert (command["qlog"], command["timeout"], command["command"]["mode"]) == (None, 129600, 2)
    log, path = qubole.log(command), command["meta_data"]["logs_resource"]
    assert "1 row" in log
    rest = qubole.get(path, params={"err_file_processed": 5, "tmp_file_processed": 0})
    assert (rest.text, rest.headers["tmp_length"]) == (log[5:], "0")
    assert rest.headers["err_length"] == str(len(rest.content))
    results = command["meta_data"]["results_resource"]
    reply = qubole.call("GET", results, inline="True", include_headers="false")
    assert reply == {"inline": True, "results": ""}
    assert qubole.call("GET", f"commands/{command['id']}/jobs/") == []
    qubole.call("GET", "commands/999", status=404)


def test_a_bad_request_names_its_field(qubole, folder):
    cases = [
        *(
            (field, None)
            for field in ["command_type", "mode", "dbtap_id", "db_table", "export_dir"]
        ),
        ("command_type", "HiveCommand"),
        ("mode", 3),
        ("dbtap_id", 999),
        ("dbtap_id", "one"),
        ("export_dir", "/etc"),
        ("export_dir", "${env:HOME}"),
        ("fields_terminated_by", "||"),
        ("db_update_mode", "merge"),
        ("retry", 4),
        ("retry_delay", -1),
        ("timeout", 0),
        ("name", "a<b"),
        ("name", "é" * 256),
        ("tags", ["x" * 256]),
        ("macros", [{"a": "while (true) {}"}]),
        ("macros", [{"a": "(() => { while (true) {} })()"}]),
        ("macros", [{"a": "Array(2 ** 32 - 1).join('').length"}]),
        ("macros", "not a list"),
        ("additional_options", "--columns 'open"),
        ("additional_options", "--time-zone Nowhere"),
        ("colour", "red"),
    ]
    for field, value in cases:
        assert field in qubole.submit(422, **folder | {field: value}), value
    for flag in ["--nonsense", "--password-file", "--options-file", "--connect", "--rejects"]:
        assert flag in qubole.submit(422, **folder, additional_options=f"{flag} x")
    assert "hive_table" in qubole.submit(422, **folder, mode=1)
    assert "db_update_keys" in qubole.submit(422, **folder, db_update_mode="updateonly")
    for label in [None, "unknown"]:
        wanted = {"use_customer_cluster": True, "customer_cluster_label": label}
        assert "customer_cluster_label" in qubole.submit(422, **folder | wanted)
    assert qubole.call("GET", "commands")["commands"] == []


def test_the_history(home, admin, qubole, folder):
    first = qubole.run(**folder, name="é" * 255, tags=["etl", "eu"])["id"]
    home.advance(days=31)
    second = qubole.run("error", **folder, name="nightly", tags="etl")["id"]
    with Qubole(admin.server.url, home.token("ann", "system-user")) as ann:
        third = ann.run(**folder, db_update_mode="allowinsert", retry="3", retry_delay=2)

    def found(**filters):
        page = qubole.get("commands", params=filters).json()
        return [command["id"] for command in page["commands"]]

    since = {"start_date": "2025-03-01"}
    assert found() == found(status="failed", **since) == found(name="nightly") == [second]
    assert found(**since) == found(tags="etl", **since) == [second, first]
    assert found(end_date="2025-03-01") == found(tags="eu,us", **since) == [first]
    assert found(status="success", **since) == found(command_id=first) == [first]
    assert found(qbol_user_id=third["user_id"]) == [third["id"]]
    assert found(command_type="HiveCommand") == []
    assert qubole.call("GET", f"commands/{first}")["tags"] == ["etl", "eu"]
    assert qubole.call("GET", f"commands/{third['id']}")["tags"] == []
    page = qubole.call("GET", "commands/", all_users=1, per_page=1, page=2, **since)
    assert page["paging_info"] == {"previous_page": 1, "next_page": 3, "per_page": 1}
    assert page["commands"][0]["id"] == second
    assert "per_page" in qubole.call("GET", "commands", status=422, per_page=101)

    job = admin.call("GET", f"objects/{admin.id_of('/commands/' + str(third['id']))}")
    assert (job["definition"]["retry"], job["definition"]["retry-delay"]) == (3, "2m")
    assert "jobs:" not in home.command("dump")
    qubole.call("DELETE", f"db_taps/{folder['dbtap_id']}")
    assert found() == [second]
    admin.call("GET", f"objects/{job['id']}")


def test_old_commands_are_forgotten(home, database):
    database.execute(PAIRS)
    source = str(home.write("out/part", "1\x01a\n"))
    with home.serving() as admin, Qubole(admin.server.url, home.admin_token) as qubole:
        command = qubole.run(dbtap_id=qubole.add_tap(database), export_dir=source)
    home.advance(days=91)
    with home.serving() as admin, Qubole(admin.server.url, home.admin_token) as qubole:
        wait_until(lambda: qubole.get(f"commands/{command['id']}").status_code == 404)
        assert admin.call("GET", "objects", folder="/commands")["items"] == []
