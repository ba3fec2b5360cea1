"""The commands that take a study. Further keywords are the program's flags, with _ for -."""

import json
import math
import os
import sys
from typing import Any, Mapping, Optional

import xarray

from . import _results, _study
from ._library import FileName, Stopped, call, decode, output_of, owned
from ._progress import options
from ._study import Changes, Inputs, Study


def run(study: Study, output: Optional[FileName] = None, *, set: Changes = None, threads: Optional[int] = None,
        progress: bool = True, **flags: object) -> xarray.Dataset:
    """Runs a study. With `output` the results are also kept in that file, and a run that was stopped goes on."""
    with _study.opened(study, set, Inputs()) as given, owned("results") as results:
        with options(progress, output=output, threads=threads, **flags) as chosen:
            try:
                call("run", given, chosen, results)
            except Stopped as stopped:
                stopped.results = _results.to_dataset(results) if results else None
                raise
        return _results.to_dataset(results)


def open(path: FileName) -> xarray.Dataset:
    """Reads a results file of any release."""
    with _results.opened(path) as results:
        return _results.to_dataset(results)


def check(study: Study, *, set: Changes = None, progress: bool = True, **flags: object) -> str:
    """Validates a study, and tells its constants, the claims that apply and the likely cost."""
    with _study.opened(study, set, Inputs()) as given, options(progress, **flags) as chosen:
        return decode(output_of("check", given, chosen))


def chain(source: Any, *, threads: Optional[int] = None, case: Optional[int] = None, progress: bool = True,
          **keys: object) -> dict[str, Any]:
    """Explains a matrix, a graph, a series, a file or a study's chain. Keywords are keys of `chain`, such as lazy."""
    if _study.is_section(source) and "chain" not in source:
        source = {"chain": source}
    changes = {"chain." + key: value for key, value in keys.items()}
    with _study.opened(source, changes, Inputs(), only_chain=True) as given:
        with options(progress, format="json", threads=threads, case=case) as chosen:
            return json.loads(output_of("describe_chain", given, chosen))


def _from_yaml(node: Any, key: str, inputs: Inputs, folder: str) -> Any:
    """PyYAML's own types would take 1e-5 for text, and the label `no` for False."""
    if node.id == "mapping":
        return {name.value: _from_yaml(item, f"{key}.{name.value}", inputs, folder) for name, item in node.value}
    if node.id == "sequence":
        return [_from_yaml(item, key + "[]", inputs, folder) for item in node.value]
    if _study.names_a_file(key):
        path = os.path.join(folder, node.value)
        if node.value in inputs.objects or os.path.exists(path):
            return inputs.objects.get(node.value, path)
    try:
        return node.value if node.style else json.loads(node.value)
    except ValueError:
        return node.value


def hunt(study: Study, claim: str, *, set: Changes = None, tries: Optional[int] = None, threads: Optional[int] = None,
         progress: bool = True, **flags: object) -> dict[str, Any]:
    """Searches for the instance on which a claim fails, or else is tightest. Returns it as a study for `run`."""
    import yaml  # type: ignore
    inputs = Inputs(writes_out=math.inf)  # the search changes the numbers in the text
    with _study.opened(study, set, inputs) as given, owned("results") as results:
        with options(progress, claim=claim, tries=tries, threads=threads, **flags) as chosen:
            text = decode(output_of("hunt", given, chosen, after=(results,)))
    account, _, document = text.partition("\n\n#")
    if progress:
        print(account, file=sys.stderr)
    folder = "" if isinstance(study, Mapping) else os.path.dirname(study)
    return _from_yaml(yaml.compose("#" + document), "", inputs, folder)
