"""The conclusion, the statements of claims, and the summary in LaTeX and Markdown."""

import html
import json
import re
import subprocess

import numpy as np
import pytest
from pytest import approx

from support import TWO_STATES, call, run, write

SMALL = {**TWO_STATES, "steps": 100}
AWKWARD = [r"a_b & 5% #1 $x$ {y} ~^\input{/no/file}", "[1] *b* <script>|`c`--\"q\"", "δ ≤ 1, é www.a.org &amp; ![i](u)"]
LETTERS = "".join(map(chr, [*range(0xA1, 0xAD), *range(0xAE, 0x180), *range(0x391, 0x3A2),
                            0x1EC5, 0x2032, 0x2014, 0x4E2D]))


def claim(name, bound, **keys):
    return {"name": name, "error": "total", "bound": bound, **keys}


def opening(folder, study, *flags, status=0):
    text = call("run", write(folder, study), "-o", folder / "out.h5", "--force", *flags, status=status).stdout
    assert call("summary", folder / "out.h5").stdout.startswith(text)
    assert call("summary", folder / "out.h5", "--brief").stdout == text
    return " ".join(text.split())


def page_of(folder):
    call("report", folder / "out.h5", "-o", folder / "out.html")
    return (folder / "out.html").read_text()


@pytest.mark.parametrize("change, words", [
    ({"claims": [claim("mine", "100")]}, "Conclusion: mine holds; 7 other claims hold."),
    ({"claims": [claim("a", "0"), claim("b", "0.1 * r1"), claim("c", "1", requires="td")]},
     "Conclusion: a and b are refuted; c does not apply; 7 other claims hold."),
    ({"claims": [claim("mine", "100")], "learner": {"lambda": 0.1, "step": 0.1}, "exact": False, "runs": 100},
     "Conclusion: mine is undecided. 1 case of 100 runs"),
    ({"claims": [claim("mine", "1e6 / t^2")], "learner": {"lambda": 0.1, "step": 0.1}, "exact": False},
     "Conclusion: mine holds so far, but may fail at a later t."),
    ({"learner": {"lambda": 0.1, "step": 0.1}, "exact": False}, "Conclusion: no claim applies to this study"),
    ({"claims": [claim("mine", "0 * t_mix")], "chain": {**SMALL["chain"], "t_mix": 1}},
     "mine is refuted (conditionally)"),
    ({"claims": [claim("mine", "if(theta < 1, 100, 0)")], "learner": {"lambda": 0.01},
      "sweep": {"learner.theta": [0.75, 0.9, 1]}}, "mine is refuted in 1 of 3 cases"),
    ({"claims": [claim("mine", "t_mix")], "chain": {**SMALL["chain"], "mixing": "bounds"}},
     "mine holds (conditionally)"),
    ({"claims": [claim("mine", "10 * t_mix")], "sweep": {"chain.t_mix": [1, 100]}},
     "mine holds (at least in part conditionally)"),
    ({"claims": [claim("mine", "10", requires="theta < 0.8")], "sweep": {"learner.theta": [0.7, 0.9]}},
     "mine holds where it applies"),
    ({"sweep": {"variant": [{"name": "far", "learner.start": [99, 99]}, {"name": "usual"}]}},
     "lowest for variant = usual."),
    ({"sweep": {"variant": [{"name": "usual"}, {"name": "same", "learner.project": 100}]}},
     "cannot tell which variant's median total error ends lowest."),
    ({"sweep": {"variant": [{"name": "usual"}, {"name": "ridge", "learner.lambda": 100}]}},
     "The cases have different targets"),
    ({"sweep": {"variant": [{"name": "a", "data.y": [1, -1]}, {"name": "b", "data.y": [-1, 1]}]}},
     "The cases have different targets"),
    ({"errors": ["prediction"], "sweep": {"variant": [{"name": "a"}, {"name": "b", "data.y": [0.01, -0.01]}]}},
     "The cases have different targets"),
    ({"errors": ["weighted", "averaged_weighted"], "steps": 3000, "learner": {"lambda": 0.1, "step": 0.3},
      "sweep": {"variant": [{"name": "a"}, {"name": "b", "learner.average": "tail"}]}},
     "weighted error ends lowest for variant = b (its average)."),
    ({"steps": 2, "runs": 100, "chain": {"type": "ar1", "correlation": 0.5, "start": [0]},
      "data": {"y": "exp(-100 * x^2)"}, "kernel": {"type": "laplace"}, "learner": {"lambda": 1e-4, "step": 1},
      "errors": ["total"], "sweep": {"variant": [{"name": "a"}, {"name": "b", "learner.momentum": 0.5}]}},
     "cannot tell which"),
    ({"claims": [claim("mine", "100 * t_mix")], "chain": {**SMALL["chain"], "t_mix": 1}, "runs": 20},
     "undecided (too few runs, conditional)"),
    ({"runs": 200}, "undecided (too few runs) at delta = 0.01; holds at delta = 0.1, 0.05")])
