"""NumPy's files, against the same numbers in the study's text."""

import gzip
import io
import json

import numpy as np
import pytest

from support import call, run, write

COUNTS = np.array([[1, 2, 3], [4, 0, 1], [2, 2, 7]])
STUDY = {"runs": 16, "steps": 30, "kernel": {"type": "gaussian"}, "learner": {"lambda": 0.1, "theta": 0.75}}


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


def described(folder, keys):
    study = write(folder, {"chain": {"type": "matrix", "normalize": True, **keys}})
    return json.loads(call("chain", study, "--format", "json").stdout)


@pytest.mark.parametrize("content", [
    *(saved(COUNTS.astype(kind)) for kind in "<f8 >f8 <f4 <f2 i1 >i2 <i4 <i8 u1 >u8".split()),
    saved(np.asfortranarray(COUNTS)), saved(COUNTS, (2, 0)), saved(COUNTS, (3, 0)), gzip.compress(saved(COUNTS))],
    ids=range(14))
def test_every_layout_gives_the_same_chain(tmp_path, content):
    (tmp_path / "P.npy").write_bytes(content)
    found, expected = described(tmp_path, {"file": "P.npy"}), described(tmp_path, {"matrix": COUNTS})
    assert (found["stationary"], found["d"]) == (expected["stationary"], expected["d"])


def test_data_and_stacks_of_matrices(tmp_path):
    x, y = np.array([[0, -1], [1, 2], [-3, 1]]), np.array([0.1, -0.2, 0.3])
    A = np.asfortranarray(np.eye(2) + np.arange(12).reshape(3, 2, 2) / 20)
    for name, array in {"P": COUNTS, "x": x.astype("i1"), "y": y, "A": A}.items():
        np.save(tmp_path / name, array)
    chain = {"type": "matrix", "normalize": True, "file": "P.npy"}
    quadratic = {"runs": 16, "steps": 30, "learner": {"step": 0.1}, "chain": chain}
    for by_file, by_text in (
            ({**STUDY, "chain": chain, "data": {"x": "x.npy", "y": {"file": "y.npy"}}}, {"data": {"x": x, "y": y}}),
            ({**quadratic, "quadratic": {"A": "A.npy", "B": "x.npy"}}, {"quadratic": {"A": A, "B": x}})):
        assert run(tmp_path, by_file).equals(run(tmp_path, {**by_file, **by_text}))


@pytest.mark.parametrize("content, cause", [
    (saved(COUNTS)[:-3], "cut short"), (saved(COUNTS)[:20], "cut short"), (saved(COUNTS * 1j), "complex"),
    (saved(COUNTS.astype(object)), "Python objects"), (saved(COUNTS.astype(str)), "text"), (saved(1.0), "no axis"),
    (saved(np.ones((2, 2, 2, 2))), "axes"), (saved(np.zeros(3, "f8,f8")), "records"), (saved(np.ones((0, 0))), "empty"),
    (saved(np.where(COUNTS == 7, np.nan, COUNTS)), "row 3")], ids=range(10))
def test_faults_are_named(tmp_path, content, cause):
    (tmp_path / "P.npy").write_bytes(content)
    study = write(tmp_path, {"chain": {"type": "matrix", "normalize": True, "file": "P.npy"}})
    assert cause in call("chain", study, status=2).stderr
