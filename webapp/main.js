// Joins the playground's parts together.

import { Stage } from "../pykernels/display/page/stage.js";
import { offerExport } from "./exported/dialog.js";
import { Documents } from "./page/documents.js";
import { find } from "./page/find.js";
import { Inspector } from "./page/inspector.js";
import { fromFragment } from "./page/links.js";
import { clearNotice, notify, warn } from "./page/messages.js";
import { Runs } from "./page/runs.js";
import { share } from "./page/sharing.js";
import { offerTabs } from "./page/tabs.js";
import { offerThemes } from "./page/theme.js";
import { showVerdict } from "./page/verdict.js";
import { Table } from "./store/table.js";
import { Arrivals, UNREAD } from "./workspace/arrivals.js";
import { DataFiles } from "./workspace/data.js";
import { FilePanel, makeWay } from "./workspace/panel.js";
import { showUnsaved } from "./workspace/unsaved.js";
import { Workspace } from "./workspace/workspace.js";

const PHOTO_EXAMPLE = "photo_pipeline";
const MODEL_EXAMPLE = "classify";
const LINK_NAME = "Shared link";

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
  async filesArrived() {
    await files.arrived;
    await data.mount();
    await runs.python.call("use_scripts", ...(await scripts));
  },
  exerciseOf: (code) => documents.exerciseOf(code),
  onVerdict(verdict) {
    if (verdict.isSolved) documents.markSolved(verdict.exercise);
    const next = documents.examples.exerciseAfter(verdict.exercise);
    showVerdict(verdict, next ? () => documents.open(next) : undefined);
  },
});

/** @type {Documents} */
const documents = new Documents({
  show(code, isTrusted) {
    editor.open(code);
    favourCode(!isTrusted || Boolean(documents.exerciseOf(code))); // its task is in its docstring
    clearNotice();
    scripts = Promise.resolve([documents.name, "", undefined]); // it imports nothing of the user's
    runs.open(code, isTrusted);
    if (!isTrusted) notify("This code waits until you press Run.");
  },
  replace: (code) => editor.replace(code),
  onChoose() {
    panel.update();
    // A run that is repeated after a rename must find its files in their new folder.
    scripts = scripts.then((last) => (last[2] ? scriptsNow() : last));
  },
});

/** @type {Promise<unknown[]>} what the coming runs are called, where they run, and can import */
let scripts = Promise.resolve(["main.py", "", undefined]);

const dataTable = new Table("files");
const data = new DataFiles(dataTable, runs.python);
const workspace = new Workspace(documents, dataTable);
workspace.addEventListener("change", () => showUnsaved(workspace));

/** @type {FilePanel} */
const panel = new FilePanel(workspace, documents, {
  openData: (path, content) => files.open(path, content),
});

/** @type {Arrivals} */
const files = new Arrivals({
  workspace,
  data,
  python: runs.python,
  folder: () => documents.folder,
  async picture(file) {
    const size = await stage.picture.choose(file);
    if (stage.wantsPicture) return clearNotice();
    if (documents.isUnedited) return documents.open(PHOTO_EXAMPLE);
    notify(`${file.name}: ${size} pixels. Read it with pk.picture().`);
  },
  onKept(isModel) {
    const isWanted = isModel || documents.id === MODEL_EXAMPLE;
    if (isWanted && documents.isUnedited) return documents.open(MODEL_EXAMPLE);
  },
});

// Python starts to load first, since it takes longest.
const loading = Promise.all([import("./editor/editor.js"), documents.load()]).catch((error) => {
  warn(`The editor did not load. Check the connection, then reload. ${error.message}`);
  return new Promise(() => {});
});
/** @type {PromiseWithResolvers<void>} a file that is dropped sooner would be opened, and then left */
const firstDocument = Promise.withResolvers();
files.arrived = firstDocument.promise;
const [{ Editor }] = await loading;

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

async function scriptsNow() {
  const { name, folder, drafts } = documents;
  await drafts.sync();
  return [name, folder, workspace.scripts];
}

/** The editor's code, which the user has asked to run with the scripts as they are now. */
function codeToRun() {
  makeWay();
  favourCode(false);
  scripts = scriptsNow();
  return editor.code;
}

function run() {
  clearNotice();
  runs.run(codeToRun());
}

/** A link's code is kept as a document, so the address is free again for the next one. */
async function openAddress() {
  const { hash, pathname, search } = location;
  history.replaceState(null, "", pathname + search);
  const example = new URLSearchParams(hash.slice(1)).get("example");
  const linked = await fromFragment(hash).catch(async (error) => {
    await documents.resume(null);
    throw error;
  });
  if (linked === undefined) return documents.resume(example);
  if (typeof linked === "string") await workspace.addScript(`${LINK_NAME}.py`, linked);
  else await workspace.addTogether(linked, { folder: LINK_NAME, opens: [...linked.keys()][0] });
  notify(UNREAD);
}

find("#run").onclick = run;
find("#stop").onclick = () => runs.stop();
find("#share").onclick = async () => {
  await workspace.sync();
  await share(workspace.project(editor.code));
};
for (const button of document.querySelectorAll(".export")) {
  button.addEventListener("click", async () => {
    await Promise.all([files.arrived, workspace.sync()]);
    offerExport(workspace.project(editor.code), stage.picture.file);
  });
}
find("#compare").onclick = () => runs.compare(codeToRun());
addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) run();
});
addEventListener("hashchange", openAddress);
openAddress().finally(firstDocument.resolve);
dataTable.sync();
