"""Files as people save them give the right chain, or a refusal that names the cause."""
import csv
import gzip
import json
import os
import pathlib
import subprocess

import pytest
from pytest import approx

REAL = pathlib.Path(__file__).resolve().parents[2].parent / "shared" / "data"
MATRIX = "from,dry,wet,snow\ndry,0.5,0.25,0.25\nwet,0.125,0.5,0.375\nsnow,0.1,0.2,0.7\n"
EDGES = "source,target,weight\nann,bob,1.5\nbob,cy,2\ncy,ann,0.5\ncy,dee,1\n"
SERIES = "day,rain\n1,dry\n2,wet\n3,wet\n4,dry\n5,dry\n6,dry\n"
DATA = "name,x,y\nwet,1.5,-2.25\ndry,0.25,4\nsnow,3,0.125\n"
STUDY = """runs: 10
steps: 200
chain:
  type: matrix
  file: matrix.csv
data: {file: data.csv, x: x, y: y, state: name}
kernel: {type: gaussian}
learner: {lambda: 0.1, theta: 0.75}
"""
POINTS = {(0, 0.25, 4), (1, 1.5, -2.25), (2, 3, 0.125)}
MARKET = "%%MatrixMarket matrix "


def run(*arguments):
    return subprocess.run([os.environ["MIXBOUND"], *map(str, arguments)], capture_output=True, text=True, timeout=60)


