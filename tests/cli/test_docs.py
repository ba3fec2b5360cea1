"""Runs what the manual shows. Blocks marked `sh`, `python` and `yaml` run, page by page; `text` blocks do not."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import DATA, MIXBOUND, PYTHON_PACKAGE, ROOT, call

pytestmark = pytest.mark.thorough

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MAN = (ROOT / "docs" / "mixbound.1").read_text().replace("\\-", "-")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_page_runs(tmp_path, page):
    from test_batches import MPI
    shutil.copytree(DATA, tmp_path / "data")
    environment = {**MPI, "PATH": f"{Path(MIXBOUND).parent}:{os.environ['PATH']}",
                   "OMPI_MCA_rmaps_base_oversubscribe": "1", "PYTHONPATH": str(PYTHON_PACKAGE), "MPLBACKEND": "agg"}
    text = page.read_text()
    for language, block in re.findall(r"^```(sh|python|yaml)\n(.*?)^```", text, re.M | re.S):
        if language == "yaml":
            (tmp_path / "study.yaml").write_text(block)
            call("check", tmp_path / "study.yaml")
        else:
            subprocess.run(["bash", "-ec", block] if language == "sh" else [sys.executable, "-c", block], check=True,
                           cwd=tmp_path, env=environment, stdout=subprocess.DEVNULL)
    for target in re.findall(r"\]\(([^)#:]+)[)#]", text):
        assert (page.parent / target).exists(), target


def test_the_help_runs_and_the_man_page_has_every_flag(tmp_path):
    shutil.copy(DATA / "sunspots.csv", tmp_path)
    examples = re.findall(r"^  (mixbound (\w+) .*)", call("--help").stdout, re.M)
    assert len(examples) == 13
    for example, name in examples:
        text = call(name, "--help").stdout
        assert example in text and all(flag in MAN for flag in re.findall(r"^  (--[a-z-]+)", text, re.M))
        subprocess.run(example.replace("mixbound", MIXBOUND, 1), shell=True, check=True, cwd=tmp_path,
                       stdout=subprocess.DEVNULL)
    script = f'. "{ROOT}/cmake/completion.bash"; COMP_WORDS=(x run --ti); COMP_CWORD=2; _mixbound "$0"; echo $COMPREPLY'
    assert subprocess.check_output(["bash", "-c", script, MIXBOUND], text=True) == "--time-limit\n"
