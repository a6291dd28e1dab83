// The user's documents: what the database holds, under the edits that it has yet to take.

import { update } from "./database.js";
import { applyEdit, textOf } from "./edits.js";
import { dropFromInbox, leaveInInbox, readInbox } from "./inbox.js";

/** @typedef {import("./edits.js").Draft} Draft */
/** @typedef {import("./edits.js").Edit} Edit */

export class Drafts {
  /** @type {Map<string, Draft>} */
  #stored = new Map();
  /** @type {Map<string, Edit>} each writer's latest, oldest writer first */
  #pending = new Map(readInbox().map((edit) => [edit.writer, edit]));
  #running = Promise.resolve();
  /** @type {Promise<void> | undefined} */
  #queued;
  #onSync;
  /** @type {Error | undefined} why the last try to store failed */
  failure;

  /** @param {() => void} onSync */
  constructor(onSync) {
    this.#onSync = onSync;
    const rescue = () => leaveInInbox([...this.#pending.values()]);
    addEventListener("pagehide", rescue);
    // A phone may end a hidden page with no further event.
    document.addEventListener("visibilitychange", () => document.hidden && rescue());
    addEventListener("beforeunload", (event) => {
      if (this.failure && this.unsaved.length) event.preventDefault();
    });
  }

  /** Every draft, by id. */
  get all() {
    const drafts = new Map(this.#stored);
    this.#pending.forEach((edit) => applyEdit(drafts, edit));
    return drafts;
  }

  get unsaved() {
    const drafts = [...this.all.values()];
    return drafts.filter((draft) => textOf(draft) !== textOf(this.#stored.get(draft.id)));
  }

  /** @param {Edit} edit */
  save(edit) {
    this.#pending.set(edit.writer, edit);
    return this.sync();
  }

  /** Store the edits so far, and read those of other tabs. A failure leaves them to the next try. */
  sync() {
    return (this.#queued ??= this.#running.then(() => {
      this.#queued = undefined;
      return (this.#running = this.#exchange()).then(this.#onSync);
    }));
  }

  async #exchange() {
    const edits = [...this.#pending.values()];
    try {
      this.#stored = await update("drafts", (/** @type {Map<string, Draft>} */ drafts) => {
        this.#stored = new Map(drafts); // a full database can still be read
        edits.forEach((edit) => applyEdit(drafts, edit));
      });
      this.failure = undefined;
    } catch (error) {
      this.failure = /** @type {Error} */ (error);
      return;
    }
    for (const edit of edits.filter((each) => each === this.#pending.get(each.writer))) {
      this.#pending.delete(edit.writer);
      dropFromInbox(edit);
    }
  }
}
