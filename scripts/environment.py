"""The checkout's own Python environment, in ``.venv``."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / "python"


def install() -> None:
    """Make the environment, and install the project into it. That builds the module anew."""
    if not VENV.exists():
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "--editable", ".[dev]"], cwd=ROOT, check=True)


def enter() -> None:
    """Run the calling script again in the environment, unless it runs there already."""
    if Path(sys.prefix).resolve() == VENV.resolve():
        return
    install()
    try:
        sys.exit(subprocess.call([PYTHON, *sys.argv]))
    except KeyboardInterrupt:
        sys.exit(130)