def test_run_opens_with_the_conclusion(tmp_path, change, words):
    assert words in opening(tmp_path, {**SMALL, **change})


def curves(folder, *flags):
    text = call("plot", folder / "out.h5", "--format", "json", "--figure", *flags).stdout
    return {series["name"]: series for series in json.loads(text)["series"]}


def test_a_variant_that_averages_is_compared_by_its_average(tmp_path):
    variants = [{"name": "1.0"}, {"name": "Polyak", "learner.average": "tail"}, {"name": "slow", "learner.step": 0.02}]
    study = {**SMALL, "steps": 3000, "chain": {"type": "two_state", "flip": 0.5}, "exact": False,
             "learner": {"lambda": 0.1, "step": 0.1}, "sweep": {"variant": variants}}
    medians = run(tmp_path, study).quantiles.sel(p=0.5, t=3000)
    averaged, last = (medians.sel(case=1, error=error).item() for error in ("averaged", "total"))
    assert averaged < medians.sel(case=2, error="total") < last
    text = opening(tmp_path, study)
    assert "lowest for variant = Polyak (its average)." in text and f"3,000 2,999 {averaged:.3g} " in text
    assert curves(tmp_path, "compare")["Polyak (its average)"]["y"][-1] == averaged
    assert curves(tmp_path, "compare", "--error", "total")["Polyak"]["y"][-1] == last
    assert json.loads(call("summary", tmp_path / "out.h5", "--format", "json").stdout)[0]["variant"] == "1.0"


def test_a_uniform_claim_is_told_by_its_whole_paths(tmp_path):
    mine = claim("mine", "1.9 / t^0.375", error="sampling", holds="uniformly", requires="t >= 30")
    study = {"runs": 2000, "steps": 1000, "delta": [0.1], "keep_runs": True, "claims": [mine], "data": {"y": [1, -1]},
             "chain": {"type": "two_state", "flip": 0.1}, "kernel": {"type": "gaussian"},
             "learner": {"lambda": 1, "theta": 0.75}}
    errors = run(tmp_path, study).run_errors.sel(case=0, error="sampling", t=slice(30, None))
    ratios = (errors * errors.t ** 0.375 / 1.9).max("t").values
    assert (errors.quantile(0.9, "run") < 1.9 / errors.t ** 0.375).all()
    text = opening(tmp_path, study)
    assert f"{(ratios > 1).sum():,} of 2,000 runs exceed its bound at some recorded t, against a share" in text
    assert float(re.search(r"whole paths its least slack is (\S+)\.", text)[1]) == approx(
        1 / np.quantile(ratios, 0.9), rel=0.01)
    assert f"{(ratios > 1).sum():,} of 2,000 runs exceed it at some t" in page_of(tmp_path)
    least = re.search(r"Over whole paths its least slack is \S+", text)[0]
    assert least in opening(tmp_path, {**study, "sweep": {"chain.flip": [0.4, 0.1]}})


