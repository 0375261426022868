"""The world's documents, and the writes that change them. No I/O."""

import copy
import secrets
import string
from typing import Any

Data = dict[str, Any]

TOP_LEVEL = ("User", "Setting", "Actor", "Item", "Scene", "Combat", "ChatMessage", "JournalEntry")
EMBEDDED = {
    "Actor": {"items": "Item", "effects": "ActiveEffect"},
    "Item": {"effects": "ActiveEffect"},
    "Scene": {"tokens": "Token"},
    "Combat": {"combatants": "Combatant", "groups": "CombatantGroup"},
    "JournalEntry": {"pages": "JournalEntryPage"},
}


class RefusedError(Exception):
    """The server turned a write down. The sender is shown the message."""


def random_id() -> str:
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(16))


def find(rows: list[Data], id_: str | None) -> Data | None:
    return next((row for row in rows if row["_id"] == id_), None)


def require(rows: list[Data], name: str, id_: str) -> Data:
    row = find(rows, id_)
    if row is None:
        raise RefusedError(f'{name} "{id_}" does not exist!')
    return row


def fill_ids(name: str, data: Data) -> Data:
    data["_id"] = data.get("_id") or random_id()
    for field, child in EMBEDDED.get(name, {}).items():
        for row in data.setdefault(field, []):
            fill_ids(child, row)
    return data


def merge(target: Data, changes: Data, name: str = "") -> None:
    """Objects merge deeply, arrays are replaced, embedded documents merge by id."""
    for key, value in changes.items():
        if child := EMBEDDED.get(name, {}).get(key):
            for entry in value:
                if (row := find(target.setdefault(key, []), entry["_id"])) is None:
                    target[key].append(row := {})
                merge(row, entry, child)
        elif key.startswith("-="):
            target.pop(key[2:], None)
        elif key.startswith("=="):
            target[key[2:]] = copy.deepcopy(value)
        elif isinstance(value, dict):
            if not isinstance(target.get(key), dict):
                target[key] = {}
            merge(target[key], value)
        else:
            target[key] = copy.deepcopy(value)


class Store:
    def __init__(self) -> None:
        self.documents: dict[str, list[Data]] = {name: [] for name in TOP_LEVEL}
        self.time = 0

    def actor_of(self, token: Data) -> Data | None:
        return find(self.documents["Actor"], token.get("actorId"))

    def token_of(self, combatant: Data) -> Data | None:
        scene = find(self.documents["Scene"], combatant.get("sceneId"))
        return find(scene["tokens"], combatant.get("tokenId")) if scene else None

    def locate(self, path: list[list[str]], name: str) -> tuple[list[Data], list[Data]]:
        """Return the ancestors named by ``path`` and the rows of type ``name`` that the last one holds."""
        ancestors: list[Data] = []
        holder = ""
        for step, id_ in [*path, [name, ""]]:
            if not holder:
                rows = self.documents[step]
            elif holder == "Token":
                rows = [self._synthetic(ancestors[-1])]
            else:
                field = next(field for field, child in EMBEDDED[holder].items() if child == step)
                rows = ancestors[-1].setdefault(field, [])
            if id_:
                ancestors.append(require(rows, step, id_))
            holder = step
        return ancestors, rows

    def _synthetic(self, token: Data) -> Data:
        """An unlinked token's actor, as far as a write needs it: the delta, with the base actor's rows filled in."""
        base = require(self.documents["Actor"], "Actor", token["actorId"])
        delta = {**copy.deepcopy(token.get("delta") or {}), "_id": base["_id"]}
        for field in EMBEDDED["Actor"]:
            own = delta.get(field, [])
            inherited = [copy.deepcopy(row) for row in base[field] if not find(own, row["_id"])]
            delta[field] = inherited + [row for row in own if not row.get("_tombstone")]
        return delta

    def _keep_delta(self, token: Data, actor: Data) -> Data:
        base = require(self.documents["Actor"], "Actor", token["actorId"])
        for field in EMBEDDED["Actor"]:
            gone = [
                {"_id": row["_id"], "_tombstone": True} for row in base[field] if not find(actor[field], row["_id"])
            ]
            actor[field] = [row for row in actor[field] if row != find(base[field], row["_id"])] + gone
        token["delta"] = actor
        return actor

    def write(self, request: Data) -> Data:
        """Apply a request, whole or not at all, and return what every client is told."""
        name, action, data, options = (request[key] for key in ("document", "action", "data", "options"))
        path = request["path"]
        ancestors, rows = self.locate(path, name)
        if action == "create":
            data = [fill_ids(name, {**row, "_id": row.get("_id") if options.get("keepId") else None}) for row in data]
            if taken := [row["_id"] for row in data if find(rows, row["_id"])]:
                raise RefusedError(f"The _id [{taken[0]}] already exists within the {name} collection")
            rows.extend(copy.deepcopy(data))
        elif action == "update":
            for row, changes in [(require(rows, name, changes["_id"]), changes) for changes in data]:
                merge(row, changes, name)
        else:
            for row in [require(rows, name, id_) for id_ in data]:
                rows.remove(row)

        result = {**request, "data": data}
        if name == "Combatant":
            # The sender works out the turn pointer; the server only stores it.
            if "combatTurn" in options:
                ancestors[-1]["turn"] = options["combatTurn"]
            if "combatRound" in options:
                ancestors[-1]["round"] = options["combatRound"]
        if name == "Combat" and action != "delete":
            for active in [row["_id"] for row in data if row.get("active")]:
                for combat in rows:
                    combat["active"] = combat["_id"] == active
        if len(path) >= 2 and path[1][0] == "Token":
            result["delta"] = self._keep_delta(ancestors[1], ancestors[2] if len(path) > 2 else rows[0])
        return result
