"""What a test can vary. README.md says what each name means."""

# Facts about Foundry that no public source confirms. The first value is the default.
SWITCHES: dict[str, tuple[object, ...]] = {
    "ending_combatant": ("id", "index"),
    "null_to_first_turn": ("start", "none"),
    "round_events_on_null_turn": (True, False),
    "null_round_skips_turns": (False, True),
    "combatants_update_sorts": (True, False),
    "combat_turn_fires_events": (True, False),
    "new_occupant_fires_events": (False, True),
    "delete_last_current": ("wrap", "clamp"),
    "defeated_counts_status": (True, False),
    "partial_render_keeps_nodes": (True, False),
    "row_menu_hook": ("getCombatantContextOptions", "getCombatTrackerContextOptions"),
}

# Each breaks a confirmed behaviour.
FAULTS = frozenset({"drop-options", "ignore-combatants", "ignore-keep-id", "ignore-pre-update"})

EXTRAS = frozenset({"midi", "rsr", "dice-so-nice", "carousel"})
