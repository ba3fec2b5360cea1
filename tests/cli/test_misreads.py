"""Files that invite a wrong reading. A bare file is read rightly or refused; a study keeps its defaults, and warns."""
import bz2
import gzip
import io
import json
import lzma
import tarfile
import unicodedata
import zipfile

import numpy as np
import pytest
import scipy.io
import yaml
from pytest import approx

from support import stationary
from test_readers import MARKET, chain, explain, inline, law, output, read, refused, run, write

ARCS = "1 2\n2 3\n3 1\n1 3\n"
DIRECTED, UNDIRECTED = [0.4, 0.2, 0.4], [1 / 3] * 3
PANEL = "id,state\n1,well\n1,ill\n1,dead\n1,dead\n2,well\n2,well\n2,dead\n"
STAMPED = "1 2 1082040961\n2 3 1182155839\n3 1 1282414391\n3 4 1382439619\n"
NO_BANNER = "4 4 4\n2 1 1\n3 1 2\n3 2 1\n4 3 1\n"


def lines(text):
    return text.replace(" / ", "\n") + "\n"


def warnings(result):
    assert result.returncode == 0, result.stderr
    return [line for line in result.stderr.splitlines() if line.startswith("warning: ")]


def in_study(folder, content, kind="graph", name="in.txt", **keys):
    """The chain that a study makes of the file, and its warnings."""
    write(folder / name, content)
    result = explain(inline(folder, f"{{type: {kind}, file: {name}}}"), **keys)
    return json.loads(output(result)), warnings(result)


def shares(weights):
    return approx(np.divide(weights, sum(weights)))


@pytest.mark.parametrize("text, keys, labels", [
    ('from,to / 1,2 / 2,999 / 999,"1,000" / "1,000","1,001" / "1,001",2', {}, ["1", "2", "999", "1,000", "1,001"]),
    ('from,to / 1,2 / 2,"1,000" / "1,000","2,000"', {}, ["1", "2", "1,000", "2,000"]),
    ("from;to / 1;2 / 2;999 / 999;1.000 / 1.000;1.001", {}, ["1", "2", "999", "1.000", "1.001"]),
    ("from;to / 1;2 / 2;1.000", {"decimal": "comma"}, ["1", "2", "1.000"]),
    (',1,"1,000" / 1,.9,.1 / "1,000",.3,.7', {}, ["1", "1,000"]),
    ("1.000 / 2.000 / 1.000 / 1.000", {}, ["1", "2"]),
    ("from,to / 1,01 / 01,1e3 / 1e3,1000", {}, ["01", "1", "1e3", "1000"]),
    ("from,to / 1,1.0 / 1.0,1.00", {"match_numbers": "false"}, ["1", "1.00", "1.0"]),
    ("source,target / Ann,Nan / Nan,Bo / Bo,Ann / Bo,Cy / Cy,Ann", {}, ["Ann", "Bo", "Cy", "Nan"]),
    ("source,target / NA,null / null,None / None,NA", {"missing": "keep"}, ["NA", "None", "null"]),
    ("EU / NA / NA / EU", {"missing": "keep"}, ["EU", "NA"]),
])
def test_distinct_labels_stay_apart(tmp_path, text, keys, labels):
    assert chain(tmp_path, lines(text), **keys)["labels"] == labels


def test_data_rows_find_labels_that_look_alike(tmp_path):
    write(tmp_path / "in.txt", 'from,to\n1,2\n2,"1,000"\n"1,000",1\n')
    write(tmp_path / "data.csv", 'node,y\n"1,000",30\n2.0,20\n1,10\n')
    path = inline(tmp_path, "{type: graph, file: in.txt}")
    rows = output(run("trace", path, "--run", 0, "--set", "data={file: data.csv, y: y, state: node}", "--set",
                      "steps=100")).splitlines()[1:]
    assert {(row.split(",")[1], row.split(",")[3]) for row in rows} == {("0", "10"), ("1", "20"), ("2", "30")}