def test_a_review_says_what_was_changed_and_what_was_assumed(tmp_path):
    study = {**SMALL, "claims": [claim("mine", "0 * t_mix", requires="t_mix <= 1")]}
    opening(tmp_path, study, "--set", "chain.t_mix=1")
    paragraph, = map(html.unescape, re.findall("<blockquote>(.*?)</blockquote>", page_of(tmp_path)))
    for part in ("changed by --set chain.t_mix=1.", "t_mix = 1 (assumed)", "are met, given what is assumed"):
        assert part in paragraph


def test_a_studys_own_tail_leads_the_page_and_the_ladder(tmp_path):
    study = {**SMALL, "steps": 300, "delta": [1e-6], "learner": {"lambda": 1, "theta": 0.6},
             "tails": {"size": 512, "populations": 8}, "claims": [claim("mine", "100", error="sampling")]}
    results = run(tmp_path, study)
    assert results.verdict.sel(claim="published.initial").item() == 3
    assert re.search('<img [^>]*alt="(.*?)"', page_of(tmp_path))[1].startswith("The tail of sampling")
    rungs, = curves(tmp_path, "ladder", "--error", "sampling").values()
    assert rungs["x"][rungs["labels"].index("quantile by splitting")] == results.tail_quantiles.sel(
        error="sampling", tail_p=1e-6, tail_t=300).item()
    assert "{errors: [sampling, total]}" in call("summary", tmp_path / "out.h5").stdout


def test_a_warning_is_given_once_for_all_its_cases(tmp_path):
    study = {**SMALL, "learner": {"lambda": 0.1}, "steps": 1000, "sweep": {"learner.step": [0.1, 30, 40, 50]}}
    text = opening(tmp_path, study)
    assert text.count("runs diverged") == 1 and "Case 1 (see also cases 2 and 3): 1,000 runs diverged" in text


def test_a_part_is_provisional(tmp_path):
    assert "Provisional conclusion" in opening(tmp_path, SMALL, "--shard", "0/2")


@pytest.mark.parametrize("learner", [{"lambda": 0.1, "theta": 0.75}, {"lambda": 0.1, "theta": 1},
                                     {"lambda": 1, "theta": 1}, {"lambda": 3, "theta": 1}])
def test_the_stated_formulas_are_the_tested_bounds(tmp_path, learner):
    """Each is typed back in as a user's claim."""
    study = {**SMALL, "runs": 16, "learner": learner}
    run(tmp_path, study)
    claims = []
    for name, body in re.findall(r"<dt>((?:published|sketched)\.\w+)</dt><dd>(.*?)</dd>", page_of(tmp_path), re.S):
        assert "arXiv:2410.08361" in body and "symmetric" in body
        statement = html.unescape(re.findall(r'"formula">(.*?)</p>', body)[-1 if learner["theta"] == 1 else 0])
        error, bound, where = re.search(r"(\w+) <= (.*?)(?:, where (.*))?$", statement).groups()
        terms = dict(term.split(" = ", 1) for term in where.split("; ")) if where else {"unused": 0}
        claims.append({"name": "typed " + name, "error": error, "bound": bound, "where": terms})
    bounds = run(tmp_path, {**study, "claims": claims}).bound
    assert len(claims) == (4 if learner["lambda"] < 1 else 2)
    for typed in claims:
        assert bounds.sel(claim=typed["name"]).values == approx(bounds.sel(claim=typed["name"][6:]).values, rel=1e-12)


