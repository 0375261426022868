/** What the module stores, and what its tabs say to each other. */
import type * as wire from "./wire.js";

declare global {
  namespace RK {
    type Order = wire.Order;
    type Row = wire.Row;
    type Term = wire.Term;
    type Info = wire.Info;
    type Menu = wire.Menu;
    type Option = wire.Option;
    type Shape = wire.Shape;
    type Fields = wire.Fields;
    type Source = wire.Source;
    type Table = wire.Table;
    type Entry = wire.Entry;
    type World = wire.World;
    type Event = wire.Event;
    type Edit = wire.Edit;
    type Account = wire.Account;
    type Catalog = wire.Catalog;
    type Decided = wire.Decided;
    type Column = wire.Column;
    type FormField = wire.FormField;
    type Change = wire.Change;
    type Plan = wire.Plan & { split?: boolean };

    /** Each request's type, with its reply. */
    interface Replies {
      describe: wire.Catalog;
      decide: wire.Decided;
      amend: wire.Decided;
      offer: wire.Menus;
      price: wire.Prices;
      survey: wire.Sides;
      expire: wire.Endings;
      revise: wire.Form;
      compare: wire.Comparison;
    }
    type Request = Extract<wire.Message, { type: keyof Replies }>;
    type Message = wire.Message;

    type Fight = Combat.Implementation;
    type Fighter = Combatant.Implementation;

    /** One round. An order with no ruleset hands the tracker back to Foundry. */
    interface Round {
      order: Order;
      /** Rows that stand elsewhere for this round alone: [row, the row it follows], in the sequence made. */
      moves?: [string, string | null][];
      /** Rows below the current one that have had their turn. */
      done?: string[];
      /** Rows above the current one that have not. */
      owed?: string[];
      /** Those who were there when the round began, but had yet to declare. They are no latecomers. */
      early?: string[];
      /** Rows whose turn has started already, and was delayed. */
      delayed?: string[];
      /** While the table declares: last round's rows, which the tracker still shows. */
      line?: string[];
      /** For the history: the rows of those who left the fight in this round. */
      gone?: Row[];
      /** The engine did not answer, so this is last round's order. */
      stale?: boolean;
      /** Effects end at the round's boundary. */
      durations?: boolean;
      /** The combatants whose sheets have lair actions. */
      lairs?: string[];
    }

    /** Who is being asked to declare. */
    interface Asking {
      token: string;
      round: number;
      ids: string[];
      /** User ids, and "gm" for any GM. */
      ready: string[];
      deadline: number | null;
    }

    interface Ledger {
      accounts: Account[];
      /** There is play that the engine has not priced. */
      behind?: boolean;
    }

    /**
     * The Combat's flags. A record is one JSON text, so that Foundry replaces it whole, never merges or expands it,
     * and copies a long fight cheaply. An empty text is a record that was removed.
     */
    interface State {
      version?: number;
      /** The encounter's own choice. */
      ruleset?: string;
      /** The self-check's scratch fight: no cards, no panel. */
      quiet?: boolean;
      /** The round whose record ranks the tracker. */
      shown?: number;
      rounds?: Record<string, string>;
      plans?: Record<string, string>;
      menus?: Record<string, string>;
      events?: Record<string, Record<string, string>>;
      edits?: Record<string, Record<string, string>>;
      ledgers?: Record<string, string>;
      /** For the history, which outlasts a combatant. */
      names?: Record<string, string>;
      asking?: string;
      undo?: string;
      turnToken?: string;
      away?: string[];
      surprised?: string[];
      refilled?: string[];
      told?: string[];
    }

    /** The option that marks our own writes. */
    interface Mark {
      /** The rows whose dice were rolled just now. */
      rolled?: string[];
      /** A new round's order is in this write. */
      decided?: boolean;
      /** The current row changes with no turn ending. */
      handover?: boolean;
    }

    interface Stamp {
      combat: string;
      round: number;
      row: string;
      combatant: string;
      at: number;
    }

    /** What a tab asks of the conductor. From a player, every field is input. */
    interface Command {
      type: string;
      combat?: string;
      /** The round and the current row that the sender saw. */
      round?: number;
      row?: string | null;
      ids?: string[];
      combatant?: string;
      to?: number;
      turn?: number | null;
      timed?: boolean;
      extra?: Record<string, unknown>;
      again?: string[];
      all?: boolean;
      options?: string[];
      on?: boolean;
      value?: string;
      plan?: Plan;
      spend?: string;
      label?: string;
      cost?: number | null;
      request?: Request;
    }

    /** A command as the conductor runs it. */
    interface Job {
      id: string;
      combat: Fight;
      command: Command;
      user: User.Implementation;
      arrived: number;
    }

    interface HouseRule {
      id: string;
      toml: string;
      info: Info;
    }
  }
}

declare module "fvtt-types/configuration" {
  interface AssumeHookRan {
    ready: never;
  }

  interface FlagConfig {
    Combat: { roundkeeper: RK.State };
    Combatant: { roundkeeper: { lair?: boolean } };
    Scene: { roundkeeper: { ruleset?: string } };
    ChatMessage: { roundkeeper: { stamp?: RK.Stamp; card?: string } };
    Actor: { roundkeeper: { side?: string; die?: string; class?: string } };
    Item: { roundkeeper: { kind?: string; speed?: number | null } };
  }

  interface SettingConfig {
    "roundkeeper.link": string;
    "roundkeeper.ruleset": string;
    "roundkeeper.cards": boolean;
    "roundkeeper.asking": string;
    "roundkeeper.seconds": number;
    "roundkeeper.dexPath": string;
    "roundkeeper.sizePath": string;
    "roundkeeper.bonusPath": string;
    "roundkeeper.catalog": string;
    "roundkeeper.houseRules": string;
    "roundkeeper.rulings": string;
  }

  namespace Hooks {
    interface HookConfig {
      "roundkeeper.orderDecided": (combat: RK.Fight, order: RK.Order) => void;
      "dnd5e.preCombatRecovery": (combatant: RK.Fighter, periods: string[]) => boolean | void;
      "dnd5e.preRollInitiativeDialog": (config: object, dialog: { configure?: boolean }) => void;
      "dnd5e.preRollInitiativeDialogV2": (config: object, dialog: { configure?: boolean }) => void;
    }
  }
}