def test_two_spellings_of_a_number_are_reported(tmp_path):
    result = read(tmp_path, lines("from,to / 1,2.0 / 2,3.0 / 3,1.0"), directed="false")
    assert json.loads(result.stdout)["labels"] == ["1", "2", "3"]
    assert ["chain.match_numbers" in warning for warning in warnings(result)] == [True]


@pytest.mark.parametrize("text, degrees", [
    ("% bip unweighted / 1 1 / 1 2 / 2 2 / 2 3 / 3 3", [2, 2, 1, 1, 2, 2]),
    ("% bip posweighted / % 3 2 2 / 1 1 2 900000001 / 1 2 3 900000002 / 2 2 4 900000003", [5, 4, 2, 7]),
    ("% bip positive / 1 1 / 1 1 / 2 1", [2, 1, 3]),
])
def test_konect_bipartite(tmp_path, text, degrees):
    for found in chain(tmp_path, lines(text)), in_study(tmp_path, lines(text))[0]:
        assert (found["stationary"], found["period"]) == (shares(degrees), 2)
        assert found["labels"][0] == "L1" and found["labels"][-1][0] == "R"
    assert chain(tmp_path, lines(text), bipartite="false")["labels"][:2] == ["1", "2"]


@pytest.mark.parametrize("text, degrees", [
    ("% sym unweighted / % 3 3 3 / 1 2 1 / 2 3 1 / 3 1 1", [2, 2, 2]),
    ("% sym positive / 1 2 1 900000001 / 2 1 1 900000002 / 1 2 1 900000003 / 2 3 2 900000004", [3, 5, 2]),
    ("# Undirected graph: g.txt / # Nodes: 3 Edges: 3 / 1 2 / 2 3 / 3 1", [2, 2, 2]),
    ("# Directed graph (each unordered pair of nodes is saved once) / 1 2 / 2 1 / 2 3 / 3 2", [1, 2, 1]),
    ("Source,Target,Type,Weight / a,b,Undirected,1 / b,c,Undirected,2", [1, 3, 2]),
    ("1 2 0.5 / 2 3 1 / 3 1 0.5 / 3 4 1", [1, 1.5, 2.5, 1]),
    ("\033[1;32m" + MARKET + "coordinate pattern symmetric\033[0m / 3 3 2 / 2 1 / \033[31m3\033[m 2", [1, 2, 1]),
])
def test_undirected_graphs_raise_no_warning(tmp_path, text, degrees):
    found, said = in_study(tmp_path, lines(text))
    assert (found["stationary"], said) == (shares(degrees), [])
    assert chain(tmp_path, lines(text))["stationary"] == shares(degrees)


def test_konect_cut_short(tmp_path):
    assert "promises 5 edges" in warnings(read(tmp_path, lines("% sym unweighted / % 5 4 4 / 1 2 / 2 3 / 3 1")))[0]


@pytest.mark.parametrize("text, keys", [
    ("% asym unweighted\n" + ARCS, {}),
    ("% asym unweighted\n% 4 3 3\n" + ARCS.replace("\n", "\t1\t1082040961\n").replace(" ", "\t"), {}),
    ("# Directed graph (each unordered pair of nodes is saved once): g.txt\n# FromNodeId\tToNodeId\n" + ARCS, {}),
    (MARKET + "coordinate pattern general\n3 3 4\n" + ARCS, {}),
    (MARKET + "array integer general\n3 3\n" + "\n".join("001100110") + "\n", {}),
    ("0 1 1\n0 0 1\n1 0 0\n", {"format": "matrix"}),
    (",a,b,c\na,0,1,1\nb,0,0,1\nc,1,0,0\n", {}),
    ("Source Target Type Weight\n" + ARCS.replace("\n", " Directed 1\n"), {}),
])
def test_directed_graphs(tmp_path, text, keys):
    found = chain(tmp_path, text)
    assert (found["stationary"], found["t_mix"]) == (approx(DIRECTED), 4)
    found, said = in_study(tmp_path, text, **keys)
    assert found["stationary"] == approx(UNDIRECTED) and len(said) == 1 and "chain.directed" in said[0]
    for directed, expected in ("true", DIRECTED), ("false", UNDIRECTED):
        found, said = in_study(tmp_path, text, directed=directed, **keys)
        assert (found["stationary"], said) == (approx(expected), [])


