"""The three rules of docs/architecture.md."""

import ast
import re
from functools import cache
from graphlib import TopologicalSorter

from builders import ROOT

PACKAGE = ROOT / "bodies"
SOURCES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): path
    for path in sorted(PACKAGE.rglob("*.py"))
}
ENGINE_ONLY = r"\b(ffi|lib)\.|table\.(idle|island|space|shapes|arbiters|pointers?)\b|arbiter\.\w"


LAYERS = [  # each imports only from itself and from those before it
    "errors _base angles",
    "_geometry shapes joint_specs bounds fluid events contacts stats",
    "_munk",
    "_model _joints _queries _solver _sweep _scalar",
    "_features",
    "_sim",
    "_tools _character _save _handle _members _spread body_type body collider joints projectiles "
    "queries group joint_group character checkpoint outlines",
    "world __init__",
    "view",
]


def top_of(module):
    return module.split(".")[0]


@cache
def nodes(path):
    return list(ast.walk(ast.parse(path.read_text("utf-8"))))


def imports(path):
    """Each dotted name that a file imports, but for annotations alone."""
    package, tree = path.relative_to(ROOT).parts[:-1], nodes(path)[0]
    guards = [
        n for n in tree.body if isinstance(n, ast.If) and "TYPE_CHECKING" in ast.unparse(n.test)
    ]
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not any(node in each.body for each in guards):
            base = package[: len(package) - node.level + 1] if node.level else ()
            module = [*base, *filter(None, [node.module])]
            yield from (".".join([*module, alias.name]) for alias in node.names)


def own_imports(path):
    names = [name.removeprefix("bodies.") for name in imports(path) if name.startswith("bodies.")]
    return {name if name in SOURCES else name.rpartition(".")[0] for name in names}


def test_imports_point_to_earlier_layers_and_form_no_cycle():
    rows = {name: row for row, names in enumerate(LAYERS) for name in names.split()}
    graph = {name: own_imports(path) for name, path in SOURCES.items()}
    assert set(rows) == set(map(top_of, SOURCES))
    assert [(a, b) for a in graph for b in graph[a] if rows[top_of(b)] > rows[top_of(a)]] == []
    assert len(list(TopologicalSorter(graph).static_order())) == len(SOURCES)


def test_no_private_module_hides_a_cycle_behind_a_type_only_import():
    private = [
        path for name, path in SOURCES.items() if name.startswith("_") and name != "__init__"
    ]
    assert not [
        path.name
        for path in private
        if re.search("TYPE_CHECKING:\n +from", path.read_text("utf-8"))
    ]


def test_pymunk_and_pyglet_stay_behind_their_walls():
    for name, path in SOURCES.items():
        used, text = "\n".join(imports(path)), path.read_text("utf-8")
        if top_of(name) != "view":
            assert "pyglet" not in used, name
        if top_of(name) != "_munk":
            assert not re.search(r"pymunk(?!\.Vec2d)", used), name
            assert not re.search(ENGINE_ONLY, text), name
        if not name.startswith("_") or name in ("_handle", "_members", "_spread"):
            assert "bodies._munk" not in used, name


def test_only_sim_of_reaches_into_a_world_and_demos_into_nothing():
    for name, path in SOURCES.items():
        reaches = re.findall(r"\bworld\._\w+", path.read_text("utf-8"))
        assert name == "world" or reaches == ["world._sim"] * (name == "_handle"), name
    for path in (ROOT / "demos").glob("*.py"):
        assert not [name for name in imports(path) if re.match(r"pyglet|pymunk|bodies.*\._", name)]
        assert not re.search(r"\w\._[a-z]", path.read_text("utf-8")), path.name


def test_every_class_says_what_it_is_for():
    classes = [n for path in SOURCES.values() for n in nodes(path)]
    assert [n.name for n in classes if type(n) is ast.ClassDef and not ast.get_docstring(n)] == []
