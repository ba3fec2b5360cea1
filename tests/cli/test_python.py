"""The Python package, against the program on the same inputs as files."""

import io
import json
import os
import signal
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import nbclient
import nbformat
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import xarray
from scipy import sparse

import large_chains as chains
from support import DATA, PYTHON_PACKAGE, REFUTED, ROOT, TWO_STATES, call, records, run, write

import mixbound

matplotlib.use("agg")
SMALL = {**TWO_STATES, "runs": 100, "steps": 100}
LONG = {**TWO_STATES, "runs": 1e8, "exact": False}
LEARNER = {"runs": 32, "steps": 60, "exact": False, "learner": {"lambda": 0.1, "theta": 0.75}}
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(PYTHON_PACKAGE)}


def assert_same(found, expected):
    assert set(found.variables) == set(expected.variables)
    for name in expected.variables:
        assert found[name].dtype == expected[name].dtype, name
        assert found[name].variable.equals(expected[name].variable), name
        assert found[name].attrs.keys() == expected[name].attrs.keys()


def stochastic(n):
    return chains.walk_on(chains.directed(n)).toarray()


def test_a_dataset_has_every_variable_of_the_programs_file(tmp_path):
    study = {**SMALL, "title": "π 😀", "keep_runs": True, "tails": {"size": 64, "populations": 8},
             "sweep": {"learner.theta": [0.6, 1], "data.noise.type": ["sign", "uniform"]}}
    path = tmp_path / "study.yaml"
    path.write_text(json.dumps(study, ensure_ascii=False))
    expected = run(tmp_path, path, "--set", "seed=2")
    found = mixbound.run(study, set={"seed": 2}, threads=1)
    assert_same(found, expected)
    assert (found.title, found.seed, found.confidence) == ("π 😀", "2", 0.999)
    assert_same(mixbound.run(path, output=tmp_path / "own.h5", set={"seed": 2}), expected)
    assert_same(xarray.load_dataset(tmp_path / "own.h5"), expected)
    assert_same(mixbound.open(tmp_path / "out.h5"), expected)


@pytest.mark.parametrize("path", sorted((ROOT / "tests/fixtures").glob("*.h5")), ids=lambda path: path.name)
def test_released_files_open(path):
    assert mixbound.summary(mixbound.open(path)) == call("summary", path).stdout


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, np.ndarray.tolist, sparse.csr_matrix, sparse.csc_array,
                                  sparse.lil_matrix, pd.DataFrame, xarray.DataArray, np.asmatrix, np.longdouble,
                                  lambda P: P.astype(">f8")])
@pytest.mark.parametrize("key", ["matrix", "file"])
def test_a_matrix_in_any_form_gives_the_same_bits(tmp_path, form, key):
    P, x = stochastic(40), np.random.default_rng(1).normal(size=(40, 30))
    study = {**LEARNER, "kernel": {"type": "linear"}, "data": {"x": x, "y": x[:, 0] ** 2}}
    expected = run(tmp_path, {**study, "chain": {"type": "matrix", "matrix": P}})
    assert_same(mixbound.run({**study, "chain": {"type": "matrix", key: form(P)}}), expected)


def test_large_arrays_make_no_detour_through_text():
    P = stochastic(40)
    results = mixbound.run({**LEARNER, "chain": {"type": "matrix", "matrix": P}, "data": {"y": "x"},
                            "kernel": {"type": "precomputed", "matrix": np.eye(40)}})
    assert len(results.study) < 1500 and "chain.matrix" in results.study


def test_frames_are_matched_by_their_labels(tmp_path):
    names, P = ["c", "a", "b"], stochastic(3)
    x, y = np.array([0.0, 1, 3]), np.array([1.0, -1, 2])
    study = {**LEARNER, "kernel": {"type": "gaussian"}}
    expected = run(tmp_path, {**study, "chain": {"type": "matrix", "matrix": P}, "data": {"x": x, "y": y}})
    chain = {"type": "matrix", "matrix": pd.DataFrame(P, names, names)[["a", "b", "c"]]}
    table = pd.DataFrame({"x": x, "y": y}, pd.Index(names, name="who")).iloc[[2, 0, 1]]
    for data in ({"x": table.x, "y": table.y.sort_index()}, {"file": table, "state": "who", "x": "x", "y": "y"}):
        assert_same(mixbound.run({**study, "chain": chain, "data": data}), expected)
    with pytest.raises(mixbound.InputError, match="another order"):
        mixbound.run({**study, "chain": chain, "data": {"file": table, "x": "x", "y": "y"}})