@pytest.mark.parametrize("header, scale", [("from,to,probability\n", 1), ("", 1), ("source,target,weight\n", 100)])
def test_transitions_in_a_list(tmp_path, header, scale):
    moves = [("a", "a", 0.5), ("a", "b", 0.5), ("b", "b", 0.2), ("b", "c", 0.8), ("c", "a", 1)]
    text = header + "".join(f"{a},{b},{p * scale}\n" for a, b, p in moves)
    assert chain(tmp_path, text)["stationary"] == approx(stationary([[0.5, 0.5, 0], [0, 0.2, 0.8], [1, 0, 0]]))
    found, said = in_study(tmp_path, text)
    assert found["stationary"] == shares([2, 1.5, 1.8]) and "chain.directed" in said[0]


@pytest.mark.parametrize("header", ["from,to,count", "From,To,weight", "from_id,to_id,w", "origin,destination,count",
                                    "node_from,node_to,count"])
def test_a_header_that_gives_edges_a_direction(tmp_path, header):
    text = lines(f"{header} / a,a,5 / a,b,5 / b,b,2 / b,c,8 / c,a,10")
    bare = read(tmp_path, text)
    for found, said in (json.loads(bare.stdout), warnings(bare)), in_study(tmp_path, text):
        assert found["stationary"] == shares([20, 15, 18]) and ["chain.directed" in line for line in said] == [True]
    for directed, weights in ("true", [8, 5, 4]), ("false", [20, 15, 18]):
        found, said = in_study(tmp_path, text, directed=directed)
        assert (found["stationary"], said) == (shares(weights), [])
    assert in_study(tmp_path, lines(f"{header} / a,b,1 / b,a,1 / b,c,2 / c,b,2"))[1] == []


@pytest.mark.parametrize("kind", ["graph", "sequence"])
@pytest.mark.parametrize("name, place", [
    ("n\u030ca", 1), ("\u0148a", 3), ("e\u0301", 3), ("e\u0304", 1), ("e\u0323\u0302", 1), ("e\u0302\u0301", 3),
    ("e\u0301" + "x" * 44, 3), ("e\u0301" + "x" * 45, 1), ("\u212a", 4), ("\u212b", 4), ("\u1109\u1165", 4)])
def test_accents_keep_the_order_of_the_first_release(tmp_path, kind, name, place):
    """The order decides which samples a seed gives. The places are those that commit 7901f2f gave."""
    names = ["a", "o", "z", "\u0416"]
    walk = [name, *names, name, "z"]
    edges = "source,target\n" + "".join(f"{a},{b}\n" for a, b in zip(walk, walk[1:]))
    found, _ = in_study(tmp_path, edges if kind == "graph" else "\n".join(walk), kind)
    assert found["labels"] == [*names[:place], unicodedata.normalize("NFC", name), *names[place:]]


@pytest.mark.parametrize("first, second", [("n\u030c", "\u0148"), ("\u0148", "n\u030c")])
def test_a_name_in_two_spellings_sorts_as_composed(tmp_path, first, second):
    assert chain(tmp_path, lines(f"source,target / {first},a / a,z / z,{second}"))["labels"] == ["a", "z", "\u0148"]


def test_edges_in_both_directions_and_in_one(tmp_path):
    result = read(tmp_path, ARCS)
    assert json.loads(result.stdout)["stationary"] == approx(UNDIRECTED) and "chain.directed" in warnings(result)[0]


