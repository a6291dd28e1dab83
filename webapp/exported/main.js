// An exported page: runs its script in the playground's worker, and shows the playground's stage.

import { Stage } from "../../pykernels/display/page/stage.js";
import { fetchBytes, fetchFromSite } from "../boot.js";
import { HOME } from "../disk/copy.js";
import { find } from "../page/find.js";
import { hideProgress, showProgress } from "../page/loading.js";
import { clearNotice, clearOutput, notify, print, setStatus, warn } from "../page/messages.js";
import { Python } from "../python.js";

const again = find("#run", HTMLButtonElement);
const stage = new Stage(find("#result"));
find("#status").after(stage.clock.element);

start().catch((error) => giveUp(`This page did not load. ${error.message}`));

async function start() {
  /** @type {import("./folder.js").Contents} */
  const contents = await (await fetchFromSite("page.json")).json();
  const python = new Python(contents.backend, {
    starting: (port) => stage.connect(port),
    progress: showProgress,
    stranded: () => python.switchTo(contents.backend).then(run),
    unavailable: giveUp,
    restarted: (reason) => {
      setStatus("stopped");
      notify(`Python ${reason}, so it was restarted.`);
    },
    clear: clearOutput,
    output: print,
    notice: notify,
    state: ({ state, text }) => {
      hideProgress();
      again.disabled = false;
      setStatus(state);
      if (text) print({ kind: "stderr", text: `${text}\n` });
    },
  });
  const [[[name, code], ...imports]] = await Promise.all([
    Promise.all([contents.script, ...contents.imports].map(fetchText)),
    contents.picture && fetchPicture(contents.picture),
    ...contents.data.map(async ([path, url]) => {
      python.putFile(HOME + path, new Uint8Array(await fetchBytes(url)));
    }),
  ]);

  async function run() {
    await python.stop();
    python.call("use_scripts", name, "", new Map(imports));
    await python.call("run", code, {}, false, "");
  }
  again.onclick = () => {
    stage.clock.reset();
    clearNotice();
    run();
  };
  await run();
}

/** @type {(file: import("./folder.js").Stored) => Promise<[string, string]>} */
async function fetchText([path, url]) {
  return [path, await (await fetchFromSite(url)).text()];
}

/** @param {import("./folder.js").Stored} file */
async function fetchPicture([name, url]) {
  await stage.picture.choose(new File([await fetchBytes(url)], name));
}

/** @param {string} message */
function giveUp(message) {
  hideProgress();
  warn(message);
  setStatus("failed", "Unavailable");
}
