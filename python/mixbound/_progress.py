"""The options of one call, with its progress bar, its warnings and Ctrl-C."""

import contextlib
import signal
import sys
import threading
import time
import warnings
from ctypes import c_void_p
from typing import Any, Iterator, Optional

from ._library import Progress, ProgressFunction, Stopped, call, decode, encode, owned

_BETWEEN_CALLS, _BEFORE_THE_BAR = 0.1, 0.5  # seconds
_WARNING = "warning: "


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped the work. `results` holds what was finished, or None."""

    results: Any = None


class _Watcher:
    """An exception cannot pass through the library, so it is kept until the call has stopped."""

    def __init__(self, shows: bool) -> None:
        self.shows = shows
        self.started = time.monotonic()
        self.bar: Any = None
        self.warnings: list[str] = []
        self.interrupted = False
        self.failure: Optional[BaseException] = None

    def interrupt(self, *_: object) -> None:
        self.interrupted = True

    def hear(self, pointer: Any, _: object) -> int:
        try:
            self.show(pointer.contents)
        except BaseException as failure:
            self.failure = failure
        return int(self.interrupted or self.failure is not None)

    def show(self, progress: Progress) -> None:
        note = decode(progress.note or b"")
        if note.startswith(_WARNING):
            self.warnings.append(note[len(_WARNING):])
        elif note and self.shows:
            (self.bar.write if self.bar is not None else print)(note, file=sys.stderr)
        elif self.shows and time.monotonic() - self.started > _BEFORE_THE_BAR:
            if self.bar is None:
                from tqdm import tqdm
                self.bar = tqdm(total=1, leave=False, bar_format="{l_bar}{bar}| {elapsed}<{remaining}")
            self.bar.n = min(1, progress.share or (progress.done / progress.total if progress.total else 0))
            self.bar.set_description(decode(progress.stage or b""))


@contextlib.contextmanager
def _catching_ctrl_c(watcher: _Watcher) -> Iterator[None]:
    """A handler that the program has set for itself stays."""
    catches = (threading.current_thread() is threading.main_thread()
               and signal.getsignal(signal.SIGINT) is signal.default_int_handler)
    if catches:
        signal.signal(signal.SIGINT, watcher.interrupt)
    try:
        yield
    finally:
        if catches:
            signal.signal(signal.SIGINT, signal.default_int_handler)


@contextlib.contextmanager
def options(progress: bool = False, **flags: object) -> Iterator[c_void_p]:
    """The program's flags, with _ for -. None leaves one unset."""
    watcher = _Watcher(progress)
    callback = ProgressFunction(watcher.hear)
    stop = Stopped("stopped on request")
    with owned("options") as handle:
        call("options_new", handle)
        for name, value in flags.items():
            if value is not None:
                text = str(value).lower() if isinstance(value, bool) else value
                call("options_set", handle, encode(name.replace("_", "-")), encode(text))
        call("options_set_sparing_progress", handle, callback, None, _BETWEEN_CALLS)
        try:
            with _catching_ctrl_c(watcher):
                yield handle
        except Stopped as stopped:
            stop = stopped
            if not watcher.interrupted and watcher.failure is None:
                raise
        finally:
            if watcher.bar is not None:
                watcher.bar.close()
            for warning in watcher.warnings:
                warnings.warn(warning, stacklevel=4)
    if watcher.failure is not None:
        raise watcher.failure
    if watcher.interrupted:
        interruption = Interrupted(*stop.args)
        interruption.results = stop.results
        raise interruption
