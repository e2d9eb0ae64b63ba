"""Set up .venv if need be, then run a demo or the tests in it.

python3 run.py demo [NAME] [options]
python3 run.py test [pytest options]
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
MODULES = {"demo": "bodies.demos", "test": "pytest"}


def set_up() -> None:
    """Install the project, unless that was done since pyproject.toml last changed."""
    stamp, wanted = VENV / "installed.toml", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {VENV} ...", flush=True)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([PYTHON, "-m", "pip", "install", "-q", "-e", ".[test]"], cwd=ROOT):
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_bytes(wanted)


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[1] not in MODULES:
        sys.exit(__doc__)
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        sys.exit("bodies needs Python 3.11 or later.")
    set_up()
    folder = ROOT if sys.argv[1] == "test" else None
    try:
        return subprocess.call([PYTHON, "-m", MODULES[sys.argv[1]], *sys.argv[2:]], cwd=folder)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