@pytest.mark.parametrize("text, key, value, states, degrees", [
    (STAMPED, "weight", "none", 4, [2, 2, 3, 1]),
    (STAMPED.replace("\n", "000\n"), "weight", "none", 4, [2, 2, 3, 1]),
    (lines("1 2 20240105 / 2 3 20240211 / 3 1 20241231 / 3 4 20250101"), "weight", "none", 4, [2, 2, 3, 1]),
    (lines("1 2 1999 / 2 3 2004 / 3 1 2011 / 3 4 2020"), "weight", "none", 4, [2, 2, 3, 1]),
    (lines("4 4 / 1 2 / 2 3 / 3 1 / 3 4"), "header", "true", 4, [2, 2, 3, 1]),
    (lines("userId,movieId / 1,1 / 1,2 / 2,2"), "bipartite", "true", 2, [2, 1, 1, 2]),
    (lines("source,target / 250.0,250.00 / 250.00,7"), "match_numbers", "false", 2, [1, 2, 1]),
    (lines("state,next / a,b / b,c / c,a / c,d"), "directed", "false", 4, [2, 2, 3, 1]),
    (lines("0 1 1 0 / 0 0 1 0 / 0 0 0 1 / 0 0 0 0"), "directed", "false", 4, [2, 2, 3, 1]),
])
def test_doubtful_defaults(tmp_path, text, key, value, states, degrees):
    more = {"header": "true"} if text.startswith("state") else {}
    refused(read(tmp_path, text, **more), f"chain.{key}")
    found, said = in_study(tmp_path, text, **more)
    assert len(found["stationary"]) == states and len(said) == 1 and f"chain.{key}" in said[0]
    found, said = in_study(tmp_path, text, **{key: value}, **more)
    assert (found["stationary"], said) == (shares(degrees), [])


def test_matrix_market_with_no_banner(tmp_path):
    expected = approx([0.3, 0.2, 0.4, 0.1])
    assert json.loads(output(explain(write(tmp_path / "in.mtx", NO_BANNER))))["stationary"] == expected
    assert chain(tmp_path, NO_BANNER)["stationary"] == expected
    assert chain(tmp_path, lines("4 4 4 / 2 1 / 3 1 / 3 2 / 4 3"))["stationary"] == shares([2, 2, 3, 1])
    assert in_study(tmp_path, NO_BANNER, name="in.mtx")[0]["stationary"] == expected
    assert in_study(tmp_path, NO_BANNER, format="market")[0]["stationary"] == expected
    found, said = in_study(tmp_path, NO_BANNER)
    assert found["stationary"] == shares([3, 2, 4, 5]) and "chain.format" in said[0]
    assert in_study(tmp_path, NO_BANNER, name="in.mtx", format="edges") == (found, [])
    refused(explain(write(tmp_path / "in.mtx", NO_BANNER[:-6])), "promises 4")


def test_subjects(tmp_path):
    by_date = "day,id,state\n1,1,well\n1,2,well\n2,1,ill\n2,2,well\n3,1,dead\n3,2,dead\n4,1,dead\n"
    for text, keys in (PANEL, {"column": "state"}), (PANEL, {}), (by_date, {"column": "state"}):
        result = read(tmp_path, text, group="id", **keys)
        assert (law(json.loads(result.stdout))["dead"], warnings(result)) == (1, [])
    for text in PANEL, by_date, PANEL.replace("id", "mouse"):
        assert "chain.group" in warnings(read(tmp_path, text, column="state"))[0]
    result = read(tmp_path, PANEL, column="state", group="none")
    assert json.loads(result.stdout)["stationary"] == approx(stationary([[.5, 0, .5], [1, 0, 0], [1 / 3] * 3]))
    assert warnings(result) == []
    refused(read(tmp_path, PANEL), "chain.column", "chain.group")
    refused(read(tmp_path, PANEL, column="id", group="id"), "same column")


def test_many_interleaved_subjects_with_gaps(tmp_path):
    random = np.random.default_rng(1)
    counts, last, text = np.zeros((3, 3)), {}, "who,state\n"
    for who, state in zip(random.integers(20000, size=60000), random.choice(4, 60000, p=[0.5, 0.3, 0.1, 0.1])):
        text += f"{who},{'NA' if state == 3 else state}\n"
        if state != 3 and last.get(who, 3) != 3:
            counts[last[who], state] += 1
        last[who] = state
    found = chain(tmp_path, text, group="who", missing="drop")
    assert found["stationary"] == approx(stationary(counts / counts.sum(1, keepdims=True)), abs=1e-12)


