"""Single key presses from the terminal, without waiting for Enter, and the signals that ask a program to stop."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Whichever of these the system has.
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]

if sys.platform == "win32":
    import msvcrt

    @contextmanager
    def key_presses() -> Iterator[Callable[[], list[str]]]:
        def read() -> list[str]:
            keys = []
            while msvcrt.kbhit():
                key = msvcrt.getwch()
                # An arrow or function key comes as two codes, of which the second may look like a letter.
                keys.append(key + msvcrt.getwch() if key in "\0\xe0" else key)
            return keys

        yield read

else:
    import select
    import termios
    import tty

    @contextmanager
    def key_presses() -> Iterator[Callable[[], list[str]]]:
        terminal = sys.stdin.fileno()

        def read() -> list[str]:
            typed = os.read(terminal, 64).decode(errors="replace") if select.select([terminal], [], [], 0)[0] else ""
            return [typed] if typed.startswith("\x1b") else list(typed)  # an arrow key is one press

        before = termios.tcgetattr(terminal)
        tty.setcbreak(terminal)
        try:
            yield read
        finally:
            termios.tcsetattr(terminal, termios.TCSAFLUSH, before)
