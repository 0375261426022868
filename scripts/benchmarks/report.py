"""Timing, and printing a ratio beside its goal."""

from collections.abc import Callable
from time import perf_counter


def ms(work: Callable[..., object], *arguments: object) -> float:
    """How long one call takes."""
    started = perf_counter()
    work(*arguments)
    return (perf_counter() - started) * 1000


def line(label: str, figures: str, goal: str = "", met: bool = True) -> None:
    """One row of the report."""
    verdict = f"  goal {goal}: {'met' if met else 'MISSED'}" if goal else ""
    print(f"  {label:<38}{figures}{verdict}", flush=True)
