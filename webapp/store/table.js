// Documents or data files: what the database holds, under the edits that it has yet to take.

import { update } from "./database.js";
import { applyEdit, textOf, versionOf } from "./edits.js";

/** @typedef {import("./edits.js").Row} Row */
/** @typedef {import("./edits.js").Edit} Edit */

export const isFull = (/** @type {Error | undefined} */ error) => error?.name === "QuotaExceededError";

/** It sends a "change" event after each edit, and after each try to store. */
export class Table extends EventTarget {
  #name;
  /** @type {Map<string, Row>} */
  #stored = new Map();
  /** @type {Map<string, Edit>} each writer's latest, oldest writer first */
  #pending;
  /** @type {Map<string, Row> | undefined} */
  #all;
  #running = Promise.resolve();
  /** @type {Promise<void> | undefined} */
  #queued;
  #inbox;
  /** @type {Error | undefined} why the last try to store failed */
  failure;

  /**
   * @param {string} name
   * @param {typeof import("./inbox.js")} [inbox] takes the edits of a page that closes
   */
  constructor(name, inbox) {
    super();
    this.#name = name;
    this.#inbox = inbox;
    this.#pending = new Map(inbox?.readInbox().map((edit) => [edit.writer, edit]));
    const rescue = () => inbox?.leaveInInbox([...this.#pending.values()]);
    addEventListener("pagehide", rescue);
    // A phone may end a hidden page with no further event.
    document.addEventListener("visibilitychange", () => document.hidden && rescue());
    addEventListener("beforeunload", (event) => {
      if ((this.failure || !inbox) && this.unsaved.length) event.preventDefault();
    });
    addEventListener("focus", () => this.sync()); // finds what other tabs have done
  }

  /** Every row, by id. */
  get all() {
    if (this.#all) return this.#all;
    const rows = new Map(this.#stored);
    this.#pending.forEach((edit) => applyEdit(rows, edit));
    return (this.#all = rows);
  }

  get unsaved() {
    const rows = [...this.all.values()];
    return rows.filter((row) => versionOf(row) !== versionOf(this.#stored.get(row.id)));
  }

  /** @param {Edit[]} edits */
  save(...edits) {
    for (const edit of edits) this.#pending.set(edit.writer, edit);
    this.#announce();
    return this.sync();
  }

  /** Store the edits so far, and read those of other tabs. A failure leaves them to the next try. */
  sync() {
    return (this.#queued ??= this.#running.then(() => {
      this.#queued = undefined;
      return (this.#running = this.#exchange()).then(() => this.#announce());
    }));
  }

  #announce() {
    this.#all = undefined;
    this.dispatchEvent(new Event("change"));
  }

  async #exchange() {
    const edits = [...this.#pending.values()];
    let failure = this.failure;
    if (!isFull(failure) || !edits.length) failure = await this.#store(edits);
    // One file that is too large must not keep the others out, or keep them from being deleted.
    for (const group of isFull(failure) ? byFile(edits) : []) {
      if ((failure = await this.#store(group))) break;
    }
    this.failure = failure;
  }

  /** @type {(edits: Edit[]) => Promise<Error | undefined>} */
  async #store(edits) {
    try {
      this.#stored = await update(this.#name, (/** @type {Map<string, Row>} */ rows) => {
        this.#stored = new Map(rows); // a full database can still be read
        edits.forEach((edit) => applyEdit(rows, edit));
      });
    } catch (error) {
      return /** @type {Error} */ (error);
    }
    for (const edit of edits.filter((each) => each === this.#pending.get(each.writer))) {
      this.#pending.delete(edit.writer);
      this.#inbox?.dropFromInbox(edit);
    }
    return undefined;
  }
}

/** Edits in groups that touch no row of another's, each in its order. The smallest is first. */
function byFile(/** @type {Edit[]} */ edits) {
  /** @type {Map<string, string>} */
  const joined = new Map();
  /** @type {(id: string) => string} */
  const rootOf = (id) => (joined.has(id) ? rootOf(joined.get(id) ?? id) : id);
  for (const { id, moves } of edits) {
    if (moves && rootOf(moves.id) !== rootOf(id)) joined.set(rootOf(moves.id), rootOf(id));
  }
  /** @type {(edit?: Edit) => number} */
  const sizeOf = (edit) => edit?.content?.size ?? textOf(edit)?.length ?? 0;
  const groups = [...Map.groupBy(edits, ({ id }) => rootOf(id)).values()];
  return groups.sort((a, b) => sizeOf(a.at(-1)) - sizeOf(b.at(-1)));
}