def test_graphs_and_edge_lists_give_the_files_bits(tmp_path):
    flags = {"runs": 32, "steps": 50, "exact": False}
    expected = run(tmp_path, DATA / "karate.yaml", *(f"--set={key}={json.dumps(flags[key])}" for key in flags))
    edges, members = (pd.read_csv(DATA / f"karate_{name}.csv") for name in ("edges", "members"))
    graph = nx.from_pandas_edgelist(edges, *edges.columns[:2], True if edges.shape[1] > 2 else None)
    for given in (edges, graph, edges.to_numpy()):
        found = mixbound.run(DATA / "karate.yaml", set={**flags, "chain.file": given, "data.file": members[::-1]})
        assert_same(found, expected)


def test_a_graphs_direction_weights_and_loops():
    graph = nx.MultiDiGraph([(2, 0, {"w": 2}), (0, 1, {"w": 1}), (1, 2, {"w": 1}), (1, 0, {"w": 3}), (1, 0, {"w": 1}),
                             (2, 2, {"w": 5})])
    for given in (graph, nx.DiGraph(graph), nx.Graph(graph)):
        for weight, keys in (("w", {"weight": "w"}), (None, {})):
            weights = nx.to_numpy_array(given, sorted(given), weight=weight)
            expected = mixbound.chain(weights / weights.sum(1, keepdims=True))
            found = mixbound.chain(given, **keys)
            assert found["stationary"] == pytest.approx(expected["stationary"]) and found["t_mix"] == expected["t_mix"]
    with pytest.raises(mixbound.InputError, match="lacks the attribute 'cost'"):
        mixbound.chain(graph, weight="cost")
    assert mixbound.chain(nx.karate_club_graph(), weight="none")["stationary"][0] == pytest.approx(16 / 156)
    with pytest.raises(mixbound.InputError, match="beside the graph"):
        mixbound.chain({"type": "graph", "file": graph, "weight": "w"}, weight="cost")


def test_the_name_of_the_weights_holds_for_every_graph_of_a_study(tmp_path):
    """A walk that flips with chance p has d(k) = (1 - 2 p)^k / 2."""
    graph = nx.Graph([(0, 0, {"cap": 99, "w": 9}), (0, 1, {"cap": 1, "w": 1}), (1, 1, {"cap": 99, "w": 9})])
    study = {**LEARNER, "kernel": {"type": "gaussian"}, "data": {"y": [1, -1]},
             "chain": {"type": "graph", "file": graph, "weight": "cap"}}
    edges = tmp_path / "edges.csv"
    edges.write_text("a,b,w,cap\n0,0,9,99\n0,1,1,1\n1,1,9,99\n")
    variants = [{"name": "a", "chain.file": graph.copy()}, {"name": "b", "chain.file": graph, "chain.weight": "w"}]
    for changes, expected in (({}, [35]), ({"chain.file": graph.copy()}, [35]), ({"chain.file": edges}, [35]),
                              ({"chain.weight": "none"}, [1]), ({"chain": {"type": "graph", "file": graph}}, [1]),
                              ({"sweep": {"chain.file": [graph, graph.copy()]}}, [35, 35]),
                              ({"sweep": {"variant": variants}}, [35, 4])):
        assert mixbound.run(study, set=changes).t_mix.values.tolist() == expected
    unsaid = {**study, "chain": {"type": "graph", "file": graph}, "sweep": {"chain.weight": ["cap", "none"]}}
    assert mixbound.run(unsaid).t_mix.values.tolist() == [35, 1]
    assert mixbound.run(study, set={"sweep": {"variant": [{"name": "a", "chain.file": graph, "chain.weight": None}]}}
                        ).t_mix.item() == 1
    with pytest.raises(mixbound.InputError, match="handed over with 'cap'"):
        mixbound.run(study, set={"chain.weight": None})


