"""Every Python block in the manual runs, and every link leads somewhere."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys

import pytest
from builders import ROOT, sized

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Pages that open a window play a moment in it, and go on.
BRIEFLY = """\
import pyglet
pyglet.clock.schedule_interval(lambda _: pyglet.app.exit(), 0.3)
"""


def script(page):
    """A page's blocks are one program, from top to bottom."""
    return "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))


PLAIN = [page for page in PAGES if script(page) and not re.search("View|gym", script(page))]


@pytest.mark.parametrize(
    "page",
    sized([*PLAIN[:2], ROOT / "docs" / "tutorial.md"], [p for p in PAGES if script(p)]),
    ids=lambda page: page.name,
)
def test_the_code_on_a_page_runs(page, tmp_path, request):
    code, environment = script(page), {"PYTHONPATH": str(ROOT), "SDL_VIDEODRIVER": "dummy"}
    for module in re.findall(
        r"^(?:import|from) (pygame|gymnasium|distributed|pytiled_parser|PIL|shapely)", code, re.M
    ):
        if not importlib.util.find_spec(module):
            pytest.skip(f"needs {module}")
    if re.search(r"View\(|pyglet", code):
        code, environment["DISPLAY"] = BRIEFLY + code, request.getfixturevalue("x_display")
    shutil.copy(ROOT / "docs" / "level.tmx", tmp_path)
    (tmp_path / "page.py").write_text(code, "utf-8")
    done = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "page.py"],
        cwd=tmp_path,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    if page.name in ("README.md", "tutorial.md"):  # they show what they print
        shown = re.findall(r"```text\n(.*?)```", page.read_text("utf-8"), re.S)
        assert done.stdout == "".join(shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_every_page(page):
    links = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text("utf-8")
