"""Runs a command until this script's standard input closes: python supervisor.py COMMAND...

The process that starts it holds the other end of that pipe, which the system closes however that
process ends. So the command stops even if its owner is killed. Only the standard library is used.
"""

import os
import signal
import subprocess
import sys
import threading

_GRACE_S = 5


def supervise(command: list[str]) -> int:
    """Run the command, and return its exit status."""
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL)

    def stop_when_orphaned() -> None:
        os.read(sys.stdin.fileno(), 1)
        child.terminate()
        try:
            child.wait(_GRACE_S)
        except subprocess.TimeoutExpired:
            child.kill()

    signal.signal(signal.SIGTERM, lambda number, frame: child.kill())
    threading.Thread(target=stop_when_orphaned, daemon=True).start()
    return child.wait()


if __name__ == "__main__":
    sys.exit(supervise(sys.argv[1:]))
