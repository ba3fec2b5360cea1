"""A study from a file or a dictionary. Its arrays go to the library in memory, and the rest as JSON."""

import contextlib
import json
import os
import re
import warnings
from ctypes import CDLL, c_void_p
from typing import Any, Iterator, Mapping, Optional, Union

import numpy as np
import pandas as pd

from . import _arrays
from ._library import FileName, InputError, call, encode, owned

Study = Union[Mapping[str, Any], FileName]
Changes = Optional[Mapping[str, Any]]

_MOST_WRITTEN_OUT = 1024  # a smaller array goes into the study's text, which then reproduces the results on its own
# The keys that take a file: by its name, and as {file: NAME}.
_NAMING = re.compile(r"(^|\.)(file|td\.(features|reward)|quadratic\.[AB])$")
_WRAPPING = re.compile(r"(^|\.)(matrix|data\.[xy])$")
_BY_STATE = re.compile(r"(^|\.)(data|td|quadratic|kernel)\.(file|matrix|x|y|features|reward|A|B)$")


def names_a_file(key: str) -> bool:
    return bool(_NAMING.search(key))


def is_section(value: object) -> bool:
    """One of SciPy's sparse formats is a mapping too."""
    return isinstance(value, Mapping) and not _arrays.is_sparse(value)


def _is_sorted(labels: Any) -> bool:
    """In the library's order: by value if all are numbers, else alphabetically with runs of digits by value."""
    try:
        values = [float(label) for label in labels]
        return values == sorted(values)
    except (TypeError, ValueError):
        texts, compare = [encode(label) for label in labels], CDLL(None).strverscmp
        return all(compare(earlier, later) <= 0 for earlier, later in zip(texts, texts[1:]))


def _numbers_states(index: Any) -> bool:
    return any(set(index) == set(range(first, first + len(index))) for first in (0, 1))