def test_the_page_opens_with_the_answer_and_has_a_paragraph_for_a_review(tmp_path):
    mine = claim("mine", "c * r1^2 / t", power=2, where={"c": "t_mix / 4"}, requires=["plain", "t >= 2"],
                 source="Doe, Thm 1")
    results = run(tmp_path, {**SMALL, "claims": [mine]})
    page = page_of(tmp_path)
    assert page.index("Conclusion: mine is refuted") < page.index("<img") < page.index("<table")
    paragraph, = map(html.unescape, re.findall("<blockquote>(.*?)</blockquote>", page))
    for part in ("(Doe, Thm 1)", "total^2 <= c * r1^2 / t, where c = t_mix / 4", "(plain; t >= 2) are met",
                 "the seed 1",
                 f"t_mix = {results.t_mix.item():g}", f"r1 = {results.r1.item():.6g}", "at most 0.001"):
        assert part in paragraph
    times = float(re.search(r"at least (\S+) times as large", paragraph)[1])
    assert 1 < times <= results.factor_low.sel(claim="mine").max()


def test_colour_tells_a_tight_bound_from_a_loose_one(tmp_path):
    """After one step of size 1, the sampling error is the noise."""
    claims = [claim(f"c{i}", bound, error="sampling") for i, bound in enumerate([1.1, 100, 2e4])]
    run(tmp_path, {**SMALL, "steps": 2, "chain": {"type": "matrix", "matrix": [[1]]}, "claims": claims,
                   "data": {"y": [0], "noise": {"type": "sign", "size": 1}}, "learner": {"lambda": 0.1, "step": 1}})
    cells = re.findall(r'<td class="v1" style="background:#(\w\w)\w+">holds<br>([\d.,]+)<', page_of(tmp_path))[-3:]
    assert [slack for _, slack in cells] == ["1.1", "100", "20,000"]
    assert np.all(np.diff([int(red, 16) for red, _ in cells]) > 40)


def test_no_slope_goes_through_two_points(tmp_path):
    for lazy, times, fitted in (([0.5, 0.9], [1, 10, 100], False), ([0.5, 0.8, 0.9], [10, 30, 100], True)):
        run(tmp_path, {**SMALL, "times": times, "sweep": {"chain.lazy": lazy}})
        for view in (call("summary", tmp_path / "out.h5").stdout, page_of(tmp_path)):
            assert bool(re.search(r"\d \+- \d", view)) == ("t_mix^s" in view) == ("0.75 / " in view) == fitted
        assert ("fitted slope" in call("plot", tmp_path / "out.h5", "--figure", "t_mix",
                                       "--format", "csv").stdout) == fitted


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    run(folder, {**SMALL, "title": f"1. {AWKWARD[0]} {LETTERS}", "claims": [claim(name, "0") for name in AWKWARD]})
    return folder


def test_markdown_keeps_text_as_text(awkward):
    source = call("summary", awkward / "out.h5", "--format", "markdown").stdout
    shown = subprocess.check_output("cmark-gfm --unsafe -e table -e autolink -e strikethrough".split(),
                                    input=source, text=True)
    assert set(re.findall(r"<(\w+)", shown)) == {"p", "table", "thead", "tbody", "tr", "th", "td"}
    assert set(AWKWARD) <= set(map(html.unescape, re.findall("<td>(.*)</td>", shown)))
    assert html.unescape(shown).startswith(f"<p>1. {AWKWARD[0]} {LETTERS}</p>")


@pytest.mark.thorough
def test_latex_compiles_and_keeps_text_as_text(awkward):
    source = call("summary", awkward / "out.h5", "--format", "latex").stdout
    (awkward / "t.tex").write_text("\\documentclass{article}\\pdfpagewidth=60cm\\textwidth=50cm\\begin{document}\n"
                                   + source + "\\end{document}\n")
    subprocess.run("pdflatex -halt-on-error -no-shell-escape t.tex".split(), cwd=awkward, check=True,
                   stdin=subprocess.DEVNULL)
    shown = "".join(subprocess.check_output("pdftotext -layout t.pdf -".split(), cwd=awkward, text=True).split())
    for part in ("&5%#1", "x", "{y}", "\\input{/no/file}", "[1]*b*<script>|", '--"q"', "δ≤1", "&amp;![i](u)",
                 "REFUTED"):
        assert part in shown
