"""The wordkin command: arguments in, results out. Each command imports what it needs only when it runs."""

import gc
import os

from wordkin.cli.interrupts import ending_on_ctrl_c


def main() -> None:
    gc.set_threshold(100_000)  # imports and the compiler make many objects and little garbage: a tenth of their time
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")  # or NumPy's idle threads spin for 0.1 s at a time
    try:
        with ending_on_ctrl_c():
            from wordkin.cli.menu import run

            run()
    finally:
        gc.freeze()  # or the exit waits while every object of Numba or torch is searched for cycles
