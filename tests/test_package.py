"""The layout of the package, and its documentation."""

import ast
import doctest
import importlib
import inspect
import pkgutil
import re

import pytest
from builders import ROOT, python

import bodies as bd
import bodies.view

# A module imports only from its own line or from those above it, but for type annotations.
LAYERS = [
    "errors _base angles",
    "_geometry shapes joint_specs",
    "_engine",
    "_handle events collider contacts body_type _forces _setup body joints",
    "_touches _rules _motion _ccd queries projectiles bounds group _snapshot",
    "world",
    "_surroundings character",
    "__init__",
    "view",
]
SOURCES = sorted((ROOT / "bodies").rglob("*.py"))


def imports(path):
    """The dotted names that a file imports when it is loaded."""
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else ()
            module = [*base, *filter(None, [node.module])]
            yield from (".".join([*module, alias.name]) for alias in node.names)


def layer(name):
    return next(number for number, names in enumerate(LAYERS) if name in names.split())


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: str(path.relative_to(ROOT)))
def test_imports_point_one_way(path):
    own = path.relative_to(ROOT / "bodies").parts[0].removesuffix(".py")
    for name in imports(path):
        top, second, *_ = [*name.split("."), ""]
        assert top != "pyglet" or own == "view"
        assert top != "pymunk" or second == "Vec2d" or path.name in ("native.py", "proof.py")
        assert "_engine.native" not in name or own == "_engine"
        assert top != "bodies" or layer(second) <= layer(own)


@pytest.mark.parametrize("path", sorted((ROOT / "demos").glob("*.py")), ids=lambda path: path.name)
def test_demos_use_only_the_public_api(path):
    assert not [name for name in imports(path) if re.match(r"pyglet|pymunk|bodies.*\._", name)]
    assert not re.search(r"\w\._[a-z]", path.read_text(encoding="utf-8"))


def test_importing_needs_no_opengl():
    code = "import sys; print('pyglet' in sys.modules); import bodies.view, demos; "
    code += "print([name for name in sys.modules if name.startswith(('pyglet.gl', 'pyglet.win'))])"
    assert python(code, DISPLAY="") == "False\n[]\n"


PUBLIC = {name: getattr(module, name) for module in (bd, bodies.view) for name in module.__all__}


@pytest.mark.parametrize("name", [name for name, value in PUBLIC.items() if callable(value)])
def test_every_public_name_is_documented(name):
    thing = PUBLIC[name]
    assert thing.__doc__ or name == "Color"
    for owner in inspect.getmro(thing) if inspect.isclass(thing) else ():
        for member, value in vars(owner).items() if owner.__module__.startswith("bodies") else ():
            if member[0] != "_" and not inspect.ismemberdescriptor(value):
                assert value is None or value.__doc__, f"{name}.{member}"


def test_every_object_has_a_useful_repr():
    world = bd.World()
    body, other = world.add_body("dynamic", bd.Ball(1), translation=(1, 2)), world.add_body("fixed")
    things = [body, *body.colliders, world.add_joint(bd.Rope(1), body, other), world.group([body])]
    things += [world.add_projectile((3, 4), (1, 0)), world, bd.Tiles([[1, 0]])]
    assert list(map(repr, things)) == [
        "<RigidBody 1: dynamic at (1, 2)>",
        "<Collider 2: Ball(radius=1.0) on body 1>",
        "<Joint 4: Rope between bodies 1 and 3>",
        "<BodyGroup of 1 bodies>",
        "<Projectile 5: at (3, 4)>",
        "<World at 0 s: 2 bodies, 1 colliders, 1 joints>",
        "Tiles(<2 by 1>, size=1.0)",
    ]


def test_docstring_examples_run():
    names = [found.name for found in pkgutil.walk_packages(bd.__path__, "bodies.")]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(result.failed for result in results) == 0 < sum(r.attempted for r in results)
