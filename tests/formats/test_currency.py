"""Amounts with a currency."""

from decimal import Decimal

from tests.sources.readback import columns_of, through_parquet


def test_a_currency_may_stand_on_either_side(wharf):
    cells = [
        "$1,234.50",
        "-$2",
        "$-3",
        "- $ 4",
        "5 USD",
        "-6USD",
        "US$7",
        "($8.25)",
        "9\u00a0$",
        "10",
    ]
    content = "n;v\n" + "".join(f"1;{cell}\n" for cell in cells)
    options = ("--currency", "$", "--currency", "USD", "--currency", "US$")
    assert columns_of(wharf, content, *options)["v"] == [1234.5, -2, -3, -4, 5, -6, 7, -8.25, 9, 10]
    assert columns_of(wharf, content)["v"] == cells


def test_other_text_keeps_its_signs(wharf):
    content = "a;b;c;d\n€5;5 €;1.234,5 €;€\n$6;about 6 €;2 €;-€-1\n"
    assert columns_of(wharf, content, "--currency", "€") == {
        "a": ["€5", "$6"],
        "b": ["5 €", "about 6 €"],
        "c": [1234.5, 2],
        "d": ["€", "-€-1"],
    }


def test_into_a_declared_type(wharf):
    options = ("--currency", "€", "--type", "v=decimal(6,2)")
    assert columns_of(wharf, "n;v\n1;12,75 €\n", *options)["v"] == [Decimal("12.75")]
    assert wharf.fail(wharf.write("in.csv", "v\n€1\n$2\n"), "out.csv", *options)["line"] == 3


def test_in_json_at_any_depth(wharf):
    source = wharf.write("in.jsonl", '{"v":["12,75 €",1.234]}\n')
    assert through_parquet(wharf, source, "--currency", "€").to_pylist() == [{"v": [12.75, 1.234]}]
