// Joins the playground's parts together.

import { Stage } from "../pykernels/display/page/stage.js";
import { Documents } from "./page/documents.js";
import { Files } from "./page/files.js";
import { find } from "./page/find.js";
import { Inspector } from "./page/inspector.js";
import { fromFragment } from "./page/links.js";
import { clearNotice, notify, warn } from "./page/messages.js";
import { Runs } from "./page/runs.js";
import { share } from "./page/sharing.js";
import { offerTabs } from "./page/tabs.js";
import { offerThemes } from "./page/theme.js";
import { showVerdict } from "./page/verdict.js";
import { Workspace } from "./workspace/workspace.js";

const PHOTO_EXAMPLE = "photo_pipeline";
const MODEL_EXAMPLE = "classify";

addEventListener("unhandledrejection", (event) => {
  warn(event.reason?.message ?? String(event.reason));
  event.preventDefault();
});
offerThemes();
const favourCode = offerTabs((panel) => panel === "inspector" && runs.inspect());

const stage = new Stage(find("#result"));
find("#status").after(stage.clock.element);

const inspector = new Inspector({
  onSwitch: () => runs.repeat(),
  onPoint: (line) => editor.markLinked(line),
});

/** @type {Runs} */
const runs = new Runs({
  stage,
  inspector,
  onFaults: (code, faults) => code === editor.code && editor.markFaults(faults),
  filesArrived: () => files.arrived,
  exerciseOf: (code) => documents.exerciseOf(code),
  onVerdict(verdict) {
    if (verdict.isSolved) documents.markSolved(verdict.exercise);
    const next = documents.exerciseAfter(verdict.exercise);
    showVerdict(verdict, next ? () => documents.open(next) : undefined);
  },
});

/** @type {Documents} */
const documents = new Documents({
  show(code, isTrusted) {
    editor.open(code);
    favourCode(Boolean(documents.exerciseOf(code))); // its task is in its docstring
    clearNotice();
    runs.open(code, isTrusted);
    if (!isTrusted) notify("This code has not run yet. Read it, then press Run.");
  },
  replace: (code) => editor.replace(code),
});

const files = new Files({
  async picture(file) {
    const size = await stage.picture.choose(file);
    if (stage.wantsPicture) return clearNotice();
    if (documents.isUnedited) return documents.open(PHOTO_EXAMPLE);
    notify(`${file.name}: ${size} pixels. Read it with pk.picture().`);
  },
  code: (name, code) => documents.adopt(name, code),
  data: (name, content) => runs.python.call("add_file", name, content),
  onKept(isModel) {
    const isWanted = isModel || documents.id === MODEL_EXAMPLE;
    if (isWanted && documents.isUnedited) return documents.open(MODEL_EXAMPLE);
  },
});

// Python starts to load first, since it takes longest.
const [{ Editor }] = await Promise.all([import("./editor/editor.js"), documents.load()]).catch(
  (error) => {
    warn(`The editor did not load. Check the connection, then reload. ${error.message}`);
    return new Promise(() => {});
  },
);

/** @type {import("./editor/editor.js").Editor} */
const editor = new Editor(find("#editor"), {
  /** @type {import("./editor/hints.js").Lookup} */
  lookup: async (...question) => runs.python.isReady && runs.python.call(...question),
  onEdit(/** @type {string} */ code) {
    documents.save(code);
    inspector.unlink();
  },
  onCursor: (/** @type {number} */ line) => inspector.follow(line),
});

const workspace = new Workspace(documents, runs.python);

function run() {
  favourCode(false);
  clearNotice();
  runs.run(editor.code);
}

/** A link's code is kept as a document, so the address is free again for the next one. */
async function openAddress() {
  const { hash, pathname, search } = location;
  history.replaceState(null, "", pathname + search);
  const example = new URLSearchParams(hash.slice(1)).get("example");
  const code = await fromFragment(hash).catch(async (error) => {
    await documents.resume(null);
    throw error;
  });
  await (code === undefined ? documents.resume(example) : documents.adopt("Shared link", code));
}

find("#run").onclick = run;
find("#stop").onclick = () => runs.stop();
find("#share").onclick = () => share(workspace.project(editor.code).code);
find("#compare").addEventListener("click", () => favourCode(false));
find("#compare").onclick = () => runs.compare(editor.code);
addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) run();
});
addEventListener("hashchange", openAddress);
openAddress();

const showFiles = (/** @type {boolean} */ isShown) => {
  find("#workspace").hidden = !isShown;
  find("#show-files").ariaExpanded = String(isShown);
};
find("#show-files").onclick = () => showFiles(Boolean(find("#workspace").hidden));
showFiles(matchMedia("(width >= 70rem)").matches);
