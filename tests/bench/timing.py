"""Running and timing a whole command."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass


@dataclass
class Timing:
    stdout: str
    seconds: float
    cpu_seconds: float
    megabytes: float
    stopped: bool


def run(script: str, limit: float = 3600) -> Timing:
    """Runs a line of bash, and stops it after `limit` seconds. Any other failure ends the benchmark."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(["bash", "-eo", "pipefail", "-c", script], stdout=out, stderr=log, process_group=0)
        watchdog = threading.Timer(limit, os.killpg, (process.pid, signal.SIGKILL))
        watchdog.start()
        try:
            _, process.returncode, usage = os.wait4(process.pid, 0)
        finally:
            watchdog.cancel()
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
        seconds = time.perf_counter() - start
        stopped = process.returncode != 0 and seconds >= limit
        out.seek(0)
        log.seek(0)
        if process.returncode != 0 and not stopped:
            sys.exit(f"failed: {script}\n{log.read()[-2000:]}")
        return Timing(out.read(1 << 16), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, stopped)
