"""An engine whose structs are not the ones that we share memory with is refused at import."""

import re
import subprocess
import sys
from textwrap import dedent

import pytest
from builders import ROOT, python

from bodies._munk import layout, names, verify

# The fields that only hold the others apart.
UNUSED = {
    "BODY_FIELDS": "force torque user_data",
    "SPACE_FIELDS": "settings persistence user_data static roused trees "
    "pooled_arbiters buffers locked handlers handler_types handler_functions",
}


def test_another_version_is_taken_if_nothing_has_moved():
    code = "import pymunk; pymunk.version = '9.0.0'; import bodies; bodies.World().step()"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


@pytest.mark.sample(1)
@pytest.mark.parametrize(
    "change",
    ["lambda space, dt: None", "lambda space, dt: real.cpSpaceStep(space, 2 * dt)", "None"],
)
def test_an_engine_that_steps_otherwise_is_refused(change):
    code = f"""
        from bodies._munk import verify
        real = verify.lib
        class Changed:
            def __getattr__(self, name):
                return {change} if name == "cpSpaceStep" else getattr(real, name)
        verify.lib, verify.layouts_match = Changed(), lambda: True
        try:
            print(verify.is_sound())
        except TypeError:
            print(False)
    """
    assert python(code) == "False\n"


def test_an_engine_that_skips_its_solver_when_it_finds_no_work_is_refused(monkeypatch):
    class Lazy:
        def __getattr__(self, name):
            return getattr(layout.lib, name)

        def cpSpaceStep(self, space, dt):
            if not layout.lib.cpSpaceGetShapeIDCounter(space):
                layout.lib.cpSpaceSetIterations(space, 1)
                layout.record_at(space)["iterations"] = 0
            layout.lib.cpSpaceStep(space, dt)

    monkeypatch.setattr(verify, "lib", Lazy())
    assert verify.steps_as_expected() and not verify.is_sound()


def test_every_name_of_the_library_that_is_used_is_looked_up_at_import():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "bodies").rglob("*.py"))
    optional = {"cpSpaceSetContactSolver"}
    assert set(re.findall(r"\blib\.(\w+)", source)) - optional <= set(names.NAMES)


@pytest.mark.parametrize("gone", ["cpSpaceEachCachedArbiter", "DoNothing"])
def test_a_pymunk_that_lacks_a_name_is_refused_with_the_remedy(gone):
    code = f"""
        import types, pymunk
        from pymunk import _chipmunk_cffi as module
        kept = {{n: getattr(module.lib, n) for n in dir(module.lib) if n != "{gone}"}}
        module.lib = types.SimpleNamespace(**kept)
        try:
            import bodies
        except ImportError as error:
            print(error)
    """
    done = subprocess.run([sys.executable, "-c", dedent(code)], cwd=ROOT, capture_output=True)
    assert b"pip install pymunk==7.4.0" in done.stdout


@pytest.mark.sample(1)
@pytest.mark.parametrize("struct", UNUSED)
def test_every_shift_or_swap_of_a_field_in_use_is_noticed(struct):
    code = f"""
        from itertools import combinations
        import numpy as np
        from bodies._munk import layout as native, verify as proof

        true = native.{struct}
        used = [name for name, _ in true if name not in {UNUSED[struct].split()}]

        def offsets(fields):
            layout = np.dtype(fields, align=True)
            return [layout.fields[name][1] for name in used]

        changes = [[*true[:i], ("new", float), *true[i:]] for i in range(len(true))]
        for i, j in combinations(range(len(true)), 2):
            changes.append(fields := list(true))
            fields[i], fields[j] = fields[j], fields[i]
        changes = [fields for fields in changes if offsets(fields) != offsets(true)]
        assert proof.layouts_match() and len(changes) > len(true)
        for native.{struct} in changes:
            if proof.layouts_match():
                print([new for new, old in zip(native.{struct}, true) if new != old])
    """
    assert python(code) == ""


def test_every_shift_of_a_field_of_a_constraint_or_a_shape_is_noticed():
    code = """
        from bodies._munk import layout as native, verify as proof

        for words in (native.CONSTRAINT_WORDS, native.ROW_WORDS, native.DAMPER_WORDS):
            for name, true in list(words.items()):
                for words[name] in (true - 2, true - 1, true + 1):
                    if proof.layouts_match():
                        print(name)
                words[name] = true
        assert proof.layouts_match()
        native.SHAPE_NOTES += 8
        assert not proof.layouts_match()
    """
    assert python(code) == ""
