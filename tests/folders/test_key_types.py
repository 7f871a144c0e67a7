"""A partition is the same one in every run, whatever its key is taken for."""

import sqlite3

import pytest


def rows(wharf, folder):
    return sorted(wharf.run("export", folder, "-", "--to-no-header").stdout.splitlines())


@pytest.mark.parametrize("choice", ["--partition=shop={}", "--where=shop = '{}'"])
def test_a_key_has_the_type_of_all_its_folders(wharf, choice):
    for number, shop in enumerate(["7", "007", "A"]):
        (wharf.folder / f"in/shop={shop}").mkdir(parents=True)
        wharf.write(f"in/shop={shop}/a.csv", f"id\n{number}\n")
    mode = "overwrite" if "partition" in choice else "append"
    for shop in ["7", "007", "A", "7"][: 4 if mode == "overwrite" else 3]:
        options = [choice.format(shop), "--mode", mode]
        wharf.export("in/", "out.db", *options)
        wharf.export("in/", "out/", "--partition-by", "shop", *options)
    found = sqlite3.connect(wharf.folder / "out.db").execute('SELECT * FROM "in" ORDER BY id')
    assert found.fetchall() == [(0, "7"), (1, "007"), (2, "A")]
    assert len(rows(wharf, "out/")) == 3
    assert rows(wharf, "out/") == rows(wharf, "in/")


@pytest.mark.parametrize(
    ("other", "key", "left"),
    [("2025-03-01 10:00", "2025-03-02", 2), ("1.5", "2", 2), ("2.0\n1,2.x", "2", 3)],
)
def test_an_equal_value_replaces_its_partition(wharf, other, key, left):
    wharf.write("all.csv", f"id,k\n1,{other}\n2,{key}\n")
    wharf.export("all.csv", "out/", "--partition-by", "k")
    wharf.write("one.csv", f"id,k\n3,{key}\n")
    wharf.export("one.csv", "out/", "--mode", "overwrite")
    assert [row[0] for row in rows(wharf, "out/")] == ["1"] * (left - 1) + ["3"]
