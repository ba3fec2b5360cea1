"""report, plot and summary, as a user runs them. MIXBOUND is the program's path."""
import csv
import html.parser
import io
import json
import os
import subprocess
import urllib.parse
import xml.etree.ElementTree as ET

import h5py
import numpy as np
import pytest

STUDY = {
    "title": "Two states", "runs": 256, "steps": 200, "delta": [0.1, 0.05],
    "chain": {"type": "matrix", "matrix": [[0.9, 0.1], [0.3, 0.7]]},
    "data": {"x": [0, 1], "y": [0.5, -0.5], "noise": {"type": "sign", "size": 0.5}},
    "kernel": {"type": "gaussian", "length": 1},
    "learner": {"lambda": 0.1, "theta": 0.75},
}
FIGURES = ["errors", "ladder", "exceedance", "tail", "mixing", "functions", "sweep", "slack", "t_mix", "t_mix_slack"]
AWKWARD = ['a"b\'c', "`touch made`", "a\nb", "<script>x()</script>", "=1+1", "a\\n_b^{c}@d&e%s", "a\x1b[2Jb"]


def mixbound(folder, *arguments, status=0, **environment):
    done = subprocess.run([os.path.abspath(os.environ["MIXBOUND"]), *map(str, arguments)], cwd=folder, timeout=120,
                          capture_output=True, encoding="utf-8", env={**os.environ, **environment})
    assert (done.returncode != 0 if status is None else done.returncode == status), done.stderr
    return done


def run(folder, *flags, **changes):
    (folder / "study.yaml").write_text(json.dumps({**STUDY, **changes}))
    mixbound(folder, "run", "study.yaml", "-o", "study.h5", *flags)
    return folder / "study.h5"


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def numbers(results, figure, *flags):
    """A figure's CSV, as {series: {column: array}}."""
    table = rows(mixbound(results.parent, "plot", results, "--figure", figure, "--format", "csv", *flags).stdout)
    return {name: {column: np.array([float(row[column] or "nan") for row in table if row["series"] == name])
                   for column in ("x", "y", "low", "high")} for name in {row["series"] for row in table}}


