"""What holds for every export that meets a full disk."""

import json
import random
import shutil
import tempfile
from pathlib import Path

KIB = 1024
MIB = 1024 * KIB


def noise(count, width=32, first=0):
    """Rows of an id and a text that does not compress, and the same as CSV."""
    chance = random.Random(first)
    rows = [(n, "v" + chance.randbytes(width // 2).hex()) for n in range(first, first + count)]
    return rows, "id,v\n" + "".join(f"{number},{text}\n" for number, text in rows)


def check_names_disk(error, disk):
    assert error["code"] == "io", error
    assert str(disk.path) in error["message"], error
    assert "No space left on device" in error["message"], error


def squeeze(wharf, disk, *arguments, rooms=(0, 16 * KIB), is_untouched=lambda: True, **options):
    """With each of `rooms` left the export fails clearly and leaves nothing, and then it works."""
    before = disk.contents()
    for room in rooms:
        disk.fill(room)
        result = wharf.run("export", *arguments, "--json", **options)
        assert result.returncode == 1, (room, result.stdout[:500], result.stderr)
        # The report is on standard error if the rows go to standard output.
        report = result.stdout or result.stderr.splitlines()[0]
        check_names_disk(json.loads(report)["error"], disk)
        assert disk.contents().keys() == before.keys()
        assert disk.contents() == before
        assert is_untouched()
    disk.make_room()
    result = wharf.run("export", *arguments, **options)
    assert result.returncode == 0, result.stderr
    return result


def copy_out(disk, path):
    """For clients that resolve links, and so cannot reach the disk."""
    copy = Path(tempfile.mkdtemp(dir=disk.path.parent), path.name)
    (shutil.copytree if disk.reach(path).is_dir() else shutil.copy)(disk.reach(path), copy)
    return copy
