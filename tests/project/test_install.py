"""Installed outside the checkout, the package is whole and alone. It needs a package index."""

import os
import shutil
import subprocess
import sys

import pytest
from builders import ROOT

pytestmark = pytest.mark.sample(0)


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demos_run_from_an_installed_copy(source, tmp_path):
    copy, venv = tmp_path / "source", tmp_path / "venv"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__py*"))
    run(sys.executable, "-m", "venv", venv, cwd=tmp_path)
    scripts = venv / ("Scripts" if os.name == "nt" else "bin")
    if source == "wheel":
        run(scripts / "pip", "wheel", "--no-deps", copy, cwd=tmp_path)
        (wanted,) = tmp_path.glob("*.whl")
    else:
        author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        for arguments in (("init",), ("add", "."), (*author, "commit", "-m", "copy")):
            run("git", *arguments, cwd=copy)
        wanted = "git+" + copy.as_uri()
    run(scripts / "pip", "install", wanted, cwd=tmp_path)
    shutil.rmtree(copy, ignore_errors=True)

    assert "teleport" in run(scripts / "bodies-demo", "platform", "--headless", cwd=tmp_path)
    assert "passed" in run(scripts / "bodies-demo", "bullets", "--headless", cwd=tmp_path)
    code = "from importlib.metadata import files; print(*files('bodies'))"
    files = run(scripts / "python", "-c", code, cwd=tmp_path).split()
    tops = {name.split("/")[0] for name in files if not name.startswith(("..", "bodies-"))}
    assert tops == {"bodies"} and "bodies/py.typed" in files