@pytest.mark.parametrize("header, times", [
    ("when", ["2023-12-30", "2023-12-31", "2024-01-01", "2024-01-02"]),
    ("when", ["2024-01-01T08:00:00", "2024-01-01T09:00:00", "2024-01-01T09:00:30", "2024-01-01T13:00:00"]),
    ("when", ["30/01/2024", "31/01/2024", "01/02/2024", "02/02/2024"]),
    ("when", ["1/31/24 11:00 AM", "1/31/24 1:00 PM", "2/1/24 9:00 AM", "2/2/24 9:00 AM"]),
    ("when", ["30-Mar-2024", "31-Mar-2024", "01-Apr-2024", "02-Apr-2024"]),
    ("day", ["8", "9", "10", "11"]),
    ("year,month", ["2023,11", "2023,12", "2024,1", "2024,2"]),
])
def test_dates_that_fall(tmp_path, header, times):
    def said(order):
        text = f"{header},rain\n" + "".join(f"{time},{state}\n" for time, state in zip(order, "abba"))
        return warnings(read(tmp_path, text, column="rain"))

    assert said(times) == []
    assert ["falls" in warning for warning in said(times[::-1])] == [True]


def test_dates_fall_only_within_a_subject(tmp_path):
    text = lines("id,t,state / 1,1,a / 1,2,b / 2,1,b / 2,2,a")
    assert warnings(read(tmp_path, text, column="state", group="id")) == []
    assert "in.txt:6: " in warnings(read(tmp_path, text + "1,0,a\n", column="state", group="id"))[0]


def test_placeholders_in_a_series(tmp_path):
    assert "chain.missing" in warnings(read(tmp_path, lines("1 / 2 / -999 / 1")))[0]
    assert "chain.missing" in warnings(read(tmp_path, lines("Al / Nan / Al / Al"), missing="drop"))[0]


@pytest.mark.parametrize("slip", ["dry.", "\uff44\uff52\uff59"])
def test_labels_that_look_alike(tmp_path, slip):
    for text in f"dry / wet / {slip} / dry", f"source,target / dry,wet / wet,{slip}":
        assert f"'{slip}' and 'dry' look alike" in warnings(read(tmp_path, lines(text)))[0]
        assert warnings(read(tmp_path, lines(text), match_case="true")) == []


def test_each_command_warns_once(tmp_path):
    write(tmp_path / "in.txt", "% asym unweighted\n" + ARCS)
    path = inline(tmp_path, "{type: graph, file: in.txt}")
    swept = ["--set", "sweep={chain.lazy: [0, 0.5], learner.lambda: [0.1, 1]}"]
    for words in (["run", "-o", tmp_path / "out.h5", *swept], ["check", *swept], ["chain", *swept], ["lemmas", *swept],
                  ["trace", "--run", 0, *swept],
                  ["hunt", "--claim", "proved.sampling", "--tries", 8, "-o", tmp_path / "worst.yaml",
                   "--set", "hunt={learner.lambda: [0.1, 1]}"]):
        assert len(warnings(run(words[0], path, *words[1:]))) == 1, words
    assert warnings(run("run", path, "-o", tmp_path / "out.h5", *swept, "--set", "chain.directed=false")) == []


@pytest.mark.parametrize("text", [
    ".5,.5,0 / .3,-2.2e-16,.7 / 0,.4,.6",
    ".5,.5,-0.0 / .3,0,.7 / -1.1e-17,.4,.6",
    MARKET + "coordinate real general / 3 3 7 / 1 1 .5 / 1 2 .5 / 2 1 .3 / 2 2 -2e-16 / 2 3 .7 / 3 2 .4 / 3 3 .6",
    "from,to,p / a,a,.5 / a,b,.5 / a,c,-2e-16 / b,a,.3 / b,c,.7 / c,b,.4 / c,c,.6",
])
def test_rounding_errors_below_zero(tmp_path, text):
    assert chain(tmp_path, lines(text))["stationary"] == shares([12, 20, 35])


