"""What scripts written for Sqoop and Qubole do."""

from urllib.parse import urlsplit

import httpx
import pytest

from tests.sinks.runs import wait_until

ON_BOTH = pytest.mark.parametrize("database", ["postgres", "mysql"], indirect=True)


class Sqoop:
    def __init__(self, wharf, database):
        self.wharf = wharf
        url = urlsplit(database.url)
        jdbc = f"jdbc:{url.scheme}://{url.hostname}:{url.port}{url.path}"
        self.login = ["--connect", jdbc, "--username", url.username]

    def run(self, *flags, status=0, **options):
        """Returns what it printed on standard error."""
        result = self.wharf.run("sqoop", "export", *self.login, *flags, **options)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stderr

    def load(self, content, *flags, into=("--table", "t"), **options):
        """Exports a folder with one file, as a job of Hadoop leaves it."""
        self.wharf.write("out/part-m-00000", content)
        self.wharf.write("out/_SUCCESS", "")
        self.wharf.write("out/.part-m-00000.crc", b"crc\0\xff")
        return self.run(*into, "--export-dir", "out", *flags, **options)


class Qubole(httpx.Client):
    """Sends its requests in the shapes that qds-sdk does."""

    def __init__(self, url, token):
        super().__init__(
            base_url=f"{url}/api/v1.2/",
            headers={"X-AUTH-TOKEN": token, "Content-Type": "application/json"},
            timeout=60,
            trust_env=False,
        )

    def call(self, method, path, body=None, status=200, **parameters):
        """Returns the reply, or the message of its error."""
        response = self.request(method, path, json=body, params=parameters)
        assert response.status_code == status, response.text
        if status == 200:
            return response.json()
        assert response.json()["error"]["error_code"] == status
        return response.json()["error"]["error_message"]

    def add_tap(self, database, **fields):
        url = urlsplit(database.url)
        tap = {
            "db_name": url.path[1:],
            "db_host": url.hostname,
            "db_user": url.username,
            "db_passwd": url.password or "",
            "db_type": url.scheme,
            "db_location": "on-premise",
            "port": str(url.port),
        }
        return self.call("POST", "db_taps", tap | fields)["id"]

    def submit(self, status=200, **fields):
        usual = {"command_type": "DbExportCommand", "mode": "2", "db_table": "t"}
        return self.call("POST", "commands", usual | fields, status)

    def log(self, command):
        return self.get(command["meta_data"]["logs_resource"]).text

    def wait(self, command, ending="done"):
        path = f"commands/{command['id']}"
        wait_until(lambda: self.call("GET", path)["status"] in ("done", "error", "cancelled"))
        ended = self.call("GET", path)
        assert ended["status"] == ending, self.log(ended)
        return ended

    def run(self, ending="done", **fields):
        return self.wait(self.submit(**fields), ending)
