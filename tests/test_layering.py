"""Each room uses only those above it, as docs/architecture.md shows them."""

import ast
import re
from graphlib import TopologicalSorter

import pytest
from builders import ROOT

PACKAGE = ROOT / "bodies"
SOURCES = sorted(PACKAGE.rglob("*.py"))
# The classes that name each other in their annotations, and may import each other for that alone.
ANNOTATIONS = {
    "collider": {"body"},
    "contacts": {"body", "collider"},
    "body": {"joints"},
}
ENGINE_ONLY = r"\b(ffi|lib)\.|table\.(idle|island|space|shapes|arbiters|velocity_func|pointers?)\b"


def rooms():
    """The number of each module or folder's row in the manual's table."""
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    table = page.split("## The rooms")[1].split("\n## ")[0]
    cells = [line.split("|")[1] for line in table.splitlines() if line.startswith("| `")]
    return {name: row for row, cell in enumerate(cells) for name in re.findall(r"`(\w+)", cell)}


def name_of(path):
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts)


def room_of(module):
    return module.split(".")[0]


def imports(path):
    """Each dotted name that a file imports anywhere, and whether it is for annotations alone."""
    package, tree = path.relative_to(ROOT).parts[:-1], ast.parse(path.read_text("utf-8"))
    guards = [n for n in tree.body if isinstance(n, ast.If) and "TYPE_CHECKING" in ast.dump(n.test)]
    for node in ast.walk(tree):
        type_only = any(node in guard.body for guard in guards)
        if isinstance(node, ast.Import):
            yield from ((alias.name, type_only) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else ()
            module = [*base, *filter(None, [node.module])]
            yield from ((".".join([*module, alias.name]), type_only) for alias in node.names)


def own_imports(path):
    """The package's modules that a file needs, less those that `ANNOTATIONS` allows."""
    modules = set(map(name_of, SOURCES))
    for name, type_only in imports(path):
        if name.startswith("bodies."):
            name = name.removeprefix("bodies.")
            module = name if name in modules else name.rpartition(".")[0]
            if not (type_only and module in ANNOTATIONS.get(name_of(path), ())):
                yield module


each_source = pytest.mark.parametrize("path", SOURCES, ids=name_of)


def test_the_manual_names_every_room():
    assert set(rooms()) == {room_of(name_of(path)) for path in SOURCES}


def test_no_modules_form_a_cycle():
    graph = {name_of(path): set(own_imports(path)) for path in SOURCES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(SOURCES)


@each_source
def test_imports_point_up_the_table(path):
    rows = rooms()
    own = rows[room_of(name_of(path))]
    assert [module for module in own_imports(path) if rows[room_of(module)] > own] == []


@each_source
def test_the_engine_stays_in_its_room(path):
    room, names = room_of(name_of(path)), [name for name, _ in imports(path)]
    if room != "view":
        assert not [name for name in names if name.startswith("pyglet")]
    if room != "_engine":
        assert not [name for name in names if re.match(r"pymunk(?!\.Vec2d)|.*\.native", name)]
        assert not re.search(ENGINE_ONLY + r"|arbiter\.\w", path.read_text("utf-8"))
    if room not in ("_engine", "_state", "_step", "_character"):
        assert not [name for name in names if name.startswith("bodies._engine")]


@each_source
def test_nothing_reaches_into_a_world(path):
    reaches = re.findall(r"\bworld\._\w+", path.read_text("utf-8"))
    assert name_of(path) == "world" or reaches == ["world._world_state"] * (path.stem == "_handle")


@each_source
def test_every_class_says_what_it_is_for(path):
    classes = [n for n in ast.walk(ast.parse(path.read_text("utf-8"))) if type(n) is ast.ClassDef]
    assert [node.name for node in classes if not ast.get_docstring(node)] == []


@pytest.mark.parametrize("path", sorted((ROOT / "demos").glob("*.py")), ids=lambda path: path.name)
def test_demos_use_only_the_public_api(path):
    assert not [name for name, _ in imports(path) if re.match(r"pyglet|pymunk|bodies.*\._", name)]
    assert not re.search(r"\w\._[a-z]", path.read_text(encoding="utf-8"))
