"""Results as an xarray.Dataset, and back."""

import contextlib
import itertools
import os
from ctypes import c_void_p
from typing import Any, Iterator, Union

import numpy as np
import xarray

from ._library import (REAL_VALUES, SMALL_VALUES, TEXT_VALUES, WHOLE_VALUES, AttributeInfo, FileName, InputError,
                       VariableInfo, call, decode, encode, library, output_of, owned)

Results = Union[xarray.Dataset, FileName]

_FILE = "mixbound_file"  # in a dataset's encoding: the bytes of its file, which has more than the variables
_TYPES: dict[int, Any] = {REAL_VALUES: np.float64, WHOLE_VALUES: np.int64, SMALL_VALUES: np.int8}


def _variable(results: c_void_p, index: int, info: VariableInfo) -> xarray.Variable:
    shape = info.shape[:info.rank]
    attributes: dict[str, Any] = {"long_name": decode(info.meaning)}
    if info.flag_meanings:
        attributes["flag_values"] = np.arange(len(info.flag_meanings.split()), dtype=np.int8)
        attributes["flag_meanings"] = decode(info.flag_meanings)
    if info.type == TEXT_VALUES:
        labels = [decode(library.mxb_results_label(results, info.name, i)) for i in range(int(np.prod(shape)))]
        values = np.array(labels, dtype=object).reshape(shape)
    else:
        values = np.empty(shape)
        library.mxb_results_values(results, index, values.ctypes.data)
        values = values.astype(_TYPES[info.type], copy=False)
    return xarray.Variable([decode(name) for name in info.dimension[:info.rank]], values, attributes)


def _attributes(results: c_void_p) -> dict[str, Any]:
    found, info = {}, AttributeInfo()
    for _ in itertools.takewhile(lambda i: library.mxb_results_attribute(results, i, info), itertools.count()):
        found[decode(info.name)] = decode(info.text) if info.type == TEXT_VALUES else _TYPES[info.type](info.number)
    return found


def _variables(results: c_void_p) -> xarray.Dataset:
    found, info = {}, VariableInfo()
    for index in itertools.takewhile(lambda i: library.mxb_results_variable(results, i, info), itertools.count()):
        found[decode(info.name)] = _variable(results, index, info)
    return xarray.Dataset(found, attrs=_attributes(results))


def to_dataset(results: c_void_p) -> xarray.Dataset:
    dataset = _variables(results)
    dataset.encoding[_FILE] = output_of("results_write", results)
    return dataset


def _require_unchanged(dataset: xarray.Dataset, results: c_void_p) -> None:
    """The library speaks of the whole file, which would be a wrong answer about a part of it, or an earlier state."""
    whole = _variables(results)
    if not all(name not in dataset.variables or dataset.variables[name].equals(variable)
               for name, variable in whole.variables.items()):
        raise InputError("these results were cut or changed, or their file was; pass them as mixbound.run or "
                         "mixbound.open gave them, and choose with case=, claim= or delta=")


@contextlib.contextmanager
def opened(results: Results) -> Iterator[c_void_p]:
    with owned("results") as handle:
        if isinstance(results, (str, os.PathLike)):
            call("results_open", encode(results), handle)
        elif not isinstance(results, xarray.Dataset) or not {_FILE, "source"} & set(results.encoding):
            raise InputError("these are not results; pass what mixbound.run or mixbound.open gave, or a file's name")
        else:
            if _FILE in results.encoding:
                call("results_parse", results.encoding[_FILE], len(results.encoding[_FILE]), handle)
            else:
                call("results_open", encode(results.encoding["source"]), handle)
            _require_unchanged(results, handle)
        yield handle
