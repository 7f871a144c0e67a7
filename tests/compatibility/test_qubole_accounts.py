"""Qubole's data stores, groups and roles, and the rights that go with them."""

import json
import re

import yaml
from openapi_spec_validator import validate

from tests.compatibility.clients import Qubole

TAP = {"db_name": "shop", "db_host": "db", "db_user": "app", "db_passwd": "s3cret"}


def test_every_operation_needs_a_token(admin, qubole):
    description = yaml.safe_load(qubole.get("openapi.yaml").text)
    validate(description)
    with Qubole(admin.server.url, "wrong") as stranger:
        for template, methods in description["paths"].items():
            path = re.sub("{.*?}", "1", template.removeprefix("/api/v1.2/"))
            for method in methods if path != "openapi.yaml" else []:
                stranger.call(method, path, status=401)


def test_a_data_store_is_a_connection(home, qubole, database):
    tap = qubole.call("POST", "db_taps", TAP | {"db_type": "mysql", "port": None})
    path = f"db_taps/{tap['id']}"
    assert tap.items() >= (TAP | {"db_passwd": "", "active": True, "port": None}).items()
    assert qubole.call("PUT", path, {"db_user": "etl", "name": "shop"})["db_user"] == "etl"
    assert home.json("connection", "list")["items"][0]["name"] == "shop"
    assert "db_passwd" in qubole.call("PUT", path, {"db_host": "other"}, 422)
    assert qubole.call("PUT", path, {"port": "3307", "db_passwd": "s3cret"})["port"] == 3307
    assert "s3cret" not in qubole.get("db_taps").text + home.command("dump")
    for field, value in [("db_type", "mongo"), ("db_host", "h/?socket=x"), ("port", "1e3")]:
        assert field in qubole.call("POST", "db_taps", TAP | {field: value}, 422)
    qubole.call("DELETE", path)
    qubole.call("GET", path, status=404)

    database.execute("CREATE TABLE t (id int)")
    assert qubole.call("GET", f"db_taps/{qubole.add_tap(database)}/tables") == ["t"]


def test_an_admin_chooses_ids(home, qubole):
    home.command("connection", "add", "kept", "postgresql://app:s3cret@db:5433/shop", "--id", 4)
    ids = [qubole.call("POST", "db_taps", TAP)["id"] for _ in range(3)]
    assert len({4, *ids}) == 4
    assert qubole.call("POST", "db_taps", TAP | {"id": "1"})["id"] == 1
    assert "kept" in qubole.call("POST", "db_taps", TAP | {"id": 4}, 409)
    kept = qubole.call("GET", "db_taps/4")
    assert (kept["name"], kept["db_user"], kept["port"]) == ("kept", "app", 5433)
    assert len(qubole.call("GET", "db_taps", page=2, per_page=3)["db_taps"]) == 2


def test_policies_become_rights(home, admin, qubole, database):
    database.execute("CREATE TABLE t (id int)")
    fields = {"dbtap_id": qubole.add_tap(database), "export_dir": str(home.write("part", "1\n"))}
    role = qubole.call("POST", "roles", {"name": "etl", "policies": "[]"})["id"]
    group = qubole.call("POST", "groups", {"name": "etl", "members": None, "roles": str(role)})[
        "id"
    ]

    def allow(**actions):
        policies = [{"access": "allow", "resource": r, "action": a} for r, a in actions.items()]
        reply = qubole.call("PUT", f"roles/{role}", {"policies": json.dumps(policies)})
        assert reply["policies"] == policies

    with Qubole(admin.server.url, home.token("ann", "etl")) as ann:
        ann.submit(403, **fields)
        allow(command=["create"])
        assert "dbtap_id" in ann.submit(422, **fields)
        allow(command=["create"], datastore=["read"], cluster=["all"])
        command = ann.run(**fields)
        ann.call("POST", "db_taps", TAP, 403)
        allow(all=["all"])
        ann.call("POST", "db_taps", TAP)
        ann.call("POST", "db_taps", TAP | {"id": 77}, 403)
        for path in ["groups", "roles", f"groups/{group}", f"roles/{role}/groups"]:
            ann.call("GET", path, status=403)
        ann.call("PUT", "groups/1/qbol_users/ann/add", status=403)
        qubole.call("PUT", f"groups/{group}/roles/{role}/unassign")
        ann.call("GET", f"commands/{command['id']}/logs", status=404)
        assert ann.call("GET", "commands")["commands"] == []
    denial = {"name": "no", "policies": [{"access": "deny", "resource": "all"}]}
    assert "policies" in qubole.call("POST", "roles", denial, 422)
    assert "no" not in [role["name"] for role in qubole.call("GET", "roles")["roles"]]


def test_groups(admin, qubole):
    ann, bob = (admin.call("POST", "users", {"name": name})["id"] for name in ("ann", "bob"))
    roles = {role["name"]: role["id"] for role in qubole.call("GET", "roles")["roles"]}
    path = "groups/" + str(qubole.call("POST", "groups", {"name": "g", "members": f"{ann}"})["id"])

    def names(path, key):
        return sorted(item["name"] for item in qubole.call("GET", f"{path}/{key}")[key])

    qubole.call("PUT", f"{path}/qbol_users/{bob}/add")
    qubole.call("PUT", f"{path}/roles/{roles['user']}/assign")
    qubole.call("PUT", path, {"name": "h", "removed_members": f"{ann}", "roles": "viewer"})
    copy = "groups/" + str(qubole.call("POST", f"{path}/duplicate", {})["id"])
    qubole.call("PUT", f"{path}/qbol_users/{bob}/remove")
    assert (names(path, "qbol_users"), names(copy, "qbol_users")) == ([], ["bob"])
    assert names(copy, "roles") == ["user", "viewer"]
    qubole.call("DELETE", copy)
    assert names(f"roles/{roles['user']}", "groups") == ["h", "system-user"]
    twin = qubole.call("POST", f"roles/{roles['viewer']}/duplicate", {"name": "reader"})
    assert {"right": "view", "on": "/"} in twin["grants"]
    qubole.call("DELETE", f"roles/{twin['id']}")

    assert "members" in qubole.call("PUT", path, {"members": "999"}, 422)
    qubole.call("POST", "groups", {"name": "h"}, 409)
    qubole.call("PUT", "groups/1", {"name": "renamed"}, 409)
    assert "no admin" in qubole.call("PUT", "groups/1/qbol_users/admin/remove", status=409)
