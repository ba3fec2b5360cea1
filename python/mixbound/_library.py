"""The declarations of mixbound.h, and its errors as exceptions. ctypes lets go of the interpreter's lock in a call."""

import contextlib
import ctypes
import os
import re
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any, Iterator, Union

FileName = Union[str, "os.PathLike[str]"]
BAD_INPUT, STOPPED = 2, 75
REAL_VALUES, WHOLE_VALUES, SMALL_VALUES, TEXT_VALUES = range(4)


class InputError(ValueError):
    """The study, a file or an argument is at fault."""


class Stopped(RuntimeError):
    """The time limit was reached. `results` holds the finished work, or None."""

    results: Any = None


class Error(ctypes.Structure):
    _fields_ = [("status", c_int), ("message", ctypes.c_char * 1024)]


class Progress(ctypes.Structure):
    _fields_ = [("stage", c_char_p), ("done", c_double), ("total", c_double), ("note", c_char_p), ("share", c_double)]


class Coordinates(ctypes.Structure):
    _fields_ = [("count", c_size_t), ("row", c_void_p), ("column", c_void_p), ("value", c_void_p)]


class TableColumn(ctypes.Structure):
    _fields_ = [("heading", c_char_p), ("numbers", c_void_p), ("texts", POINTER(c_char_p))]


class VariableInfo(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("meaning", c_char_p), ("flag_meanings", c_char_p), ("type", c_int),
                ("rank", c_size_t), ("dimension", c_char_p * 4), ("shape", c_size_t * 4)]


class AttributeInfo(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("type", c_int), ("text", c_char_p), ("number", c_double)]


WriteFunction = ctypes.CFUNCTYPE(c_int, c_void_p, c_size_t, c_void_p)
ProgressFunction = ctypes.CFUNCTYPE(c_int, POINTER(Progress), c_void_p)

_HANDLE, _NEW = c_void_p, POINTER(c_void_p)
_WRITING = [_HANDLE, _HANDLE, WriteFunction, c_void_p]
_NAMED_SHAPE = [_HANDLE, c_char_p, c_size_t, c_size_t]
# These return a status, and take an error last.
_FALLIBLE: dict[str, list[Any]] = {
    "options_new": [_NEW],
    "options_set": [_HANDLE, c_char_p, c_char_p],
    "options_set_sparing_progress": [_HANDLE, ProgressFunction, c_void_p, c_double],
    "study_load": [c_char_p, _NEW],
    "study_parse": [c_char_p, _NEW],
    "study_from_chain_file": [c_char_p, _NEW],
    "study_set": [_HANDLE, c_char_p, c_char_p],
    "study_add_matrix": [*_NAMED_SHAPE, c_void_p, POINTER(c_char_p)],
    "study_add_sparse": [*_NAMED_SHAPE, POINTER(Coordinates)],
    "study_add_graph": [_HANDLE, c_char_p, c_size_t, POINTER(c_char_p), POINTER(Coordinates), c_int, c_char_p],
    "study_add_table": [*_NAMED_SHAPE, POINTER(TableColumn)],
    "check": _WRITING,
    "describe_chain": _WRITING,
    "run": [_HANDLE, _HANDLE, _NEW],
    "hunt": [*_WRITING, _NEW],
    "results_open": [c_char_p, _NEW],
    "results_parse": [c_char_p, c_size_t, _NEW],
    "results_write": [_HANDLE, WriteFunction, c_void_p],
    "results_retest": [_NEW, _HANDLE],
    "summary": _WRITING,
    "report": _WRITING,
    "plot": _WRITING,
}
_OTHERS: dict[str, tuple[Any, list[Any]]] = {
    "version": (c_char_p, []),
    "options_free": (None, [_HANDLE]),
    "study_free": (None, [_HANDLE]),
    "results_free": (None, [_HANDLE]),
    "results_label": (c_char_p, [_HANDLE, c_char_p, c_size_t]),
    "results_variable": (c_int, [_HANDLE, c_size_t, POINTER(VariableInfo)]),
    "results_values": (None, [_HANDLE, c_size_t, c_void_p]),
    "results_attribute": (c_int, [_HANDLE, c_size_t, POINTER(AttributeInfo)]),
}


def _load() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(Path(__file__).with_name("libmixbound.so")))
    fallible = {name: (c_int, [*arguments, POINTER(Error)]) for name, arguments in _FALLIBLE.items()}
    for name, (result, arguments) in {**fallible, **_OTHERS}.items():
        function = getattr(loaded, "mxb_" + name)
        function.restype, function.argtypes = result, arguments
    return loaded


library = _load()


def encode(value: object) -> bytes:
    raw = os.fsencode(value) if isinstance(value, os.PathLike) else str(value).encode(errors="surrogateescape")
    if b"\0" in raw:
        raise InputError(f"{value!r} has a NUL character")
    return raw


def decode(raw: bytes) -> str:
    return raw.decode(errors="replace")


def call(name: str, *arguments: Any) -> None:
    error = Error()
    status = getattr(library, "mxb_" + name)(*arguments, error)
    # A dictionary has no lines to point at.
    message = re.sub(r"^study(:\d+)?: ", "", decode(error.message))
    if status:
        raise {BAD_INPUT: InputError, STOPPED: Stopped}.get(status, OSError)(message)


def output_of(name: str, *arguments: Any, after: tuple[Any, ...] = ()) -> bytes:
    """Calls a function that takes a write function after these arguments."""
    pieces = []

    def write(address: int, count: int, _: object) -> int:
        try:
            pieces.append(ctypes.string_at(address, count))
        except MemoryError:
            return 1
        return 0

    call(name, *arguments, WriteFunction(write), None, *after)
    return b"".join(pieces)


@contextlib.contextmanager
def owned(kind: str) -> Iterator[c_void_p]:
    """An empty handle of options, a study or results, which is freed at the end."""
    handle = c_void_p()
    try:
        yield handle
    finally:
        getattr(library, f"mxb_{kind}_free")(handle)
