// Which scripts a script needs, by its text. session/modules.py finds them when it runs.

const STRING_OR_COMMENT = /("""|''')(?:\\.|.)*?\1|(["'])(?:\\.|[^\n\\])*?\2|#[^\n]*/gs;
const STATEMENT = /(?:^|[;:])[ \t]*(?:from[ \t]*([^\s;:]+)[ \t]+)?import\b[ \t]*(\([^)]*|[^\n;]*)/gm;
const CALL = /(?:import_module|__import__)\(\s*["']([^"'\s]+)["']/g;

/**
 * The scripts that code imports, directly or through one another.
 * @param {string} code
 * @param {Map<string, string>} scripts by their paths from the folder that it runs in
 */
export function importedBy(code, scripts) {
  /** @type {Map<string, string>} */
  const needed = new Map();
  const queue = [["", code]];
  for (const [importer, text] of queue) {
    for (const path of modulesIn(text).flatMap((module) => filesOf(module, importer))) {
      const found = scripts.get(path);
      if (found === undefined || needed.has(path)) continue;
      needed.set(path, found);
      queue.push([path, found]);
    }
  }
  return needed;
}

/** Each name that may be a module, with the leading dots of a relative one. */
function modulesIn(/** @type {string} */ code) {
  const bare = code.replace(STRING_OR_COMMENT, "").replaceAll("\\\n", " ");
  const stated = [...bare.matchAll(STATEMENT)].flatMap(([, from, list]) => {
    const start = !from || from.endsWith(".") ? (from ?? "") : `${from}.`;
    return list.replace("(", "").split(",").map((item) => start + item.trim().split(/\s/)[0]);
  });
  return [...stated, ...[...code.matchAll(CALL)].map(([, name]) => name)];
}

/** @type {(module: string, importer: string) => string[]} its own, and those of its packages */
function filesOf(module, importer) {
  const dots = module.search(/[^.]|$/);
  const parts = [...(dots ? importer.split("/").slice(0, -dots) : []), ...module.slice(dots).split(".")];
  const stems = parts.map((_, last) => parts.slice(0, last + 1).join("/"));
  return stems.flatMap((stem) => [`${stem}.py`, `${stem}/__init__.py`]);
}
