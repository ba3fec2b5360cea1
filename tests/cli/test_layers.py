"""Calls between the files of a folder go one way, as the symbols of their object files show."""

import graphlib
import re
import subprocess
from pathlib import Path

import pytest

from support import MIXBOUND, ROOT

OBJECTS = Path(MIXBOUND).parent / "CMakeFiles"


def symbols(source, selection):
    """The external symbols that a source file defines or needs; none if this build leaves the file out."""
    found = set()
    for path in OBJECTS.glob(f"mixbound_*.dir/{source.relative_to(ROOT)}.o"):
        listing = subprocess.check_output(["nm", "--extern-only", selection, path], text=True)
        found |= set(re.findall(r"\w+$", listing, re.M))
    return found


def circle_among(needs, defines):
    """Files of which each uses the one before, ending where they began; or None."""
    uses = {file: {other for other in defines if needs[file] & defines[other]} for file in needs}
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def test_a_circle_is_found():
    defines = {"a.c": {"a"}, "b.c": {"b"}, "c.c": {"c"}}
    assert circle_among({"a.c": {"b"}, "b.c": {"c"}, "c.c": set()}, defines) is None
    assert set(circle_among({"a.c": {"b"}, "b.c": {"c"}, "c.c": {"a"}}, defines)) == set(defines)


@pytest.mark.thorough
@pytest.mark.parametrize("folder", sorted(folder.name for folder in (ROOT / "src").iterdir()))
def test_no_files_call_each_other_in_a_circle(folder):
    sources = {str(source.relative_to(ROOT)): source for source in (ROOT / "src" / folder).rglob("*.c")}
    defines = {name: symbols(source, "--defined-only") for name, source in sources.items()}
    needs = {name: symbols(source, "--undefined-only") for name, source in sources.items()}
    assert any(defines.values()), f"the object files are not in {OBJECTS}"
    assert circle_among(needs, defines) is None