@pytest.mark.parametrize("header, between", [("state\n", "\n"), ("weather\n", "\n"), ("state\n", " "), ("state\n", ""),
                                             ("", "")])
def test_a_word_above_digits(tmp_path, header, between):
    digits = np.random.default_rng(2).integers(3, size=500)
    counts = np.zeros((3, 3))
    np.add.at(counts, (digits[:-1], digits[1:]), 1)
    found = chain(tmp_path, header + between.join(map(str, digits)) + "\n")
    assert found["labels"] == ["0", "1", "2"]
    assert found["stationary"] == approx(stationary(counts / counts.sum(1, keepdims=True)))


@pytest.mark.parametrize("delimiter", [" ", ","])
def test_savetxt_header(tmp_path, delimiter):
    def saved(header):
        file = io.StringIO()
        np.savetxt(file, [[0.9, 0.1], [0.3, 0.7]], delimiter=delimiter, header=header)
        return file.getvalue()

    text = saved(f"dry{delimiter}wet")
    assert law(chain(tmp_path, text)) == approx({"dry": 0.75, "wet": 0.25})
    assert in_study(tmp_path, text, "matrix", header="true")[0]["labels"] == ["dry", "wet"]
    found, said = in_study(tmp_path, text, "matrix")
    assert found["labels"] == ["0", "1"] and "chain.header" in said[0]
    assert in_study(tmp_path, saved("transition matrix"), "matrix") == (found, [])


@pytest.mark.parametrize("text, causes", [
    (",A,B,C / A,.9,.1, / B,.06,.8,.14 / C,,.5,.5", ["in.txt:2:", "row 'A' under 'C' is blank"]),
    (",A,B,C / A,9,1, / B,1,8, / C,,5,", ["in.txt:2:", "row 'A' under 'C' is blank"]),
    (".9,.1, / .5,.5, / ,,1", ["in.txt:1:", "column 3", "missing"]),
    ("From/To,A,B,D,NR / A,90,5,1,4 / B,6,80,8,6", ["'D', 'NR' have no rows"]),
    ("One-year rates (%) / From/To,A,B,D / A,90.5,5.5,4 / B,6,80,14", ["'D' has no row"]),
    ("from,1,2,3 / 1,90,5,5 / 2,6,80,14", ["'3' has no row"]),
    ("a,b,from / .9,.1,a / .3,.7,b", ["column 3 holds the labels"]),
    ("a,a,b,b / a,a,b,a / b,a,a,b", ["one series a row", "chain.group"]),
    ("a,a,b / a,b,a / b,a,a", ["one series a row"]),
    ("id,w1,w2,w3,w4 / 1,a,a,b,b / 2,a,a,b,a / 3,b,a,a,b", ["one series a row"]),
    ("a b a a b a / b b a / a a b b b", ["one series a row"]),
    ("1,1,2,2,1,1 / 1,1,2,1,2,2 / 2,1,1,2,1,1", ["one series a row"]),
    ("-.2,.2 / .5,-.5", ["rate matrix"]),
    ("-.2,.5 / .2,-.5", ["rate matrix"]),
    (",a,b,c / a,-3,2,1 / b,1,-1,0 / c,0,0,0", ["rate matrix"]),
    (MARKET + "array real general / 2 2 / -.2 / .5 / .2 / -.5", ["rate matrix"]),
    ("from,to,weight / a,a,-2 / a,b,2 / b,a,1 / b,b,-1", ["rate matrix"]),
    ("1,-1,0 / -1,2,-1 / 0,-1,1", ["Laplacian"]),
    (".5,.501,-.001 / .3,0,.7 / 0,.4,.6", ["-0.001", "cannot be negative"]),
    ("source,target / US,NA / NA,ZA", ["'NA'", "chain.missing: keep"]),
    ("1 2 2024-01-05 / 2 3 2024-01-06 / 3 1 2024-01-07 / 3 4 2024-01-08", ["chain.weight"]),
    ("1385982020 1 2 / 1385982020 2 3 / 1385982040 3 1 / 1385982040 3 4", ["column 1 looks like times"]),
    ("% asym unweighted / 1 2 / 2 1 / 2 3", ["'3'", "chain.directed: false"]),
    ("graph [ /   node [ /     id 0 /   ] / ]", ["GML", "edge list"]),
    ('Creator "igraph" / Version 1 / graph / [ / directed 0 / ]', ["GML"]),
    ("graph / [ / directed 0 / ]", ["GML"]),
    ('<?xml version="1.0"?> / <graphml xmlns="x"> / </graphml>', ["GraphML", "edge list"]),
    ('<?xml version="1.0"?> / <gexf version="1.2"> / </gexf>', ["GEXF"]),
    ('*Vertices 2 / 1 "a" / 2 "b" / *Edges / 1 2', ["Pajek", "edge list"]),
    ("digraph G { / a -> b; / }", ["DOT"]),
    ("graph G { / a -- b; / }", ["DOT"]),
    ("c a comment / p edge 3 2 / e 1 2 / e 2 3", ["DIMACS"]),
    ("DL N=3 / format=edgelist1 / data: / 1 2", ["UCINET"]),
    ("+1 1:0.5 3:1 / -1 2:0.25", ["LIBSVM", "CSV"]),
    ("1 " + " ".join(f"{i}:1" for i in range(1, 99)), ["LIBSVM"]),
    ("@RELATION iris / @ATTRIBUTE x REAL / @DATA / 1", ["ARFF"]),
    ('{"nodes": [{"id": 1}], "links": []}', ["JSON"]),
    ('<?xml version="1.0"?> / <table><row>1</row></table>', ["XML"]),
    ("<!DOCTYPE html> / <html><body>Not found</body></html>", ["web page"]),
])
def test_refusals_name_the_kind_of_file(tmp_path, text, causes):
    refused(read(tmp_path, lines(text)), *causes)


