"""Ctrl-C ends a command with status 130 and no traceback, even in the middle of an import."""

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def ending_on_ctrl_c() -> Iterator[None]:
    pressed = False

    def press(*_: object) -> None:
        nonlocal pressed
        pressed = True
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) == signal.default_int_handler:  # a background job ignores it
        signal.signal(signal.SIGINT, press)
    sys.unraisablehook = _press_again
    try:
        yield
    except BaseException as error:
        # An import may have turned it into an error of any kind. A server takes it as its normal end.
        if pressed and not (isinstance(error, SystemExit) and error.code == 0):
            sys.exit(130)
        raise
    finally:
        if signal.getsignal(signal.SIGINT) == press:
            signal.signal(signal.SIGINT, signal.SIG_DFL)


def _press_again(ignored: Any) -> None:
    """Python drops what a finaliser raises, and loading kernels runs so many that one press in twenty was lost."""
    if ignored.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(ignored)
