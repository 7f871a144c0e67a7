"""The manual's links lead somewhere, its definitions apply, and its reference is current."""

import json

import pytest

from tests.manual import reference
from tests.manual.pages import PAGES, ROOT, anchors_of, definitions_of, links_of


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors(page):
    for link in links_of(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


def test_the_readme_lists_every_page():
    listed = {(ROOT / link.partition("#")[0]) for link in links_of(ROOT / "README.md")}
    assert set(PAGES) - listed == {ROOT / "README.md"}


def test_the_definitions_apply(wharf):
    wharf.env |= {"WHARF_HOME": str(wharf.folder / "home"), "SHOP_PASSWORD": "secret"}
    taken_for_granted = {
        "connections": {"warehouse": {"url": "postgresql://ro@db/shop"}},
        "uploads": {"/sales/regions": {"file": str(ROOT / "examples/regions.csv")}},
    }
    # A job comes after the workbook that it reads.
    texts = sorted((text for page in PAGES for text in definitions_of(page)), reverse=True)
    for text in [json.dumps(taken_for_granted), *texts]:
        result = wharf.run("apply", wharf.write("example.yaml", text))
        assert result.returncode == 0, text + result.stderr
    assert "orders-to-shop" in wharf.run("dump").stdout


def test_the_reference_is_current(wharf):
    is_current = reference.PAGE.read_text() == reference.generate(wharf.program)
    assert is_current, f"docs/reference.md is stale; rewrite it with: {reference.REWRITE}"
