"""The real engine, as a process of its own."""

import os
import re
import signal
import subprocess
import sys
import tempfile


class EngineProcess:
    """It comes back on the same port and with the same key each time it is started."""

    def __init__(self, home=None):
        self._scratch = tempfile.TemporaryDirectory()
        self.home = str(home or self._scratch.name)
        self.port = 0
        self.process = None
        self.start()

    def start(self):
        if self.process:
            return
        self.process = subprocess.Popen(
            [sys.executable, "-m", "roundkeeper_bridge", "serve", "--port", str(self.port)],
            env=os.environ | {"ROUNDKEEPER_HOME": self.home},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        found = next(filter(None, (re.search(r"ws://127.0.0.1:(\d+)/#(\S+)", line) for line in self.process.stdout)))
        self.link, self.port, self.key = found[0], int(found[1]), found[2]

    def stop(self, how=signal.SIGKILL):
        if self.process:
            self.process.send_signal(how)
            self.process.communicate()
            self.process = None

    def hang(self):
        self.process.send_signal(signal.SIGSTOP)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self._scratch.cleanup()
