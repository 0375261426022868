"""A stand-in for Foundry VTT, written from public facts. See README.md."""

from .switches import FAULTS, SWITCHES
from .world import World

__all__ = ["FAULTS", "SWITCHES", "World"]
