"""Writes small files of one format into a folder, for a fuzzer to start from."""

import os
import subprocess
import sys
from pathlib import Path

ORDERS = Path(__file__).parent.parent / "examples" / "orders.csv"
NESTED = (
    '{"id":1,"at":"2025-03-01T10:00:00Z","tags":["a","\\u00e9"],"box":{"w":1.5,"in":[{"k":"x"}]}}\n'
    '{"id":70000000000000000001,"tags":[],"box":null,"ok":true}\n'
)
WRITTEN_HERE = {
    "xml": '<?xml version="1.0"?><r xmlns:a="u"><i id="1"><a:t>x</a:t><t>2</t><t><![CDATA[3]]></t>'
    "<b><w>1.5</w></b></i><i>&amp;text</i></r>",
    "kv": 'id=1 note="a \\"b\\"" at=2025-03-01\nid=2 flag ok=true\n',
    "csv": 'Title\n\nid;total;day\r\n1;"1.234,5";31/12/2024\r\n'
    '2;"a ""b""\nc";Sep 16, 2010 2:56 PM\r\n',
}
#: What stands for "any" format.
WRAPPED = ("csv.gz", "jsonl.zst", "csv.bz2", "csv.zip")


def main(name: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if name in WRITTEN_HERE:
        (folder / "typed").write_text(WRITTEN_HERE[name])
    if name in ("xml", "kv"):
        return
    for extension in WRAPPED if name == "any" else (name,):
        # The checksum of a compressed block would stop most changes to it.
        options = ["--compression", "none"] if name in ("avro", "orc") else []
        for stem, rows in (("flat", ORDERS.read_text()), ("nested", NESTED)):
            target = folder / f"{stem}.{extension}"
            command = [os.environ["WHARF"], "export", "-", str(target), "--mode", "overwrite"]
            escape = ["--to-escape", "\\"] if name == "hive" else []
            subprocess.run([*command, *options, *escape], input=rows.encode(), check=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
