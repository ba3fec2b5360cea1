"""Results as a table, as text and as a page."""

import io
import json
from ctypes import c_void_p
from typing import Optional

import pandas as pd

from . import _results
from ._library import FileName, call, decode, output_of
from ._progress import options
from ._results import Results


def _summary(results: c_void_p, **flags: object) -> str:
    with options(False, **flags) as chosen:
        return decode(output_of("summary", results, chosen))


def _retest(results: c_void_p, claim: Optional[str], holds: Optional[str]) -> None:
    with options(claim=claim, holds=holds) as chosen:
        call("results_retest", results, chosen)


def summary(results: Results, format: str = "text", *, brief: bool = False, claim: Optional[str] = None,
            holds: Optional[str] = None) -> str:
    """The conclusion and the verdicts, as text, latex, markdown, csv or json. `claim` tests a new one instead."""
    with _results.opened(results) as handle:
        _retest(handle, claim, holds)
        return _summary(handle, format=format, brief=brief)


def verdicts(results: Results, *, claim: Optional[str] = None, holds: Optional[str] = None) -> pd.DataFrame:
    """A row for each case, claim and delta. `claim` tests a new one instead, as 'sampling <= FORMULA'."""
    with _results.opened(results) as handle:
        _retest(handle, claim, holds)
        table, records = _summary(handle, format="csv"), pd.DataFrame(json.loads(_summary(handle, format="json")))
    # The CSV has the infinities, and the JSON has the texts as they are, with nothing added for spreadsheets.
    frame = pd.read_csv(io.StringIO(table), float_precision="round_trip")
    for name, column in records.items():
        if any(isinstance(value, str) for value in column):
            frame[name] = column
    return frame


def report(results: Results, output: FileName, **flags: object) -> None:
    """Writes the HTML page. Its figures need gnuplot."""
    with _results.opened(results) as handle, options(True, output=output, **flags) as chosen:
        output_of("report", handle, chosen)