def texts(svg):
    return ["".join(node.itertext()).strip() for node in ET.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def drawn(results, figure, *flags):
    mixbound(results.parent, "plot", results, "--figure", figure, "-o", "figure.svg", *flags)
    return texts((results.parent / "figure.svg").read_bytes())


class Page(html.parser.HTMLParser):
    def __init__(self, results, **environment):
        super().__init__()
        self.tags, self.text = [], ""
        self.notes = mixbound(results.parent, "report", results, "-o", "page.html", **environment).stderr
        self.source = (results.parent / "page.html").read_text(encoding="utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def all(self, wanted):
        return [attributes for tag, attributes in self.tags if tag == wanted]

    def pictures(self):
        return [urllib.parse.unquote(image["src"].split(",", 1)[1]) for image in self.all("img")]


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    return run(tmp_path_factory.mktemp("swept"), chain={"type": "two_state", "flip": 0.2},
               sweep={"chain.flip": [0.02, 0.1, 0.5]})


@pytest.fixture(scope="module")
def stored(swept):
    with h5py.File(swept) as file:
        yield file


def names(stored, dimension):
    return list(stored[dimension].asstr())


@pytest.mark.parametrize("figure", FIGURES)
def test_every_figure_in_every_format(swept, tmp_path, figure):
    for ending, start in {"svg": b"<?xml", "png": b"\x89PNG", "pdf": b"%PDF", "csv": b"series,x,y,low,high\n"}.items():
        mixbound(tmp_path, "plot", swept, "--figure", figure, "-o", f"figure.{ending}")
        assert (tmp_path / f"figure.{ending}").read_bytes().startswith(start)
    assert len(texts((tmp_path / "figure.svg").read_bytes())) >= 5
    assert len(rows((tmp_path / "figure.csv").read_text())) >= 3


def test_the_numbers_of_a_case_are_the_files(swept, stored):
    same = np.testing.assert_array_equal
    error, claim = names(stored, "error").index("sampling"), names(stored, "claim").index("published.sampling")
    quantile = dict(zip(stored["p"], stored["quantiles"][1, error]))
    bound, shown = stored["bound"][1, claim, 1], quantile[0.5] > 0

    errors = numbers(swept, "errors", "--case", 1)
    same(errors["median"]["x"], stored["t"][:][shown])
    same(errors["median"]["y"], quantile[0.5][shown])
    same(errors["5% to 95% of runs"]["low"], quantile[0.05][shown])
    same(errors["5% to 95% of runs"]["high"], quantile[0.95][shown])
    same(errors["exact root mean square"]["y"][-5:], np.sqrt(stored["exact_mean_square"][1, error, -5:]))
    same(errors["published.sampling"]["y"], bound)

    ladder = {name.split(" (")[0]: rung["x"][0] for name, rung in numbers(swept, "ladder", "--case", 1).items()}
    assert (ladder["measured quantile"], ladder["published.sampling"]) == (quantile[0.95][-1], bound[-1])

    shares = numbers(swept, "exceedance", "--case", 1, "--claim", "moment.sampling")["moment.sampling"]
    same(shares["y"], stored["exceedances"][1, names(stored, "claim").index("moment.sampling"), 1] / STUDY["runs"])
    assert all(shares["low"] <= shares["y"]) and all(shares["y"] < shares["high"])

    for figure, series, values in [("tail", "measured", stored["figures/tail_quantiles"][1, error]),
                                   ("mixing", "d(k)", stored["figures/curve_d"][1]),
                                   ("functions", "f_lambda", stored["figures/sketch_target"][1])]:
        same(numbers(swept, figure, "--case", 1)[series]["y"], values[np.isfinite(values)])


def test_the_numbers_of_a_sweep_are_the_files(swept, stored):
    same = np.testing.assert_array_equal
    squares = stored["mean_square"][:, names(stored, "error").index("sampling"), -1]
    slack = stored["slack_last"][:, names(stored, "claim").index("proved.sampling"), 1]
    same(numbers(swept, "sweep")["measured"]["y"], squares)
    same(numbers(swept, "slack")["proved.sampling"]["y"], slack)
    same(numbers(swept, "t_mix_slack")["proved.sampling"]["y"], slack[::-1])
    by_t_mix = numbers(swept, "t_mix")
    same(by_t_mix.pop("measured")["x"], stored["t_mix"][:][::-1])
    (fit,) = by_t_mix.values()
    slope = np.polyfit(np.log(stored["t_mix"]), np.log(squares), 1)[0]
    assert np.diff(np.log(fit["y"])) / np.diff(np.log(fit["x"])) == pytest.approx(slope)


def test_summary_as_csv_and_json(swept, stored):
    table = rows(mixbound(swept.parent, "summary", swept, "--format", "csv").stdout)
    records = json.loads(mixbound(swept.parent, "summary", swept, "--format", "json").stdout)
    assert len(table) == len(records) == stored["slack"].size
    for row, record, at in zip(table, records, np.ndindex(stored["slack"].shape)):
        assert list(row) == list(record)
        assert (record["case"], record["claim"]) == (at[0], names(stored, "claim")[at[1]])
        assert (row["verdict"], record["provisional"]) == (record["verdict"], False)
        slack = stored["slack"][at]
        assert record["slack"] == (slack if np.isfinite(slack) else None)
        np.testing.assert_equal(float(row["slack"] or "nan"), slack)


def test_a_partial_file_says_so(swept, tmp_path):
    results = run(tmp_path, "--shard", "0/2", runs=4096)
    assert "This file is partial" in Page(results).text
    assert "This file is partial" in mixbound(tmp_path, "summary", results).stdout
    assert {row["provisional"] for row in rows(mixbound(tmp_path, "summary", results, "--format", "csv").stdout)} == {
        "true"}
    assert "partial results" in drawn(results, "errors")
    assert "partial results" not in drawn(swept, "errors")
    assert "This file is partial" not in Page(swept).text


def test_without_gnuplot_the_tables_stay(swept, tmp_path):
    whole, bare = Page(swept), Page(swept, PATH=str(tmp_path))
    assert whole.all("img") and not bare.all("img")
    assert len(bare.all("td")) == len(whole.all("td")) > 0
    assert "install gnuplot" in bare.text and "install gnuplot" in bare.notes
    plot = ["plot", swept, "--figure", "errors", "-o"]
    assert "install gnuplot" in mixbound(tmp_path, *plot, "a.svg", status=None, PATH=str(tmp_path)).stderr
    assert not (tmp_path / "a.svg").exists()
    mixbound(tmp_path, *plot, "a.csv", PATH=str(tmp_path))


@pytest.mark.thorough
def test_200_cases_are_folded_and_linked(tmp_path):
    sweep = {"learner.lambda": [k / 20 for k in range(1, 21)], "learner.theta": [k / 100 for k in range(55, 95, 4)]}
    page = Page(run(tmp_path, runs=16, steps=20, sweep=sweep))
    anchors = {"#" + attributes["id"] for _, attributes in page.tags if "id" in attributes}
    links = {link["href"] for link in page.all("a")}
    assert {f"#case-{c}" for c in range(200)} <= links <= anchors
    assert not any("open" in fold for fold in page.all("details"))
    assert len(page.all("img")) > 200 and all(image["loading"] == "lazy" for image in page.all("img"))
    assert len(page.source) < 15e6  # small enough to mail
    assert sum("src" in image for image in page.all("img")) < 100  # a browser parses each of these at once


def test_a_vast_bound_is_named_and_leaves_the_axis_alone(tmp_path):
    labels = drawn(run(tmp_path, claims=[{"name": "vast", "error": "sampling", "bound": "3e40"}]), "errors")
    assert "vast > 1e40" in labels
    assert max(float(label) for label in labels if label.replace("e", "").isdigit()) < 1e12


def test_a_claim_that_does_not_apply_is_not_drawn(swept):
    labels = drawn(swept, "errors", "--claim", "sketched.sampling")
    assert "The sampling error; the claim does not apply" in labels and "sketched.sampling" not in labels


def test_a_slope_that_misses_the_points_says_so(tmp_path):
    labels = drawn(run(tmp_path, sweep={"learner.lambda": [1e-4, 1e-2, 1, 1e3]}), "sweep")
    assert any(label.endswith("a poor fit") for label in labels)


@pytest.mark.parametrize("text", AWKWARD)
def test_awkward_text_stays_text(tmp_path, text):
    label = text.replace("/", "") + ".csv"  # a swept file name labels its case
    for name in (label, "plain.csv"):
        (tmp_path / name).write_text("0.9,0.1\n0.3,0.7\n")
    results = run(tmp_path, title=text, chain={"type": "matrix", "file": "plain.csv"},
                  sweep={"chain.file": [label, "plain.csv"]},
                  claims=[{"name": text, "error": "sampling", "bound": "1e-3"}])
    results = results.rename(tmp_path / (label + ".h5"))
    visible = text.replace("\n", "\\n").replace("\x1b", "\\x1b")

    page = Page(results)
    assert not page.all("script") and "<script" not in page.source and "\x1b" not in page.source
    assert visible in page.text
    assert any(visible in texts(picture) for picture in page.pictures())

    output = "|" + label + ".svg"
    said = mixbound(tmp_path, "plot", results, "--figure", "errors", "-o", output).stderr
    assert visible in texts((tmp_path / output).read_bytes())
    assert not list(tmp_path.glob("made*"))

    summary = mixbound(tmp_path, "summary", results).stdout
    assert summary.splitlines()[0] == visible
    assert "\x1b" not in summary + said and "a\nb" not in summary + said

    cell = "'" + visible if text.startswith("=") else visible
    table = rows(mixbound(tmp_path, "summary", results, "--format", "csv").stdout)
    assert table[-1]["claim"] == cell and not any(value.startswith("=") for row in table for value in row.values())
    assert cell in numbers(results, "errors")
    assert json.loads(mixbound(tmp_path, "summary", results, "--format", "json").stdout)[-1]["claim"] == text
