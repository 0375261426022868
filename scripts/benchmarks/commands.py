"""How long each command takes, start to finish."""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from environment import BIN, ROOT

from benchmarks.fights import Bench
from benchmarks.report import line, ms
from tests.table.engine_process import EngineProcess


def start_up(bench: Bench) -> None:
    """Each command, start to finish (ms)"""
    fight = str(ROOT / "examples" / "ambush.toml")

    def run(command: list[object]) -> None:
        subprocess.run(command, check=True, capture_output=True)

    with tempfile.TemporaryDirectory() as scratch:
        commands = {
            "rulesets": ["rulesets"],
            "roll": ["roll", fight],
            "odds": ["odds", fight],
            "odds --plot": ["odds", fight, "--plot", Path(scratch, "odds.png")],
            "install --zip": ["install", "--zip", Path(scratch, "module.zip")],
            "demo": ["demo"],
        }
        line("Python alone", f"{median(ms(run, [sys.executable, '-c', '']) for _ in range(5)):.0f}")
        for label, words in commands.items():
            line(label, f"{median(ms(run, [BIN / 'roundkeeper', *words]) for _ in range(5)):.0f}")
    with EngineProcess() as engine:
        times = []
        for _ in range(5):
            engine.stop()
            times.append(ms(engine.start))
    line("serve, to its link", f"{median(times):.0f}")
