"""What the server lets a player write. Module code has no say here."""

from .store import Data, RefusedError, Store, find, require

ASSISTANT = 3
OWNER = 3
COMBAT_KEYS = {"_id", "round", "turn", "combatants"}
COMBATANT_KEYS = {"_id", "initiative", "flags", "system", "defeated"}


def check(store: Store, user: Data, request: Data) -> None:
    """Refuse the whole request if any part of it is not allowed."""
    if user["role"] >= ASSISTANT:
        return
    name, action = request["document"], request["action"]
    ancestors, rows = store.locate(request["path"], name)
    for entry in request["data"]:
        row = entry if action == "create" else require(rows, name, entry if action == "delete" else entry["_id"])
        changes = entry if action == "update" else {}
        if not _allowed(store, user, request, [*ancestors, row], changes):
            raise RefusedError(f"User {user['name']} lacks permission to {action} {name} [{row.get('_id')}]")


def _owns(user: Data, document: Data | None) -> bool:
    ownership = (document or {}).get("ownership") or {}
    return bool(ownership.get(user["_id"], ownership.get("default", 0)) >= OWNER)


def _may_edit(store: Store, user: Data, combatant: Data | None, changes: Data) -> bool:
    if combatant is None:
        return False
    return _owns(user, store.actor_of(store.token_of(combatant) or combatant)) and set(changes) <= COMBATANT_KEYS


def _allowed(store: Store, user: Data, request: Data, chain: list[Data], changes: Data) -> bool:
    name, action, row = request["document"], request["action"], chain[-1]
    root = request["path"][0][0] if request["path"] else name
    if name == "Combat":
        entries = changes.get("combatants", [])
        return (
            action == "update"
            and set(changes) <= COMBAT_KEYS
            and all(_may_edit(store, user, find(row["combatants"], entry["_id"]), entry) for entry in entries)
        )
    if name == "Combatant":
        return _may_edit(store, user, row, changes)
    if name == "CombatantGroup":
        return action == "update" and _owns(user, row)
    if name == "ChatMessage":
        return bool(row.get("author") == user["_id"])
    if name == "User":
        return action == "update" and row["_id"] == user["_id"] and "role" not in changes
    if len(chain) == 1 and action != "update":
        return False
    if root == "Scene":
        return len(chain) > 1 and (name != "Token" or action == "update") and _owns(user, store.actor_of(chain[1]))
    return _owns(user, chain[0])
