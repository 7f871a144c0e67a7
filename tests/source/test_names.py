"""The linker takes two types of one name for the same, and says nothing of it."""

import re
from collections import defaultdict
from pathlib import Path

SOURCES = Path(__file__).parents[2] / "src"
DEFINITION = re.compile(
    r"(?:struct|class|union|enum(?: class)?) (\w+)(?: final)?(?: :.*| \{.*|)$"
    r"|inline constexpr [^=(]*?(\w+) ="
)


def defined_names(text):
    """Those that other files can see, each with its namespace."""
    namespaces = []
    for line in text.splitlines():
        if opened := re.fullmatch(r"namespace ([\w:]*) ?\{", line):
            namespaces.append(opened[1])
        elif line.startswith("}  // namespace"):
            namespaces.pop()
        elif (found := DEFINITION.match(line)) and all(namespaces):
            yield "::".join([*namespaces, found[1] or found[2]])


def test_no_two_files_define_one_name():
    places = defaultdict(set)
    for path in [*SOURCES.rglob("*.h"), *SOURCES.rglob("*.cc")]:
        for name in defined_names(path.read_text()):
            places[name].add(str(path.relative_to(SOURCES)))
    assert places["wharf::ExportRequest"] == {"engine/request.h"}
    assert {name: files for name, files in places.items() if len(files) > 1} == {}
