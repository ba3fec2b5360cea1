"""What a command may replace, and where its output goes: links, pipes, descriptors and shared folders."""

import os
import shutil
import stat
import subprocess
import time
from pathlib import Path

import pytest

from support import MIXBOUND, TWO_STATES, call, root_variables, write

pytestmark = pytest.mark.thorough

STUDY = {**TWO_STATES, "runs": 32, "steps": 8, "hunt": {"learner.lambda": [0.1, 1]}}
PLOT = ["plot", "in.h5", "--figure", "mixing"]
WRITERS = {"h5": ["run", "study.yaml"], "merged.h5": ["merge", "in.h5"], "html": ["report", "in.h5"],
           "svg": PLOT, "png": PLOT, "pdf": PLOT, "csv": PLOT, "start.yaml": ["init"],
           "worst.yaml": ["hunt", "study.yaml", "--claim", "published.sampling", "--tries", 2]}
USERS = {"table": b"x,y\n1,2\n", "page": b"<!DOCTYPE html>\n<p>My notes</p>\n", "binary": b"\0\1\2"}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A folder with a file from each writer."""
    folder = tmp_path_factory.mktemp("made")
    call("run", write(folder, STUDY), "-o", folder / "in.h5")
    for ending, words in WRITERS.items():
        call(*words, "-o", f"made.{ending}", cwd=folder)
    return folder


@pytest.fixture(autouse=True)
def folder(made, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "copy"))


@pytest.mark.parametrize("ending", WRITERS)
def test_only_a_file_of_the_same_kind_is_replaced_without_force(ending):
    words, output = WRITERS[ending], Path(f"out.{ending}")
    others = {**USERS, **{other: Path(f"made.{other}").read_bytes() for other in WRITERS
                          if other != ending and not (other.endswith("h5") and ending.endswith("h5"))}}
    for name, content in others.items():
        output.write_bytes(content)
        assert output.name in call(*words, "-o", output, status=2).stderr, name
        assert output.read_bytes() == content, name
    call(*words, "-o", output, "--force")
    assert output.read_bytes()[:8] == Path(f"made.{ending}").read_bytes()[:8]
    call(*words, "-o", output, status=2 if words == ["init"] else 0)  # a starter study is there to be edited


def test_the_message_names_both_kinds_and_links_are_seen_through():
    os.symlink("made.h5", "soft")
    os.link("study.yaml", "hard")
    said = call("report", "in.h5", "-o", "soft", status=2).stderr
    assert "is a results file, not a report" in said and "--force" in said
    call(*PLOT, "--format", "csv", "-o", "hard", status=2)
    os.symlink("in.h5", "self")
    assert "also an input" in call("report", "in.h5", "-o", "self", "--force", status=2).stderr
    assert root_variables("soft") == root_variables("in.h5")


def test_an_empty_file_holds_nothing_to_lose():
    Path("empty").touch()
    call("report", "in.h5", "-o", "empty")
    assert Path("empty").read_text().startswith("<!DOCTYPE html>")


@pytest.mark.parametrize("ending", WRITERS)
def test_a_dangling_link_is_written_through(ending):
    os.makedirs("links/scratch")
    os.symlink("links/second", f"first.{ending}")
    os.symlink("scratch/real", "links/second")
    call(*WRITERS[ending], "-o", f"first.{ending}")
    assert os.readlink(f"first.{ending}") == "links/second" and os.readlink("links/second") == "scratch/real"
    assert os.listdir("links/scratch") == ["real"]
    assert Path("links/scratch/real").read_bytes()[:8] == Path(f"made.{ending}").read_bytes()[:8]


@pytest.mark.parametrize("target, words", [("link", "Too many levels"), ("absent/file", "No such file")])
def test_a_link_that_leads_nowhere_is_kept(target, words):
    os.symlink(target, "link")
    for command in (["init"], ["run", "study.yaml"]):
        assert words in call(*command, "-o", "link", status=1).stderr and os.readlink("link") == target


@pytest.mark.parametrize("words, ending", [(["init"], "start.yaml"), ([*PLOT, "--format", "csv"], "csv")])
def test_streams_are_written_to_and_never_read_or_replaced(words, ending):
    expected = Path(f"made.{ending}").read_text()
    assert call(*words, "-o", "/dev/stdout").stdout == expected
    call(*words, "-o", "/dev/null")
    script = '{ echo before; "$@" -o /dev/stdout; echo after; } >log'
    subprocess.run(["sh", "-ec", script, "sh", MIXBOUND, *words], check=True)
    assert Path("log").read_text() == f"before\n{expected}after\n"
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    call(*words, "-o", "pipe")
    assert os.read(reader, 1 << 16).decode() == expected and stat.S_ISFIFO(os.stat("pipe").st_mode)
    os.close(reader)
    assert "not an ordinary file" in call("run", "study.yaml", "-o", "pipe", "--force", status=2).stderr


# As on Lustre with localflock, each process gets its lock. One with HOLD set waits there with its temporary file
# written, and one with NODE set is on that host.
OTHER_NODE = r"""
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int flock(int file, int how) { return 0; }
int gethostname(char *name, size_t size) { return snprintf(name, size, "%s", getenv("NODE")) < 0; }
int fsync(int file) {
    while (getenv("HOLD") && access(getenv("HOLD"), F_OK) != 0) usleep(1000);
    return 0;
}
"""


@pytest.mark.parametrize("node", ["a", "b"])
def test_with_local_locks_each_writer_keeps_its_own_temporary_file(node):
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "node.so", "-xc", "-"], input=OTHER_NODE, text=True, check=True)
    on_a = {**os.environ, "LD_PRELOAD": os.path.abspath("node.so"), "NODE": "a"}
    run = ["run", "study.yaml", "-o", "out.h5", "--quiet"]

    def temporary_files():
        return list(Path().glob(".out.h5.partial-*"))

    def held_writer(until):
        writer = subprocess.Popen([MIXBOUND, *run], env={**on_a, "HOLD": until})
        while not temporary_files():
            assert writer.poll() is None
            time.sleep(0.002)
        return writer

    writer = held_writer("go")
    try:
        call(*run, env={**on_a, "NODE": node})
    finally:
        Path("go").touch()
    assert writer.wait(60) == 0 and root_variables("out.h5") == root_variables("in.h5")

    writer = held_writer("never")
    writer.kill()
    writer.wait()
    call(*run, env={**on_a, "NODE": node})
    assert len(temporary_files()) == (node == "b")  # only its own host can tell that the writer has ended
    for path in temporary_files():
        os.utime(path, (time.time() - 25 * 3600,) * 2)
    call(*run, env={**on_a, "NODE": node})
    assert not temporary_files()
