"""The wordkin command: arguments in, results out. Each command imports what it needs only when it runs."""

import gc

from wordkin.cli.interrupts import ending_on_ctrl_c


def main() -> None:
    gc.set_threshold(100_000)  # imports and the compiler make many objects and little garbage: a tenth of their time
    try:
        with ending_on_ctrl_c():
            from wordkin.cli.menu import run

            run()
    finally:
        gc.freeze()  # or the exit waits while every object of Numba or torch is searched for cycles