class Inputs:
    """Takes the arrays out of a study's values, and leaves names in their place."""

    def __init__(self, writes_out: float = _MOST_WRITTEN_OUT) -> None:
        self.writes_out = writes_out
        self.objects: dict[str, Any] = {}
        self.keys: dict[str, str] = {}
        self.weights: dict[str, Any] = {}  # the `weight` that stood beside a graph
        self.plain: dict[str, Any] = {}  # the other values, by their dotted keys
        self.by_position = False

    def text_of(self, key: str, value: Any) -> bytes:
        self.plain = {other: item for other, item in self.plain.items() if not other.startswith(key + ".")}
        return encode(json.dumps(self._replace(key, value), ensure_ascii=False))

    def _replace(self, key: str, value: Any) -> Any:
        if is_section(value):
            entries = {str(name): item for name, item in value.items()}
            return {name: self._replace_entry(key, name, entries) for name in entries}
        if isinstance(value, (np.generic, np.ndarray)) and value.ndim == 0:
            value = np.nan if np.ma.is_masked(value) else value.item()
            value = float(value) if isinstance(value, np.longdouble) else value
        if value is None or isinstance(value, (str, bool, int, float, os.PathLike)):
            self.plain[key] = value
            return os.fspath(value) if isinstance(value, os.PathLike) else value
        if isinstance(value, (pd.DataFrame, pd.Series)) or _arrays.is_sparse(value) or _arrays.is_graph(value):
            return self._name(key, value) if self._takes_file(key) else self._replace_unnamed(key, value)
        if not isinstance(value, (list, tuple, range)) and not hasattr(value, "__array__"):
            raise InputError(f"{key or 'the study'} cannot be a {type(value).__name__}")
        if hasattr(value, "__array__"):
            _arrays.require_real(key, value)
            value = value if np.ma.isMaskedArray(value) else np.asarray(value)
            value = value.astype(int) if value.dtype == bool else value
            if self._takes_file(key) and value.size > self.writes_out and value.dtype.kind not in "OSU":
                return self._name(key, value)
        if key.endswith("file"):
            return self._name(key, value)
        self.by_position |= bool(_BY_STATE.search(key)) and any(not isinstance(item, str) for item in value)
        return [self._replace(key + "[]", item) for item in value]

    def _replace_unnamed(self, key: str, value: Any) -> Any:
        if not isinstance(value, (pd.DataFrame, pd.Series)) or key in ("", "chain", "data"):
            raise InputError(f"{key or 'the study'} cannot be a {type(value).__name__}; give that as a `file`")
        if key.endswith("start") and _arrays.is_labelled(value):
            raise InputError(f"{key} is not matched by its index; give an array in the order of the states")
        return self._replace(key, value.to_numpy())

    def _replace_entry(self, key: str, name: str, entries: Mapping[str, Any]) -> Any:
        value, whole_key = entries[name], f"{key}.{name}" if key else name
        if name.endswith("file") and _arrays.is_graph(value) and key != "sweep":
            beside = name[:-len("file")] + "weight"
            return self._name(whole_key, value, entries[beside] or "" if beside in entries else None)
        if key == "sweep" and not isinstance(value, (Mapping, str)) and np.iterable(value):
            values = [self._replace(name, each) for each in value]
            if name == "chain.weight":  # the library can ignore a graph's weights, but cannot choose others
                self.plain[name] = min(values, key=lambda each: str(each).lower() == "none", default=None)
            return values
        return self._replace(whole_key, value)

    @staticmethod
    def _takes_file(key: str) -> bool:
        return bool(_NAMING.search(key) or _WRAPPING.search(key))

    def _name(self, key: str, value: Any, weight: Any = None) -> Any:
        name = next((name for name in self.objects
                     if self.objects[name] is value and (self.keys[name], self.weights[name]) == (key, weight)), None)
        name = name or (key if key not in self.objects else f"{key}.{len(self.objects)}")
        self.objects[name], self.keys[name], self.weights[name] = value, key, weight
        return name if _NAMING.search(key) else {"file": name}

    def add_to(self, study: c_void_p) -> None:
        for name, value in self.objects.items():
            self._add(study, name, self.keys[name], value)
        for doubt in self._doubts():
            warnings.warn(doubt, stacklevel=5)

    def _doubts(self) -> Iterator[str]:
        """Where rows may have been meant for other states than those that they go with."""
        chains = [value for name, value in self.objects.items() if "chain." in self.keys[name]]
        indexes = [value.index for value in chains if isinstance(value, pd.DataFrame)]
        graphs = list(filter(_arrays.is_graph, chains))
        starts_by_state = "learner.start[]" in self.plain and "kernel.type" in self.plain
        if (self.by_position or starts_by_state) and not all(map(_is_sorted, graphs)):
            yield ("the states are the graph's nodes in sorted order (n2 before n10), which is not the graph's own, "
                   "and rows without labels are taken in that order; a frame with the nodes as its index is matched "
                   "by name")
        frames = {name: value for name, value in self.objects.items()
                  if _BY_STATE.search(self.keys[name]) and isinstance(value, (pd.DataFrame, pd.Series))}
        renumbered = any(_numbers_states(frame.index) and set(frame.index) != set(index) and _numbers_states(index)
                         for name, frame in frames.items() if self.keys[name] != "data.file" for index in indexes)
        if (self.by_position or renumbered) and any(_numbers_states(each) and not _is_sorted(each) for each in indexes):
            yield "the chain's frame has its states out of order, and rows without labels follow it; sort its index"
        may_have_names = "chain.type" not in self.plain or {"chain.file", "chain.labels[]"} & set(self.plain)
        has_names = graphs or indexes or may_have_names
        for name, value in frames.items():
            if self.keys[name] == "data.file":
                by_order = "data.y" in self.plain and "data.state" not in self.plain
                advice = "name it in data.state" if by_order else None
            else:
                advice = None if has_names or _numbers_states(value.index) else "give the chain the same labels"
            if advice and not _is_sorted(value.index):
                yield f"the rows of {name} are taken in order, whatever their index says; to match by it, {advice}"

    def _add(self, study: c_void_p, name: str, key: str, value: Any) -> None:
        labelled = False
        if _arrays.is_graph(value):
            beside = self.weights[name]
            _arrays.add_graph(study, name, value, self.plain.get("chain.weight") if beside is None else beside)
        elif _arrays.is_sparse(value):
            _arrays.add_sparse(study, name, value)
        elif isinstance(value, (pd.DataFrame, pd.Series)):
            labelled = self._add_frame(study, name, key, pd.DataFrame(value))
        elif _has_text(name, value):
            _arrays.add_table(study, name, pd.DataFrame(value).rename(columns=lambda j: f"column {j + 1}"))
        else:
            _arrays.add_matrix(study, name, value)
        self.by_position |= bool(_BY_STATE.search(key)) and not labelled

    def _add_frame(self, study: c_void_p, name: str, key: str, frame: Any) -> bool:
        """Returns whether its rows are matched by name."""
        section = key.rpartition(".")[0]
        is_list = section.endswith("chain") and self.plain.get(section + ".type") != "matrix" and (
            not (_arrays.is_square_frame(frame) or _is_square_of_fractions(frame))
            or self.plain.get(section + ".format") == "edges")
        if key.endswith("data.file"):
            state = self.plain.get(section + ".state")
            keeps_index = (_arrays.is_labelled(frame) or frame.index.name is not None or state == "index") and not (
                set(frame.index.names) & set(frame.columns))
            _arrays.add_table(study, name, frame.reset_index() if keeps_index else frame)
            return state is not None or section + ".y" not in self.plain  # else the rest is in a study file
        if key.endswith("file") and is_list:
            _arrays.add_table(study, name, frame)
            return False
        square = section.endswith(("chain", "kernel")) or (key.endswith("reward") and frame.shape[1] > 1)
        _arrays.add_frame_as_matrix(study, name, frame, square)
        return _arrays.is_labelled(frame)


def _is_square_of_fractions(frame: Any) -> bool:
    return frame.shape[0] == frame.shape[1] and all(kind.kind == "f" for kind in frame.dtypes)


def _has_text(name: str, value: Any) -> bool:
    array = np.asarray(value, dtype=object if isinstance(value, (list, tuple)) else None)
    if array.dtype.kind in "OU" and array.ndim > 2:
        raise InputError(f"{name} has {array.ndim} dimensions, and a table has two")
    return array.dtype.kind in "OU" and any(isinstance(item, str) for item in array.flat)


@contextlib.contextmanager
def opened(study: Any, changes: Changes, inputs: Inputs, only_chain: bool = False) -> Iterator[c_void_p]:
    with owned("study") as handle:
        if is_section(study):
            call("study_parse", inputs.text_of("", study), handle)
        elif isinstance(study, (str, os.PathLike)):
            call("study_from_chain_file" if only_chain else "study_load", encode(study), handle)
        elif only_chain:
            call("study_from_chain_file", encode(json.loads(inputs.text_of("chain.file", study))), handle)
        else:
            raise InputError(f"a study is a dictionary or a file's name, not a {type(study).__name__}")
        for key, value in (changes or {}).items():
            call("study_set", handle, encode(key), inputs.text_of(key, value))
        inputs.add_to(handle)
        yield handle