@pytest.mark.parametrize("first", [0, 1])
def test_frames_that_number_the_states_are_matched_in_any_order(tmp_path, first):
    states, order = range(first, first + 3), [2, 0, 1]
    K, y = pd.DataFrame(np.diag([1, 4, 9.0]), states, states), pd.Series([1, 5, -2], states)

    def run_with(matrix, labels):
        return mixbound.run({**LEARNER, "chain": {"type": "matrix", "matrix": stochastic(3)}, "data": {"y": labels},
                             "kernel": {"type": "precomputed", "matrix": matrix}})

    assert_same(run_with(K.iloc[order, order], y.iloc[order]), run_with(K.values, y.values))
    assert_same(run_with(K, y.set_axis(y.index.astype(float)).iloc[order]), run_with(K, y))
    K.iloc[order, order].to_csv(tmp_path / "K.csv")
    with pytest.warns(UserWarning, match="numbered out of order"):
        assert_same(run_with({"file": tmp_path / "K.csv"}, y), run_with(K.iloc[order, order].values, y))


def test_a_shuffled_a_brings_a_warning():
    study = {"runs": 1, "steps": 2, "learner": {"step": 0.01},
             "chain": {"type": "matrix", "matrix": stochastic(3), "labels": list("abc")},
             "quadratic": {"A": pd.Series([7, 1, 2], list("cab")), "B": pd.Series([1, 5, -2], list("abc"))}}
    with pytest.warns(UserWarning, match="rows of A are labelled in another order"):
        mixbound.run(study)


def test_labels_that_swap_a_matrixs_own_names_bring_a_warning():
    frame = pd.DataFrame([[0.98, 0.02], [0.5, 0.5]], ["wet", "dry"], ["wet", "dry"])
    with pytest.warns(UserWarning, match="the row 'wet' becomes the state 'dry'"):
        mixbound.chain({"type": "matrix", "matrix": frame, "labels": ["dry", "wet"]})
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        for labels in (["wet", "dry"], ["rain", "wet"]):
            assert mixbound.chain({"type": "matrix", "matrix": frame, "labels": labels})["labels"] == labels


@pytest.mark.parametrize("nodes", [["1.5", "1.25", "2"], ["-1", "-2", "-3"], [(0, 0), (0, -1), (1, 0)],
                                   ["n2", "n10", "n11"], ["n10", "n2", "n3"], [-3, -2, 0.5], ["a", 1, 2]])
def test_the_warning_about_order_comes_exactly_when_the_states_are_reordered(nodes):
    graph = nx.cycle_graph(nodes)
    reordered = mixbound.chain(graph)["labels"] != list(map(str, nodes))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        mixbound.check({**LEARNER, "kernel": {"type": "gaussian"}, "chain": {"type": "graph", "file": graph},
                        "data": {"y": [1, 2, 3]}})
    assert any("sorted order" in str(each.message) for each in caught) == reordered


def test_a_dictionary_of_keys_is_a_sparse_matrix():
    P = stochastic(3)
    assert mixbound.chain(sparse.dok_matrix(P)) == mixbound.chain(P)
    assert mixbound.chain({"type": "matrix", "matrix": sparse.dok_matrix(P)}) == mixbound.chain(P)


@pytest.mark.parametrize("matrix, data, words", [
    (stochastic(3), {"file": pd.DataFrame({"y": [3, 1, 2]}).sort_values("y"), "y": "y"}, "data.state"),
    (stochastic(3), {"y": pd.Series([1, 2, 3], [30, 10, 20])}, "same labels"),
    (pd.DataFrame(stochastic(3), [1, 2, 3], [1, 2, 3]), {"y": pd.Series([1, 2, 3], [2, 0, 1])}, "none as the state"),
    (stochastic(3), {"file": pd.DataFrame({"id": [3, 1, 2], "y": [0, 5, 7]}), "y": "y"}, "column 1 numbers the rows"),
    (pd.DataFrame(stochastic(3)).iloc[[2, 0, 1]], {"y": pd.Series([1, 2, 3], [1, 2, 3])}, "sort its index"),
    (pd.DataFrame(stochastic(3)).iloc[[2, 0, 1]], {"y": pd.Series([1, 2, 3])}, "sort its index")])
def test_an_index_that_is_not_used_brings_a_warning(matrix, data, words):
    with pytest.warns(UserWarning, match=words):
        mixbound.run({**SMALL, "chain": {"type": "matrix", "matrix": matrix}, "data": data})