def output(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def refused(result, *causes):
    assert result.returncode == 2, result.stdout + result.stderr
    for cause in causes:
        assert cause in result.stderr


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def sets(section, keys):
    return [word for key, value in keys.items() for word in ("--set", f"{section}.{key}={value}")]


def explain(path, **keys):
    return run("chain", path, "--format", "json", *sets("chain", keys))


def read(folder, content, **keys):
    return explain(write(folder / "in.txt", content), **keys)


def chain(folder, content, **keys):
    return json.loads(output(read(folder, content, **keys)))


def law(found):
    return dict(zip(found["labels"], found["stationary"]))


def study(folder, text=STUDY, data=DATA):
    write(folder / "matrix.csv", MATRIX)
    write(folder / "data.csv", data)
    return write(folder / "study.yaml", text)


def inline(folder, section):
    text = f"runs: 10\nsteps: 10\nchain: {section}\ndata: {{y: x}}\nkernel: {{type: gaussian}}\n"
    return write(folder / "study.yaml", text + "learner: {lambda: 0.1, theta: 0.75}\n")


def points(path, *more):
    rows = csv.DictReader(output(run("trace", path, "--run", 0, *more)).splitlines())
    return {(int(row["state"]), float(row["x1"]), float(row["y"])) for row in rows}


def each_line(text, change):
    return "".join(change(line) + "\n" for line in text.splitlines())


ENCODINGS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last line end": lambda text: text.rstrip(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip in two members": lambda text: gzip.compress(text[:9].encode()) + gzip.compress(text[9:].encode()),
    "gzipped utf-16": lambda text: gzip.compress(text.encode("utf-16")),
    "latin-1": lambda text: ("# m\u00e9t\u00e9o\n" + text).encode("latin-1"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
}
FORMS = {
    **ENCODINGS,
    "tabs": lambda text: text.replace(",", "\t"),
    "blanks": lambda text: text.replace(",", "  "),
    "pipes": lambda text: text.replace(",", "|"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "separator hint": lambda text: "sep=;\n" + text.replace(",", ";"),
    "quoted": lambda text: each_line(text, lambda line: '"' + line.replace(",", '","') + '"'),
    "padded": lambda text: text.replace(",", " , "),
    "title": lambda text: "Weather report\n\n" + text,
    "empty margins": lambda text: each_line(text, lambda line: f",{line},"),
    "capital header": lambda text: text[:text.index(",")].upper() + text[text.index(","):],
    "fenced": lambda text: f"```csv\n{text}```\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_resaved_tables(tmp_path, form):
    save = FORMS[form]
    assert law(chain(tmp_path, save(MATRIX))) == approx({"dry": 12 / 67, "wet": 20 / 67, "snow": 35 / 67})
    assert law(chain(tmp_path, save(EDGES))) == approx({"ann": 0.2, "bob": 0.35, "cy": 0.35, "dee": 0.1})
    assert law(chain(tmp_path, save(SERIES), column="rain")) == approx({"dry": 0.6, "wet": 0.4})
    assert points(study(tmp_path, data=save(DATA))) == POINTS


@pytest.mark.parametrize("form", ENCODINGS)
def test_resaved_study_and_market(tmp_path, form):
    assert points(study(tmp_path, ENCODINGS[form](STUDY))) == POINTS
    if form != "latin-1":  # the banner must come first
        text = MARKET + "coordinate pattern symmetric\n% note\n3 3 3\n1 1\n2 1\n3 2\n"
        found = chain(tmp_path, ENCODINGS[form](text))
        assert (found["stationary"], found["t_mix"]) == (approx([0.4, 0.4, 0.2]), 5)


@pytest.mark.parametrize("text", [
    "# a b\n9.0e-01 1.0e-01\n3.0e-01 7.0e-01\n",
    "   9.0000000e-01   1.0000000e-01\n   3.0000000e-01   7.0000000e-01\n",
    ",0,1\n0,0.9,0.1\n1,0.3,0.7\n",
    "0,1\n0.9,0.1\n0.3,0.7\n",
    '"V1" "V2"\n"1" 0.9 0.1\n"2" 0.3 0.7\n',
    '"","V1","V2"\n"1",0.9,0.1\n"2",0.3,0.7\n',
    '"","X2","X1"\n"1",0.1,0.9\n"2",0.7,0.3\n',
    '"b" "a"\n"a" 0.1 0.9\n"b" 0.7 0.3\n',
    ",2,1\n1,0.1,0.9\n2,0.7,0.3\n",
    ",1.5,0.5\n0.5,0.1,0.9\n1.5,0.7,0.3\n",
    "90%;10%\n30%;70%\n",
    "9/10,1/10\n3/10,7/10\n",
    "0.9000004,0.1\n0.3,0.7\n",
    MARKET + "array real general\n2 2\n0.9\n0.3\n0.1\n0.7\n",
    MARKET + "array integer symmetric\n2 2\n5\n1\n1\n",
    MARKET + "coordinate real general\n2 2 4\n1 1 .9\n1 2 .1\n2 1 .3\n2 2 .7\n",
])
def test_matrices_as_programs_write_them(tmp_path, text):
    assert chain(tmp_path, text)["stationary"] == approx([0.75, 0.25], abs=1e-6)


@pytest.mark.parametrize("text, degrees", [
    ("# Nodes: 4\n# FromNodeId\tToNodeId\n0\t5\n5\t9\n9\t0\n9\t11\n", [2, 2, 3, 1]),
    ("a b\nb a\nb c\nc b\n", [1, 2, 1]),
    ("v,w\n1,2\n2,3\n3,1\n3,4\n", [2, 2, 3, 1]),
    ('"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n"3" "c" "a"\n"4" "c" "d"\n', [2, 2, 3, 1]),
    (",source,target,weight\n0,a,b,2\n1,b,c,1\n2,c,a,1\n", [3, 3, 2]),
    ("source,target,weight\n1,2,2\n2,3,1\n3,1,1\n", [3, 3, 2]),
    ("a b {}\nb c {}\nc a {}\n", [2, 2, 2]),
    ("a b {'weight': 2}\nb c {}\nc a {'weight': np.float64(1.0)}\n", [3, 3, 2]),
    ("a b {'weight': 2, 'k': 'r'}\nb c {'k': 'r', 'weight': 1}\nc a {'k': 'r', 'n': 5}\n", [3, 3, 2]),
    ("a,b,{'weight': 2}\nb,c,{'weight': 1}\nc,a,{'weight': 1}\n", [3, 3, 2]),
    ("source,target\nZo\u00eb,al\nal,bo\nbo,Zoe\u0308\n", [2, 2, 2]),
])
def test_edge_lists(tmp_path, text, degrees):
    assert chain(tmp_path, text)["stationary"] == approx([degree / sum(degrees) for degree in degrees])


@pytest.mark.parametrize("text, keys, causes", [
    (".33,.33,.33\n.2,.5,.3\n.1,.1,.8\n", {}, ["in.txt:1:", "0.99", "normalize"]),
    (".9,.5\n.1,.5\n", {}, ["by: column"]),
    (MARKET + "array real general\n2 2\n.9\n.1\n.5\n.5\n", {}, ["by: column"]),
    ("1,0,0\n.25,.5,.25\n0,0,1\n", {}, ["2 closed classes", "{0}", "{2}"]),
    ("a\nb\na\nb\nc\n", {}, ["'c' is never left"]),
    ("a b a b c\n", {}, ["'c' is never left"]),
    ("NaN,.5,.5\n.1,.2,.7\n.3,.3,.4\n", {}, ["in.txt:1:", "column 1", "NaN"]),
    (MATRIX.replace("0.375", "NA"), {}, ["in.txt:3:", "column 4", "missing"]),
    (".9,.1,0\n.2,.8\n0,.5,.5\n", {}, ["in.txt:2:", "2 cells"]),
    (",a,b\na,9,1\nb,3,7\nTotal,12,8\n", {"normalize": "true"}, ["in.txt:4:", "totals"]),
    (",a,b,All\na,9,1,10\nb,3,7,10\nAll,12,8,20\n", {"normalize": "true"}, ["totals"]),
    (",a,c\na,.9,.1\nb,.3,.7\n", {}, ["'c' has no row"]),
    ("[[0.9 0.1]\n [0.3 0.7]]\n", {}, ["brackets"]),
    ("[0.9 0.1; 0.3 0.7]\n", {}, ["brackets"]),
    (EDGES + "ann,bob,1.5\n", {}, ["in.txt:6:", "chain.repeated"]),
    (EDGES + "Ann,dee,1\n", {}, ["chain.match_case"]),
    (EDGES.replace("\n", "\n,,kg\n", 1), {}, ["in.txt:2:", "missing"]),
    ("source,weight\na,1\nb,1\na,2\n", {}, ["both nodes and weights"]),
    ("0,1,1\n0,0,1\n1,0,0\n", {"directed": "true"}, ["chain.format"]),
    ("t,state\n1,0\n2,1\n3,1\n4,0\n5,1\n", {}, ["chain.column"]),
    (MARKET + "coordinate real general\n2 2 4\n1 1 1\n", {}, ["promises 4"]),
    (MARKET + "coordinate complex general\n1 1 1\n1 1 1 0\n", {}, ["complex"]),
    (MARKET + "coordinate pattern symmetric\n1000000000 1000000000 1\n1 1\n", {}, ["limit of 134217728 states"]),
    ("PK\x03\x04", {}, ["spreadsheet"]),
    ("", {}, ["no rows"]),
])
def test_refusals_name_the_cause(tmp_path, text, keys, causes):
    refused(read(tmp_path, text, **keys), *causes)


def test_rounded_rows_and_columns(tmp_path):
    found = chain(tmp_path, ".33,.33,.33\n.2,.5,.3\n.1,.1,.8\n", normalize="true")
    assert (found["stationary"], found["t_mix"]) == (approx([0.1603053, 0.2290076, 0.6106870], abs=1e-7), 2)
    found = chain(tmp_path, ".9,.5\n.1,.5\n", by="column")
    assert (found["stationary"], found["t_mix"]) == (approx([5 / 6, 1 / 6]), 2)


def test_transient_states(tmp_path):
    assert chain(tmp_path, ".5,.25,.25\n0,.9,.1\n0,.3,.7\n")["stationary"] == approx([0, 0.75, 0.25])


def test_periodic(tmp_path):
    found = chain(tmp_path, "a b\nb c\n")
    assert (found["period"], found["stationary"], found["t_mix"]) == (2, approx([0.25, 0.5, 0.25]), None)
    assert "lazy" in output(run("chain", tmp_path / "in.txt"))
    assert "not applicable" in output(run("check", inline(tmp_path, "{type: graph, file: in.txt}")))
    found = chain(tmp_path, "a b\nb c\n", lazy=0.5)
    assert (found["d"][0], found["t_mix"]) == (approx(0.25, abs=1e-15), 1)


def test_nearly_reducible(tmp_path):
    found = chain(tmp_path, "0.9999999999999,1e-13\n3e-13,0.9999999999997\n")
    assert found["stationary"] == approx([0.75, 0.25], abs=1e-12)
    assert found["t_mix"] == approx(2.7465e12, rel=2e-5)


@pytest.mark.parametrize("section, t_mix", [
    *[(f"{{type: two_state, flip: {flip}}}", t) for flip, t in [(0.25, 1), (0.1, 4), (0.01, 35), (1e-4, 3466)]],
    *[(f"{{type: cycle, states: {n}, lazy: 0.5}}", t) for n, t in [(8, 6), (16, 25), (32, 98), (64, 389)]],
])
def test_closed_forms(tmp_path, section, t_mix):
    assert json.loads(output(explain(inline(tmp_path, section))))["t_mix"] == t_mix


def test_yaml_numbers(tmp_path):
    def attempt(old, new):
        return run("check", study(tmp_path, STUDY.replace(old, new)))

    def samples(seed):
        return output(run("trace", study(tmp_path, f"{STUDY}seed: {seed}\n"), "--run", 0))

    assert "lambda=0.001," in output(attempt("lambda: 0.1", "lambda: 1e-3"))
    assert " 1000000 runs" in output(attempt("runs: 10", "runs: 1e6")).replace(",", "")
    assert " 1000 runs" in output(attempt("runs: 10", "runs: 1_000")).replace(",", "")
    assert samples("010") == samples("10") != samples("8")
    refused(attempt("runs: 10", "runs: 2.5"), "study.yaml:1:", "runs")
    refused(attempt("{lambda: 0.1, theta: 0.75}", "\n  lambda: 0,1\n  theta: 0.75"), "lambda", "0,1")
    refused(attempt("lambda: 0.1", "lambda: 0,1"), "study.yaml:8:")
    path = inline(tmp_path, "{type: matrix, matrix: [[.9, .1], [.3, .7]], labels: [no, on]}")
    assert json.loads(output(explain(path)))["labels"] == ["no", "on"]


@pytest.mark.parametrize("text, cause", [
    (STUDY + "runs: 5\n", "repeated"),
    (STUDY.replace("  type", "\ttype"), "tab"),
    (STUDY.replace("runs: ", "runs:\u00a0"), "no-break space"),
    (STUDY + "title: " + "[" * 100 + "]" * 100 + "\n", "limit of 32 levels"),
])
def test_faulty_studies(tmp_path, text, cause):
    refused(run("check", study(tmp_path, text)), cause)


def test_data_rows_are_matched_by_label(tmp_path):
    assert points(study(tmp_path, data="Y,Name,X\n0.125,snow,3\n4,dry,0.25\n-2.25,wet,1.5\n")) == POINTS
    refused(run("check", study(tmp_path, data=DATA.replace("snow", "snw"))), "data.csv:4:", "'snw'", "'snow'")
    refused(run("check", study(tmp_path, data=DATA.replace("snow,3,0.125\n", ""))), "snow")


@pytest.mark.parametrize("gap", ["", "NA", "NaN", "inf", "#DIV/0!"])
def test_missing_values_are_dropped_only_on_request(tmp_path, gap):
    path = study(tmp_path, data=DATA + f"fog,{gap},1\n")
    refused(run("check", path), "data.csv:5:", "column 2", "data.missing")
    assert points(path, "--set", "data.missing=drop") == POINTS
    series = SERIES + f"7,{gap}\n8,wet\n"
    refused(read(tmp_path, series, column="rain"), "in.txt:8:", "chain.missing")
    found = chain(tmp_path, series, column="rain", missing="drop")  # no transition is counted across the gap
    assert law(found) == approx({"dry": 0.6, "wet": 0.4})


def test_too_many_states(tmp_path):
    refused(read(tmp_path, MARKET + "coordinate real general\n2000000000 2000000000 1\n1 1 1\n"), "134217728 states")
    refused(explain(inline(tmp_path, "{type: cycle, states: 1000000}")), "16384")


def real(name):
    if not (REAL / name).exists():
        pytest.skip(f"{REAL / name} is absent")
    return REAL / name


@pytest.mark.parametrize("name, keys, expected", [
    ("cd4_counts.csv", {"normalize": "true"}, {"stationary": [0.8343668, 0.0765921, 0.0890410], "t_mix": 3}),
    ("blanden_mobility.csv", {"normalize": "true"},
     {"stationary": [0.2500912, 0.2502463, 0.2526496, 0.2470129], "t_mix": 1}),
    ("alofi_rain.csv", {"column": "rain"},
     {"labels": ["0", "1-5", "6+"], "stationary": [0.5008871, 0.2693656, 0.2297473], "t_mix": 2}),
    ("karate.mtx", {}, {"t_mix": 10, "slem": 0.86772767}),
    ("karate.mtx", {"lazy": 0.5}, {"t_mix": 21}),
    ("karate.mtx", {"walk": "metropolis"}, {"t_mix": 35}),
    ("jagmesh7.mtx", {}, {"t_mix": 1729, "slem": 0.99941755}),
])
def test_real_files(name, keys, expected):
    found = json.loads(output(explain(real(name), **keys)))
    for key, value in expected.items():
        assert found[key] == approx(value, abs=1e-7)


def test_real_rounded_rows_are_refused():
    refused(explain(real("blanden_mobility.csv")), "normalize")
