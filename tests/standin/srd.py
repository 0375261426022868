"""Stored dnd5e documents from the SRD files. Every call returns its own copy."""

import copy
import gzip
import json
import os
from functools import cache
from pathlib import Path
from typing import Any

Data = dict[str, Any]


def folder() -> Path:
    return Path(os.environ.get("ROUNDKEEPER_SRD") or Path(__file__).resolve().parents[3] / "shared" / "srd")


def available() -> bool:
    return (folder() / "monsters-2024.jsonl.gz").is_file()


@cache
def _read(name: str) -> list[Data]:
    with gzip.open(folder() / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def load(name: str) -> list[Data]:
    """Return a whole file, such as ``monsters-2024``."""
    return copy.deepcopy(_read(name))


def _find(file: str, name: str) -> Data:
    for document in _read(file):
        if name in (document["name"], document["_id"]):
            return copy.deepcopy(document)
    raise KeyError(f"{file} has no {name!r}")


def monster(name: str, edition: str = "2024") -> Data:
    return _find(f"monsters-{edition}", name)


def item(name: str, edition: str = "2024") -> Data:
    return _find(f"items-{edition}", name)


def spell(name: str, edition: str = "2024") -> Data:
    return _find(f"spells-{edition}", name)


def feature(name: str, edition: str = "2024") -> Data:
    return _find(f"features-{edition}", name)


def hero(name: str, level: int = 1, edition: str = "2024") -> Data:
    """Return a hero by first name; the 2014 names go on with a race and class in brackets."""
    for document in _read(f"heroes-{edition}"):
        levels = sum(owned["system"]["levels"] for owned in document["items"] if owned["type"] == "class")
        if levels == level and name in (document["name"], document["name"].split(" (")[0]):
            return copy.deepcopy(document)
    raise KeyError(f"heroes-{edition} has no {name!r} of level {level}")