def test_rows_by_position_on_an_unsorted_graph_bring_a_warning():
    study = {**LEARNER, "kernel": {"type": "linear"}, "chain": {"type": "graph", "file": nx.cycle_graph([2, 0, 1])}}
    with pytest.warns(UserWarning, match="sorted"):
        by_position = mixbound.run({**study, "data": {"x": np.array([1, 2, 3]), "y": "x^2"}})
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        assert_same(mixbound.run({**study, "data": {"x": pd.Series({2: 3, 0: 1, 1: 2}), "y": "x^2"}}), by_position)


def test_td_quadratic_sweeps_and_series(tmp_path):
    generator = np.random.default_rng(2)
    P, features = stochastic(40), generator.normal(size=(40, 30))
    common = {"runs": 16, "steps": 30, "exact": False, "learner": {"step": 0.01},
              "chain": {"type": "matrix", "matrix": P}}
    for part in ({"td": {"features": features, "reward": generator.normal(size=(40, 40)), "discount": 0.5}},
                 {"quadratic": {"A": np.eye(30) + features[:, :, None] * features[:, None] / 30, "B": features},
                  "sweep": {"chain.matrix": [P, P @ P], "learner.step": np.array([0.01, 0.02])}}):
        found, expected = mixbound.run({**common, **part}), run(tmp_path, {**common, **part})
        assert_same(*(each.drop_vars("chain.matrix", errors="ignore") for each in (found, expected)))
    days = list("abacabbca")
    (tmp_path / "days.txt").write_text("\n".join(days))
    expected = json.loads(call("chain", tmp_path / "days.txt", "--format", "json").stdout)
    for given in (days, np.array(days), pd.Series(days), pd.Series(days, dtype="category"), tmp_path / "days.txt"):
        assert mixbound.chain(given) == expected


@pytest.mark.parametrize("change, words", [
    ({"chain.matrix": np.array([[0.5, 0.6], [0.5, 0.5]])}, "sum"), ({"chain.matrix": np.eye(2) * 1j}, "complex"),
    ({"chain.matrix": np.full((40, 40), np.nan)}, "chain.matrix"),
    ({"data.y": np.ma.array([1, 2], mask=[0, 1])}, "data.y"),
    ({"data.y": pd.Series([1, None])}, "data.y"), ({"data.x": pd.DataFrame({"a": ["u", "v"]})}, "only numbers"),
    ({"chain.matrix": sparse.csr_matrix((2, 3))}, "chain.matrix"), ({"data.y": {1, 2}}, "cannot be a set"),
    ({"data.y": np.array([1, 2], "M8[ns]")}, "dates"), ({"learner.start": pd.Series([1, 0], ["b", "a"])}, "index"),
    ({"chain": nx.cycle_graph(3)}, "file"), ({"kernel.lenght": 1}, "length"),
    ({"chain.matrix": np.zeros((0, 0))}, "matrix")])
def test_bad_input_names_its_cause(change, words):
    with pytest.raises(ValueError, match=words) as caught:
        mixbound.run(SMALL, set=change)
    assert caught.type is mixbound.InputError


def test_verdicts_are_the_records_and_views_refuse_a_part(tmp_path):
    claims = [{"name": "=1+1", "error": "total", "bound": "1e-9"}, {"name": "NA", "error": "total", "bound": "1/0"}]
    results = mixbound.run({**SMALL, "claims": claims, "sweep": {"learner.theta": [0.6, 1]}}, tmp_path / "out.h5")
    table, rows = mixbound.verdicts(results), records(call("summary", tmp_path / "out.h5", "--format", "csv").stdout)
    assert list(table.columns) == list(rows[0]) and list(table.verdict) == [row["verdict"] for row in rows]
    np.testing.assert_array_equal(table.slack, results.slack.values.ravel())
    assert {"=1+1", "NA"} <= set(table.claim) and np.isinf(table.slack).any() and table.provisional.dtype == bool
    assert mixbound.verdicts(xarray.load_dataset(tmp_path / "out.h5")).equals(table)
    assert set(mixbound.verdicts(results, claim="total <= 1e-9").verdict) == {"refuted"}
    for part in (results.isel(case=1), results.isel(case=[1, 0]), xarray.Dataset(), 3):
        with pytest.raises(mixbound.InputError):
            mixbound.verdicts(part)
    mixbound.report(results, tmp_path / "page.html")
    assert "Conclusion" in (tmp_path / "page.html").read_text() and "t_mix" in mixbound.check(SMALL)


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    path = tmp_path_factory.mktemp("swept") / "out.h5"
    claims = [{"name": r"_$\bad{$", "error": "sampling", "bound": "1 / sqrt(t)"}]
    mixbound.run({**SMALL, "claims": claims, "sweep": {"chain.lazy": [0.1, 0.5, 0.9]}}, path)
    return path


