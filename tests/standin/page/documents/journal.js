import { FoundryDocument } from "../core/document.js";
import { JournalSheet } from "../ui/sheets.js";

export class JournalEntry extends FoundryDocument {
  static documentName = "JournalEntry";
  static embedded = { pages: "JournalEntryPage" };
  static defaults() {
    return { name: "", folder: null, ownership: { default: 0 } };
  }

  #sheet;
  get sheet() {
    return (this.#sheet ??= new JournalSheet({ document: this }));
  }
}

export class JournalEntryPage extends FoundryDocument {
  static documentName = "JournalEntryPage";
  static defaults() {
    return { name: "", type: "text", text: {}, title: {}, sort: 0, ownership: { default: -1 } };
  }
}