def zip_archive(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("edges.txt", ARCS)


def tar_archive(file):
    with tarfile.open(fileobj=file, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("edges.txt"))


@pytest.mark.parametrize("save, causes", [
    (lambda file: file.write(bz2.compress(ARCS.encode())), ["bzip2", "unpack"]),
    (lambda file: file.write(gzip.compress(lzma.compress(ARCS.encode()))), ["XZ", "unpack"]),
    (lambda file: file.write(lzma.compress(ARCS.encode())), ["XZ", "unpack"]),
    (zip_archive, ["Zip", "unpack"]),
    (tar_archive, ["tar", "unpack"]),
    (lambda file: np.savez(file, np.eye(9)), ["Zip", "unpack"]),
    (lambda file: scipy.io.savemat(file, {"P": np.eye(9)}), ["MAT-file", "writematrix"]),
    (lambda file: file.write(ARCS.encode("utf-32-le")), ["binary", "UTF-8"]),
])
def test_binary_files_are_named(tmp_path, save, causes):
    file = io.BytesIO()
    save(file)
    refused(read(tmp_path, file.getvalue()), *causes)


def test_merge_key(tmp_path):
    text = """runs: 10
steps: 10
chain: {flip: 0.25, <<: [{type: two_state, flip: 0.4, lazy: 0.5}, {lazy: 0.1, thin: 2}]}
data: {y: x}
kernel: {type: gaussian}
learner: {lambda: 0.1, theta: 0.75}
claims:
  - &first {name: a, error: sampling, bound: 1 / t}
  - &second {<<: *first, name: b, error: total}
  - {<<: *second, name: c}
"""
    expanded = write(tmp_path / "expanded.yaml", json.dumps(yaml.safe_load(text)))
    assert output(run("check", write(tmp_path / "study.yaml", text))) == output(run("check", expanded))
    refused(run("check", write(tmp_path / "study.yaml", text + "<<: 3\n")), "study.yaml:11:", "needs a map")
    refused(run("check", write(tmp_path / "study.yaml", text + "'<<': {seed: 2}\n")), "unknown key '<<'")
