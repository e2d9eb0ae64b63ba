"""Finalisers and signals may come at any moment. Each test runs in a new interpreter."""

import os

import pytest
from builders import python, sized

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

# `in_the_engine` acts just as the next solve enters C.
IN_THE_ENGINE = """
import signal, sys
def in_the_engine(act):
    def watch(frame, event, _):
        if event == "c_call" and getattr(_, "__name__", "") == "cpSpaceStep":
            sys.setprofile(None)
            act()
    sys.setprofile(watch)
world = floored()
box(world)
"""


def test_finalisers_may_use_a_world_that_is_being_collected():
    code = """
        import gc
        left = []
        class Entity:
            def __init__(self, world, x):
                self.world, self.body = world, box(world, x, user_data=self)
            def __del__(self):
                self.world.remove(self.body)
                self.world.step()
                left.append(len(self.world.bodies))
        def script(world, body):
            try:
                yield
            finally:
                world.remove(body)
                left.append(len(world.bodies))
        world = floored()
        for x in range(3):
            Entity(world, 2 * x)
        body = box(world, 9)
        body.user_data = script(world, body)
        next(body.user_data)
        world.step()
        del world, body
        gc.collect()
        print(left)
    """
    assert python(code) == "[3, 2, 1, 0]\n"


def test_finalisers_that_remove_bodies_wait_for_the_call_under_way():
    code = """
        import gc, weakref
        world, sprites = floored({"events": True}), []
        class Sprite:
            def __init__(self, x):
                self.cycle = self
                weakref.finalize(self, world.remove, box(world, x))
        gc.set_threshold(5, 1, 10**6)
        for i in range(200):
            sprites = [*sprites[-9:], Sprite(i % 20 * 2)]
            world.step()
            world.cast_ray_all((-1, 0.5), (1, 0))
        gc.collect()
        print(len(world.bodies), gc.isenabled())
    """
    assert python(code) == "10 True\n"


def test_a_collector_that_was_turned_off_stays_off():
    assert python("import gc; gc.disable(); floored().step(); print(gc.isenabled())") == "False\n"


@pytest.mark.sample(0)
@posix
def test_a_timeout_at_any_moment_leaves_ctrl_c_working():
    code = """
        import signal
        def timeout(*_):
            raise TimeoutError
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGALRM, timeout)
        world, caught = floored(allow_sleep=False), 0
        box(world)
        for i in range(500):
            try:
                signal.setitimer(signal.ITIMER_REAL, 5e-4 + i * 1e-6)
                world.run(1000)
            except TimeoutError:
                pass
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                caught += 1
        print(caught)
    """
    assert python(code) == "500\n"


@posix
def test_two_signals_in_one_step_both_arrive_after_it_though_the_first_raises():
    code = """
def handle(number, _):
    print(number == signal.SIGTERM, world.time > 0)
    raise TimeoutError
numbers = signal.SIGALRM, signal.SIGTERM
for number in numbers:
    signal.signal(number, handle)
in_the_engine(lambda: [signal.raise_signal(number) for number in numbers])
try:
    world.step()
except TimeoutError:
    print("raised")
"""
    assert python(IN_THE_ENGINE + code) == "False True\nTrue True\nraised\n"


@posix
def test_a_step_keeps_faulthandler_registered():
    code = """
        import faulthandler, signal, sys
        signal.signal(signal.SIGTERM, lambda *_: None)
        faulthandler.register(signal.SIGTERM, sys.stdout)
        floored().step()
        signal.raise_signal(signal.SIGTERM)
    """
    assert "most recent call first" in python(code)


def test_ctrl_c_is_never_swallowed_while_contacts_are_read():
    code = """
        import signal, sys
        signal.signal(signal.SIGINT, signal.default_int_handler)
        world = floored()
        crate = box(world)
        world.step()
        sent = caught = 0
        def interrupt(*_):
            global countdown, sent
            countdown -= 1
            if not countdown:
                sent += 1
                signal.raise_signal(signal.SIGINT)
        for countdown in range(1, 300):
            try:
                sys.setprofile(interrupt)
                crate.contacts
                sys.setprofile(None)
            except KeyboardInterrupt:
                caught += 1
        print(sent > 20, sent - caught)
    """
    assert python(code) == "True 0\n"


