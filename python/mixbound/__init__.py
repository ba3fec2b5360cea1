"""Monte Carlo tests of high-probability bounds for SGD on Markov samples. See docs/python.md."""

from ._commands import chain, check, hunt, open, run
from ._figure import plot
from ._library import InputError, Stopped, library
from ._progress import Interrupted
from ._views import report, summary, verdicts

__version__: str = library.mxb_version().decode()
__all__ = ["InputError", "Interrupted", "Stopped", "chain", "check", "hunt", "open", "plot", "report", "run", "summary",
           "verdicts"]