@pytest.mark.parametrize("name", "errors ladder exceedance tail mixing functions sweep slack t_mix t_mix_slack "
                                 "compare".split())
def test_figures_have_the_reports_numbers_and_a_legend_that_stands_clear(swept, name):
    figure = mixbound.plot(mixbound.open(swept), name, case=1)
    rows = records(call("plot", swept, "--figure", name, "--case", 1, "--format", "csv").stdout)
    axes, = figure.axes
    drawn = {tuple(point) for line in axes.lines for point in line.get_xydata()}
    assert drawn == {(float(row["x"]), float(row["y"])) for row in rows if row["y"]}
    figure.savefig(io.BytesIO())
    if axes.get_legend():
        box = axes.get_legend().get_window_extent()
        assert 0 <= box.y0 and box.y1 < axes.xaxis.label.get_window_extent().y0
        assert name != "errors" or r"_\$\bad{\$" in [text.get_text() for text in axes.get_legend().get_texts()]
    matplotlib.pyplot.close(figure)


def test_a_hunt_returns_a_study_that_refutes(tmp_path):
    hunt = {"learner.lambda": [0.01, 10], "data.y": [-1, 1]}
    chain = {"type": "graph", "file": nx.complete_graph(["a", "b", "no"])}
    for study in ({**SMALL, "hunt": hunt}, {**SMALL, "hunt": hunt, "chain": chain, "data": {"y": np.ones(3)}}):
        worst = mixbound.hunt(study, claim="published.initial", tries=60, progress=False)
        assert 0.01 <= worst["learner"]["lambda"] <= 10 and "hunt" not in worst
        assert (mixbound.run(worst).verdict.sel(claim="published.initial") == REFUTED).all()
    (tmp_path / "P.csv").write_text("0.5,0.5\n0.1,0.9\n")
    path = write(tmp_path, {**SMALL, "hunt": hunt, "chain": {"type": "matrix", "file": "P.csv"}})
    assert mixbound.run(mixbound.hunt(path, "published.initial", tries=20, progress=False)).states == 2


def test_ctrl_c_stops_with_the_work_saved_and_a_bar_was_shown(tmp_path):
    program = ("import mixbound\n"
               "try:\n    mixbound.run('study.yaml', 'out.h5')\n"
               "except KeyboardInterrupt as stop:\n    print(stop.results.runs.item())")
    write(tmp_path, LONG)
    with subprocess.Popen([sys.executable, "-B", "-c", program], cwd=tmp_path, env=ENVIRONMENT, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as child:
        shown = b""
        while shown.count(b"running") < 3 and child.poll() is None:
            shown += child.stderr.read1()
        child.send_signal(signal.SIGINT)
        done = int(child.communicate(timeout=120)[0])
    assert b"%|" in shown and 0 < done < 1e8 and xarray.load_dataset(tmp_path / "out.h5").runs == done


def test_a_time_limit_keeps_its_work_on_any_thread():
    with ThreadPoolExecutor() as pool, pytest.raises(mixbound.Stopped) as caught:
        pool.submit(mixbound.run, LONG, time_limit="1s", progress=False).result()
    assert caught.value.results.runs < 1e8 and "Provisional" in mixbound.summary(caught.value.results)


def test_the_notebook_reaches_a_verdict_a_figure_and_a_table(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(PYTHON_PACKAGE))
    notebook = nbformat.read(ROOT / "examples/first_verdict.ipynb", 4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=200)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    text = "".join(output.get("text", "") for output in outputs)
    assert "as claimed" in text.partition("refuted")[0] and "with t_mix holds" in text and r"\begin{tabular}" in text
    assert any("image/png" in output.get("data", {}) for output in outputs)
    (tmp_path / "again.yaml").write_text(mixbound.open(tmp_path / "three_states.h5").study)
    assert_same(mixbound.open(tmp_path / "three_states.h5"), run(tmp_path, tmp_path / "again.yaml"))
