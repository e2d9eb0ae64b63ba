"""Time several contenders in turns, so that a busy machine slows them all alike."""

import gc
import statistics
import time
from collections.abc import Callable, Mapping

Clock = Callable[[], float]
Times = tuple[float, float]  # ours and the other's


def race(
    contenders: Mapping[str, Callable[[], object]],
    calls: int,
    rounds: int,
    clock: Clock = time.process_time,
) -> dict[str, float]:
    """Each contender's median CPU seconds for one call."""
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    gc.collect()
    gc.freeze()  # or one contender's garbage collection would walk the others' objects
    for _ in range(rounds):
        for name, call in contenders.items():
            start = clock()
            for _ in range(calls):
                call()
            samples[name].append((clock() - start) / calls)
    gc.unfreeze()
    return {name: statistics.median(times) for name, times in samples.items()}


def duel(
    ours: Callable[[], object],
    theirs: Callable[[], object],
    calls: int = 20,
    clock: Clock = time.process_time,
) -> Times:
    times = race({"ours": ours, "theirs": theirs}, calls, 15, clock)
    return times["ours"], times["theirs"]


def duration(seconds: float) -> str:
    if seconds >= 0.9995:
        return f"{seconds:.3g} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 0.9995e-3 else f"{seconds * 1e6:.3g} µs"
