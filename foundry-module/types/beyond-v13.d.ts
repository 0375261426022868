/** The few calls that Foundry's v13 typings lack: v14's, dnd5e's and Dice So Nice's. Each may be absent. */
import type { AnyObject } from "fvtt-types/utils";

declare global {
  namespace V14 {
    interface Effect {
      duration: { startTime?: number | null; value?: number | null; units?: string; expiry?: string | null };
      start?: { combat?: RK.Fight | null; round?: number | null } | null;
      isExpiryEvent?(event: string, context?: { combat?: RK.Fight; round?: number }): boolean;
    }
  }

  namespace Dnd5e {
    interface Actor {
      getInitiativeRollConfig?(): {
        parts: string[];
        data: Record<string, unknown>;
        options: Record<string, unknown>;
      } | null;
    }
    interface Combatant {
      recoverCombatUses?(periods: string[]): Promise<void>;
    }
    type Groups = Map<string, { combatants: RK.Fighter[] }>;
    interface Combat {
      createGroups?(): Groups;
    }
  }

  namespace DiceSoNice {
    interface Game {
      dice3d?: { showForRoll(roll: Roll<AnyObject>, user: User.Implementation, synchronize: boolean): Promise<boolean> };
    }
  }
}