@pytest.mark.sample(0)
@posix
def test_a_step_keeps_the_flag_that_restarts_system_calls():
    code = """
        import ctypes, os, signal, threading, time
        signal.signal(signal.SIGUSR1, lambda *_: None)
        signal.siginterrupt(signal.SIGUSR1, False)
        floored().step()
        reader, writer = os.pipe()
        def disturb():
            for _ in range(20):
                time.sleep(0.005)
                signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
            os.write(writer, b"x")
        threading.Thread(target=disturb).start()
        print(ctypes.CDLL(None).read(reader, ctypes.create_string_buffer(1), 1))
    """
    assert python(code) == "1\n"  # an interrupted read would give -1


def test_every_edit_is_whole_or_not_made_whenever_ctrl_c_comes():
    found = f"[e for e in moments.EDITS if moments.broken_moments(e, {sized(4, 1.25)})]"
    code = f"import moments; print({found})"
    assert python(code) == "[]\n"


# A call is under way in another thread, from `inside` until `go`.
IN_ANOTHER_THREAD = """
import gc, os, threading
inside, go, world = threading.Event(), threading.Event(), floored()
def wait(_):
    inside.set()
    return go.wait(10)
thread = threading.Thread(target=lambda: world.intersect_point((0, -1), predicate=wait))
def collects():
    before = sum(each["collections"] for each in gc.get_stats())
    litter = [[] for _ in range(1_000_000)]
    return sum(each["collections"] for each in gc.get_stats()) > before
thread.start()
inside.wait(10)
"""


@pytest.mark.sample(0)
@posix
def test_a_child_forked_during_a_call_collects_its_garbage():
    code = """
if not (child := os.fork()):
    os._exit(collects())
go.set()
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""
    assert python(IN_ANOTHER_THREAD + code, "-Wignore") == "1\n"


def test_what_the_user_does_to_the_collector_during_a_call_stays():
    code = """
gc.disable(), gc.set_threshold(123), go.set(), thread.join()
print(gc.isenabled(), gc.get_threshold()[0])
"""
    assert python(IN_ANOTHER_THREAD + code) == "False 123\n"


@pytest.mark.sample(0)
def test_the_collector_runs_again_after_calls_in_many_threads():
    code = """
import sys
go.set(), thread.join(), sys.setswitchinterval(1e-6)
def poke():
    crate = box(floored())
    for i in range(3000):
        crate.linvel = (i, 0)
threads = [threading.Thread(target=poke) for _ in range(4)]
[each.start() for each in threads], [each.join() for each in threads]
print(collects())
"""
    assert python(IN_ANOTHER_THREAD + code) == "True\n"


@posix
def test_a_step_on_the_deep_stack_ends_before_an_exception_that_interrupts_it():
    """SIGWINCH is not held back. NumPy's warnings must stay off in the other thread too."""
    code = """
        import signal, sys, threading, time
        from bodies._munk import deep_stack as stack
        stack._SAFE_ON_MAIN = stack._SAFE_ELSEWHERE = 0
        def resize(*_):
            raise TimeoutError
        def dawdle(frame, event, function):
            if event == "c_call" and function.__name__ == "cpSpaceStep":
                for _ in range(3):
                    signal.pthread_kill(threading.main_thread().ident, signal.SIGWINCH)
                    time.sleep(0.02)
        signal.signal(signal.SIGWINCH, resize)
        threading.setprofile(dawdle)
        world = floored()
        crate, faller = box(world), box(world, 5, 5)
        try:
            world.step()
        except TimeoutError:
            print(world.time > 0, faller.linvel.y < 0)
    """
    assert python(code, "-Werror") == "True True\n"
