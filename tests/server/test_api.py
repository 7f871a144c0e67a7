"""The API as a whole."""

import socket
from urllib.parse import urlsplit

import pytest
from openapi_spec_validator import validate

from tests.server.home import DESCRIPTION, openapi


def test_the_description_is_valid_and_served(admin):
    validate(openapi())
    assert admin.get("openapi.yaml").text == DESCRIPTION.read_text()
    for path in ("users", "groups", "roles", "tokens", "options"):
        assert admin.call("GET", path)["items"]


def test_a_job_from_its_creation_to_its_rejected_rows(home, user):
    home.write("t.csv", "id\n1\nx\n")
    definition = {"source": "t.csv", "target": "t.db", "type": ["id=integer"], "on-invalid": "drop"}
    job = user.call(
        "POST",
        "objects",
        {"kind": "job", "path": "/j", "definition": definition, "run": True},
        wait=60,
    )
    assert (job["owner"], job["run"]["rows"], job["run"]["rejected"]) == ("system-user", 1, 1)
    assert user.get(f"runs/{job['run']['id']}/rejects").json()["value"] == "x"
    path = f"objects/{job['id']}"
    assert user.call("POST", f"{path}/dry-run")["plan"]["columns"][0]["target"] == "id"
    user.call(
        "PUT", path, {"definition": definition | {"mode": "overwrite"}, "version": job["version"]}
    )
    user.call("PUT", path, {"definition": definition, "version": job["version"]}, 409)
    assert user.call("POST", f"{path}/move", {"path": "/a/k"})["name"] == "k"
    assert 'wharf_runs{status="done"} 1\n' in user.get(str(user.base_url.join("/metrics"))).text
    dump = user.get("dump").text
    user.call("DELETE", path)
    assert [item["change"] for item in user.post("apply", content=dump).json()["items"]] == [
        "created"
    ]


def test_lists_come_in_pages(home, admin):
    home.write("t.csv", "id\n1\n")
    home.apply(jobs={f"/f/j{n}": {"source": "t.csv", "target": "t.db"} for n in range(7)})
    for _ in range(4):
        admin.run("/f/j0")

    def all_of(path, **parameters):
        page = admin.get(path, params={"limit": 3} | parameters).json()
        return page["items"] + (
            all_of(path, **parameters | {"after": page["next"]}) if "next" in page else []
        )

    assert [item["name"] for item in all_of("objects", folder="/f")] == [f"j{n}" for n in range(7)]
    assert [run["id"] for run in all_of("runs", status="done")] == [4, 3, 2, 1]
    assert len(all_of("objects", search="J3", kind="job")) == 1


def test_only_one_server_has_a_home_or_a_port(home, wharf, admin):
    assert "running in" in home.command("serve", "--port", 0, status=1)
    other = {"WHARF_HOME": str(wharf.folder / "other")}
    assert "cannot listen" in home.command(
        "serve", "--port", urlsplit(admin.server.url).port, env=other, status=1
    )


def test_malformed_bodies_and_parameters_are_refused(admin):
    for body, status in [
        (b"{", 400),
        (b"\xff", 400),
        (b"[" * 100_000, 400),
        (b"[" * 34 + b"]" * 34, 400),
        (b"[" * 33 + b"]" * 33, 422),
        (b"[" + b"{}," * 300_000 + b"{}]", 400),
        (b" " * (2**20 + 1), 413),
        (b"[]", 422),
        (b'{"kind": "folder", "path": ["/a"]}', 422),
        (b'{"kind": "folder", "path": "/a\\u0000b"}', 422),
        (b'{"kind": "folder", "path": "/a/../b"}', 422),
        (b'{"kind": "job", "path": "/j", "definition": 5}', 422),
        (b'{"kind": "job", "path": "/j", "definition": {"source": {"id": 1}, "target": "t"}}', 422),
        (b'{"kind": "workbook", "path": "/w", "definition": {"sheets": {"a": [1]}}}', 422),
    ]:
        assert (body[:80], admin.post("objects", content=body).status_code) == (body[:80], status)
    for path in (
        "objects?limit=0",
        "objects?limit=-1",
        "objects?kind=x",
        "objects?colour=red",
        "objects/x",
        "runs?status=x",
    ):
        assert admin.get(path).status_code == 422
    assert (admin.patch("objects").status_code, admin.get("nothing").status_code) == (405, 404)
    assert admin.post("uploads?path=/u", files={"file": b"id"}).status_code == 415


@pytest.mark.parametrize(
    ("head", "status"),
    [
        ("NONSENSE", 400),
        (f"GET /{'a' * 9000} HTTP/1.1", 414),
        (f"GET /healthz HTTP/1.1\r\nX: {'a' * 9000}", 400),
        (
            "POST /api/v1/password HTTP/1.1\r\nContent-Length: 99999999999",
            413,
        ),
        ("POST /api/v1/uploads HTTP/1.1\r\nContent-Length: 99999999999", 401),
    ],
    ids=range(5),
)
def test_a_bad_request_is_answered_before_its_body(admin, head, status):
    url = urlsplit(admin.server.url)
    with socket.create_connection((url.hostname, url.port), timeout=20) as connection:
        connection.sendall(f"{head}\r\n\r\n".encode())
        assert int(connection.recv(100).split()[1]) == status
