"""Arrow IPC files and streams, against pyarrow."""

import io

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from tests.formats.binary import assert_damage_is_reported, export_table, texts_of, varied_table
from tests.program import rejects_of
from tests.sources.readback import through_parquet
from tests.sources.test_parquet import VALUES

TABLE = varied_table(20_000)
LAYOUTS = [pa.ipc.new_file, pa.ipc.new_stream]


def encode(columns, layout=pa.ipc.new_file, **options):
    table, out = pa.table(columns), io.BytesIO()
    with layout(out, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table)
    return out.getvalue()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("codec", [None, "lz4", "zstd"])
def test_a_large_batch_is_read_in_slices(wharf, layout, codec):
    wharf.write("t.arrow", encode(TABLE, layout, compression=codec))
    assert through_parquet(wharf, "t.arrow", "--memory", "2MiB") == TABLE


@pytest.mark.parametrize("codec", ["none", "lz4", "zstd"])
def test_writing(wharf, codec):
    path = export_table(wharf, TABLE, "t.arrow", "--compression", codec)
    read = pa.ipc.open_file(path).read_all()
    read.validate(full=True)
    assert read == TABLE
    assert pl.read_ipc(path, memory_map=False).to_dicts() == TABLE.to_pylist()


def test_every_layout_of_every_type(wharf):
    cases = [
        (pa.array([value, None, value], kind), [text, "", text]) for kind, value, text in VALUES
    ]
    tags = pa.array([0, 1, 0], pa.int8())
    branches = [pa.array([1, 2, None]), pa.array(["a", "b", "c"])]
    cases += [
        (pa.UnionArray.from_sparse(tags, branches), ["1", '"b"', ""]),
        (pa.UnionArray.from_dense(tags, pa.array([0, 2, 1], "i4"), branches), ["1", '"c"', "2"]),
        (pc.run_end_encode(pa.array(["x", "x", None])), ["x", "x", ""]),
        (pa.array([[1], None, []], pa.list_view(pa.int8())), ["[1]", "", "[]"]),
        (pa.array([7, None, 7]).dictionary_encode(), ["7", "", "7"]),
        (pa.array([(1, 2, -5)] * 3, pa.month_day_nano_interval()), ["P1M2DT-0.000000005S"] * 3),
    ]
    columns = {f"c{i}": pa.concat_arrays([array] * 40) for i, (array, _) in enumerate(cases)}
    read = texts_of(wharf, wharf.write("t.arrow", encode(columns)), "--memory", "1MiB")
    assert list(read.values()) == [texts * 40 for _, texts in cases]


def test_durations_of_different_units_agree(wharf):
    for unit in ("s", "ms"):
        wharf.write(f"lake/{unit}.arrow", encode({"v": pa.array([5], pa.duration(unit))}))
    assert texts_of(wharf, "lake") == {"v": ["0.005", "5.000"]}


def test_a_value_outside_its_type_costs_its_row(wharf):
    text = pa.array([b"a", b"\xff", b"c", b"d"]).view(pa.string())
    days = pa.array([0, 0, 3_000_000, 0], pa.date32())
    union = pa.UnionArray.from_sparse(pa.array([0] * 4, pa.int8()), [days])
    wharf.write("t.arrow", encode({"text": text, "union": union}))
    rejects = rejects_of(wharf.export("t.arrow", "out.csv", "--on-invalid", "drop"))
    assert [(reject["line"], reject["column"]) for reject in rejects] == [(2, "text"), (3, "union")]


def test_a_stream_must_end_at_its_mark(wharf):
    whole = encode({"v": [1]}, pa.ipc.new_stream)
    assert texts_of(wharf, wharf.write("t.arrows", whole)) == {"v": ["1"]}
    for content, cause in [(whole[:-8], "end mark"), (whole * 2, "more after")]:
        assert cause in wharf.fail(wharf.write("t.arrows", content), "t.csv")["reason"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_damage(wharf, layout):
    assert_damage_is_reported(wharf, "t.arrow", encode(TABLE.slice(0, 30), layout))


def test_arrows_is_the_stream_layout(wharf):
    wharf.export(wharf.write("t.csv", "id\n1\n"), "t.arrows", "--verify")
    assert pa.ipc.open_stream(wharf.folder / "t.arrows").read_all().to_pylist() == [{"id": 1}]
    for _ in range(2):
        wharf.export("t.arrows", "out/", "--to-format", "arrows")
    assert wharf.export("out/", "back.csv")["rows"]["written"] == 2
