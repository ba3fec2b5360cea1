"""Hands NumPy arrays, SciPy matrices, pandas objects and networkx graphs to a study, each under a name."""

import sys
from ctypes import c_char_p, c_void_p
from typing import Any, Iterable

import numpy as np
import pandas as pd

from ._library import Coordinates, InputError, TableColumn, call, encode

_HEADINGS_OF_LABELS = ("state", "node", "unnamed: 0")


def is_sparse(value: object) -> bool:
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(value)


def is_graph(value: object) -> bool:
    return "networkx" in sys.modules and isinstance(value, sys.modules["networkx"].Graph)


def is_labelled(frame: Any) -> bool:
    return not frame.index.equals(pd.RangeIndex(len(frame)))


def require_real(name: str, values: Any) -> None:
    types = values.dtypes if isinstance(values, pd.DataFrame) else [np.asarray(values).dtype]
    kinds = {each.kind for each in types}
    if kinds & set("cmM"):
        raise InputError(f"{name} has {'complex numbers' if 'c' in kinds else 'dates or times'}; give real numbers")


def reals(name: str, values: Any) -> np.ndarray:
    """A missing or masked value becomes NaN, which the library refuses by its position."""
    require_real(name, values)
    try:
        if isinstance(values, (pd.DataFrame, pd.Series)):
            values = values.astype(float).to_numpy()
        return np.ascontiguousarray(np.ma.filled(np.ma.asarray(values, dtype=float), np.nan))
    except (TypeError, ValueError) as cause:
        raise InputError(f"{name} must hold only numbers: {cause}") from None


def _texts(values: Iterable[object]) -> Any:
    encoded = [encode(value) for value in values]
    return (c_char_p * len(encoded))(*encoded)


def add_matrix(study: c_void_p, name: str, values: Any, labels: Any = None) -> None:
    """A vector is a column, and a stack of matrices has one under another."""
    matrix = reals(name, values)
    if matrix.ndim > 3:
        raise InputError(f"{name} has {matrix.ndim} dimensions; give a vector, a matrix or a stack of matrices")
    columns = matrix.shape[-1] if matrix.ndim > 1 else 1
    call("study_add_matrix", study, encode(name), matrix.size // max(columns, 1), columns, matrix.ctypes.data,
         None if labels is None else _texts(labels))


def _coordinates(name: str, rows: Any, columns: Any, values: Any) -> Coordinates:
    arrays = np.ascontiguousarray(rows, np.int64), np.ascontiguousarray(columns, np.int64), reals(name, values)
    entries = Coordinates(len(rows), *(array.ctypes.data for array in arrays))
    entries.arrays = arrays  # they must live as long
    return entries


def add_sparse(study: c_void_p, name: str, matrix: Any) -> None:
    if len(matrix.shape) != 2:
        raise InputError(f"{name} is a sparse array that is no matrix; make it dense")
    entries = matrix.tocoo()
    call("study_add_sparse", study, encode(name), *entries.shape,
         _coordinates(name, entries.row, entries.col, entries.data))


def add_graph(study: c_void_p, name: str, graph: Any, weight: Any) -> None:
    """`weight` is the value of chain.weight, or is empty."""
    if str(weight).lower() == "none":
        edges = [(tail, head, 1) for tail, head in graph.edges()]
    else:
        edges = list(graph.edges(data=weight or "weight", default=None if weight else 1))
    if weight and any(edge[2] is None for edge in edges):
        raise InputError(f"an edge of the graph lacks the attribute {weight!r}")
    position = {node: i for i, node in enumerate(graph)}
    tails, heads = ([position[edge[end]] for edge in edges] for end in (0, 1))
    call("study_add_graph", study, encode(name), len(position), _texts(graph),
         _coordinates(name, tails, heads, [edge[2] for edge in edges]), graph.is_directed(),
         encode(weight) if weight else None)


def _holds_numbers(column: Any) -> bool:
    """Whole numbers that a double would round are names."""
    if pd.api.types.is_integer_dtype(column):
        return not (column.astype(float).abs() >= 2 ** 53).any()
    return pd.api.types.is_float_dtype(column) or pd.api.types.is_bool_dtype(column)


def add_table(study: c_void_p, name: str, frame: Any) -> None:
    columns, kept = (TableColumn * frame.shape[1])(), []
    for j, (heading, column) in enumerate(frame.items()):
        if _holds_numbers(column):
            kept.append(reals(name, column))
            columns[j] = TableColumn(encode(heading), kept[-1].ctypes.data, None)
        else:
            columns[j] = TableColumn(encode(heading), None, _texts(column.astype(object).where(column.notna(), "")))
    call("study_add_table", study, encode(name), *frame.shape, columns)


def is_square_frame(frame: Any) -> bool:
    """Whether its rows and columns have the same names."""
    rows = set(map(str, frame.index))
    return len(rows) == len(frame) == frame.shape[1] and rows == set(map(str, frame.columns))


def _as_labels(index: Any) -> Any:
    """As in a file, 2.0 is 2."""
    whole = pd.api.types.is_float_dtype(index) and all(value.is_integer() and abs(value) < 2 ** 53 for value in index)
    return index.astype(np.int64) if whole else index


def add_frame_as_matrix(study: c_void_p, name: str, frame: Any, square: bool) -> None:
    if not is_labelled(frame) and frame.shape[1] > 1 and str(frame.columns[0]).lower() in _HEADINGS_OF_LABELS:
        frame = frame.set_index(frame.columns[0])
    frame = frame.set_axis(_as_labels(frame.index), axis=0).set_axis(_as_labels(frame.columns), axis=1)
    if square and is_square_frame(frame):
        frame = frame.rename(columns=str)[list(map(str, frame.index))]
    elif square and not is_labelled(frame) and frame.shape[0] == frame.shape[1]:
        frame = frame.set_axis(frame.columns, axis=0)
    elif square and frame.shape[0] == frame.shape[1] and is_labelled(frame.T):
        raise InputError(f"the rows and the columns of {name} have different names; give both the states' names")
    add_matrix(study, name, frame, frame.index if is_labelled(frame) else None)
