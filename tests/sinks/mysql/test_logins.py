"""Passwords, TLS, and what a server may ask of the client."""

import socket
import threading

import pytest

from tests.sinks.runs import load, refusal

ROW = "id,v\n1,a\n"
PASSWORD = "s3cr#t"


@pytest.fixture
def nameless(table, as_clerk):
    """The clerk's table, by a URL without the password."""
    table.execute(f"GRANT ALL ON {table.database}.* TO clerk")
    as_clerk.url = table.url.replace("root@", "clerk@")
    return as_clerk


@pytest.mark.parametrize("tls", ["DISABLED", "REQUIRED"])
@pytest.mark.parametrize("place", ["file", "variable", "options"])
def test_the_password_need_not_be_in_the_url(wharf, nameless, place, tls):
    nameless.url += f"?ssl-mode={tls}"
    assert "--password-file" in refusal(wharf, nameless, ROW)["hint"]
    if place == "options":
        wharf.write(".my.cnf", f'[client]\npassword = "{PASSWORD}" # ours\n[mysqld]\npassword=no\n')
    options = ["--password-file", wharf.write("secret", PASSWORD)] if place == "file" else []
    load(wharf, nameless, ROW, *options, env={"MYSQL_PWD": PASSWORD} if place == "variable" else {})
    assert nameless.rows() == [(1, "a")]


@pytest.mark.parametrize(
    "form",
    [
        "root:hunter2@{}",
        "root:hunter2@/#?@{}",
        "root@{}?password=hunter2",
        "root@{}?pasword=hunter2",
    ],
)
def test_a_password_is_never_shown(wharf, table, form):
    url = "mysql://" + form.format(table.url.partition("@")[2])
    result = wharf.run("export", wharf.write("in.csv", ROW), url)
    assert result.returncode in (1, 2)
    assert "hunter2" not in result.stdout + result.stderr


def test_tls_is_used_unless_it_is_turned_off(wharf, nameless):
    nameless.execute("ALTER USER clerk IDENTIFIED BY '' REQUIRE SSL")
    load(wharf, nameless, ROW)
    wharf.write(".my.cnf", "[client]\nssl_mode=DISABLED\n")
    assert "denied" in refusal(wharf, nameless, ROW)["message"]


def test_the_certificate_is_checked_against_the_authority(wharf, table):
    url, folder = table.url, table.server.data
    table.url = f"{url}?ssl-mode=VERIFY_CA&ssl-ca={folder}/client-cert.pem"
    assert "TLS" in refusal(wharf, table, ROW)["message"]
    table.url = f"{url}?ssl-mode=VERIFY_IDENTITY&ssl-ca={folder}/ca.pem"
    assert "not for this host" in refusal(wharf, table, ROW)["message"]
    table.url = f"{url}?ssl-mode=VERIFY_CA&ssl-ca={folder}/ca.pem"
    load(wharf, table, ROW)
    assert table.rows() == [(1, "a")]


def test_a_socket_can_be_named(wharf, table):
    table.url = f"mysql://root@/{table.database}?socket={table.server.socket}"
    load(wharf, table, ROW)
    assert table.rows() == [(1, "a")]


def packet(number, payload):
    return len(payload).to_bytes(3, "little") + bytes([number]) + payload


def export_to_stand_in(wharf, replies, query=""):
    """A server without TLS greets, then gives `replies`. Returns the error and what it got."""
    greeting = b"\n8.0.0\0\1\0\0\0saltsalt\0\x89\x82\xff\2\0\x08\0\x15" + bytes(10)
    greeting += b"saltsaltsalt\0mysql_native_password\0"
    received = bytearray()

    def serve():
        with listener.accept()[0] as client:
            client.sendall(packet(0, greeting))
            for reply in [*replies, b""]:
                data = client.recv(1 << 16)
                received.extend(data)
                if data:
                    client.sendall(reply)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = threading.Thread(target=serve)
        server.start()
        url = f"mysql://u:hunter2@127.0.0.1:{listener.getsockname()[1]}/d{query}"
        error = wharf.fail(wharf.write("in.csv", ROW), url)
        server.join()
    return error["message"], bytes(received)


def test_a_server_without_tls_gets_no_login_where_it_is_required(wharf):
    message, received = export_to_stand_in(wharf, [], "?ssl-mode=REQUIRED")
    assert ("SSL is required" in message, received) == (True, b"")


def test_a_server_does_not_get_a_file_that_it_names(wharf):
    wharf.write("private", "for no one")
    okay = b"\0\0\0\2\0\0\0"
    replies = [packet(2, okay), packet(1, b"\xfbprivate"), packet(3, okay)]
    message, received = export_to_stand_in(wharf, replies)
    assert "asked for a local file" in message
    assert b"for no one" not in received


def test_a_server_does_not_get_the_password_in_the_clear_by_asking(wharf):
    message, received = export_to_stand_in(wharf, [packet(2, b"\xfemysql_clear_password\0")])
    assert "mysql_clear_password" in message
    assert b"hunter2" not in received
