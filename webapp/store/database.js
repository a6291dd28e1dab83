// The browser's database. It is a lasting format, which docs/playground.md describes.

const NAME = "pykernels";
const VERSION = 3; // version 1 was in localStorage, and 2 had no files
const TABLES = ["drafts", "files"];

/** @type {Promise<import("idb").IDBPDatabase> | undefined} */
let connection;

async function connect() {
  const { openDB } = await import("./idb.js");
  /** @type {import("idb").IDBPDatabase} */
  const database = await openDB(NAME, VERSION, {
    upgrade(older) {
      const missing = TABLES.filter((table) => !older.objectStoreNames.contains(table));
      for (const table of missing) older.createObjectStore(table, { keyPath: "id" });
    },
    blocking: () => database.close(), // or this tab would hold up a newer playground
    terminated: () => (connection = undefined),
  });
  return database;
}

/**
 * Read a table, let `change` set and delete its records, and store that. No other tab comes
 * between. Resolves to the table as it now is, or rejects with nothing changed.
 * @template {{id: string}} Row
 * @param {string} table
 * @param {(rows: Map<string, Row>) => void} change
 * @returns {Promise<Map<string, Row>>}
 */
export async function update(table, change) {
  try {
    const { store, done } = (await (connection ??= connect())).transaction(table, "readwrite");
    const work = async () => {
      const before = new Map((await store.getAll()).map((row) => [row.id, row]));
      const rows = new Map(before);
      change(rows);
      const gone = [...before.keys()].filter((id) => !rows.has(id));
      const fresh = [...rows.values()].filter((row) => row !== before.get(row.id));
      await Promise.all(gone.map((id) => store.delete(id)));
      await Promise.all(fresh.map((row) => store.put(row)));
      return rows;
    };
    const [rows] = await Promise.all([work(), done]);
    return rows;
  } catch (error) {
    connection?.then((database) => database.close(), () => {});
    connection = undefined; // the next try starts afresh
    throw error;
  }
}
