"""Works the playground as a person would."""

import base64
import io
import json
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from pykernels.host.playground import Playground

PATIENCE = 120_000
IMPORTS = "import numpy as np, pykernels as pk\n"
PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
# A transaction that never ends, so that nothing after it is stored while this page lives.
HOLD_DATABASE = """() => new Promise((resolve) => {
  indexedDB.open("pykernels").onsuccess = ({ target: { result: database } }) => {
    const drafts = database.transaction(["drafts", "files"], "readwrite").objectStore("drafts");
    const spin = () => (drafts.count().onsuccess = spin);
    resolve(void spin());
  };
})"""
_EMPTY_FILE = "#v1=eJwDAAAAAAE"
_DELETE_FILES = """import os, pathlib, shutil
os.chdir(pathlib.Path.home())
for path in pathlib.Path().iterdir():
    shutil.rmtree(path) if path.is_dir(follow_symlinks=False) else path.unlink()"""

_FORGET_WORK = """() => new Promise((resolve) => {
  localStorage.clear();
  indexedDB.open("pykernels").onsuccess = ({ target: { result: database } }) => {
    const transaction = database.transaction(["drafts", "files"], "readwrite");
    for (const table of transaction.objectStoreNames) transaction.objectStore(table).clear();
    transaction.oncomplete = () => resolve(database.close());
  };
})"""

_TRANSFER = """([type, files]) => {
  const transfer = new DataTransfer();
  for (const [name, base64] of files) {
    transfer.items.add(new File([Uint8Array.fromBase64(base64)], name));
  }
  const options = { bubbles: true, dataTransfer: transfer, clipboardData: transfer };
  const event = new (type === "drop" ? DragEvent : ClipboardEvent)(type, options);
  document.querySelector(".cm-content").dispatchEvent(event);
}"""

expect.set_options(timeout=PATIENCE)


def on(*kinds):
    """Run a test with each kind of `visitor`: "webgl", "webgpu", or "hardware".

    The last is WebGPU by the automatic choice, which shows pictures through a canvas.
    """
    return pytest.mark.parametrize("visitor", kinds, indirect=True)


def disguised(script):
    """A playground whose worker runs this first."""
    site = Playground()
    site.extras["webapp/worker.js"] = script.encode() + site.read("webapp/worker.js")
    return site


def link_to(held):
    """Format 1 of code, as bytes, or format 2 of anything else."""
    version, text = (1, held) if isinstance(held, bytes) else (2, json.dumps(held).encode())
    return f"#v{version}=" + base64.urlsafe_b64encode(zlib.compress(text)).decode().rstrip("=")


class Visitor:
    def __init__(self, context):
        self.problems = []
        self.page = page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda line: line.type == "error" and self.problems.append(line.text))
        page.on("pageerror", lambda error: self.problems.append(error))
        self.editor = page.get_by_role("textbox", name="Python code")
        self.menu = page.get_by_label("Example", exact=True)
        self.status = page.locator("#status")
        self.notice = page.locator("#notice p")
        self.output = page.get_by_role("log", include_hidden=True)
        self.figures = page.locator("figure")

    def arrive(self, url, backend=None):
        """Open the page, and wait until Python has loaded. An empty file is open, to save time."""
        if backend:
            self.page.add_init_script(f"localStorage['pykernels.v1.backend'] = '{backend}'")
        self.page.goto(url + _EMPTY_FILE)
        expect(self.status).to_have_text("Ready")
        return self

    def read(self, url, is_alone=True):
        """Open the page without Python, since documents do not wait for it."""
        if is_alone:
            self.page.context.route("**/site.json", lambda route: None)
        else:  # the other tabs keep theirs
            self.page.add_init_script("window.Worker = class { postMessage() {} }")
        self.page.goto(url)
        expect(self.editor).to_be_visible()
        return self

    def another_tab(self):
        other = Visitor(self.page.context)
        other.problems = self.problems
        return other

    def tidy_up(self):
        """Take away what outlasts a run: switches, files, a picture, the pointer and documents."""
        self.page.locator("#switches input").evaluate_all("all => all.map(x => x.checked = true)")
        self.page.get_by_role("tab", name="Result").click()
        self.run(f"{_DELETE_FILES}\npk.picture(max_side=1)")
        if self.page.get_by_role("button", name="Default picture").is_visible():
            self.after(self.press, "Default picture")
        self.page.mouse.move(0, 0)  # reading a value under the pointer compiles a shader
        self.page.evaluate(_FORGET_WORK)
        self.page.get_by_label("Forget the deleted files").dispatch_event("click")
        self.after(self.follow, _EMPTY_FILE, states=["ready"])

    def reopen(self, id=None):
        """Open a document, or the same one again, and wait until the editor has it."""
        self.page.evaluate("sessionStorage.removeItem('pykernels.v1.open')")
        self.menu.select_option(id or self.menu.input_value())
        self.page.wait_for_function("sessionStorage.getItem('pykernels.v1.open')")

    def follow(self, fragment):
        self.page.evaluate("fragment => location.hash = fragment", fragment)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def switch_to(self, backend):
        self.page.get_by_title("Choose the back end").click()
        self.page.get_by_role("radio", name=backend).check()
        self.page.keyboard.press("Escape")

    def expect_backend(self, name, reason):
        self.press(name)
        expect(self.page.locator("#reason")).to_be_visible()
        expect(self.page.locator("#reason")).to_contain_text(reason)
        self.page.keyboard.press("Escape")

    def write(self, code):
        self.editor.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(code)

    def after(self, action, *arguments, states=("done", "animating", "failed")):
        """Do something that starts a run, and return the state that the run reaches."""
        self.status.evaluate("status => delete status.dataset.state")
        action(*arguments)
        return self.wait_for(*states)

    def wait_for(self, *states):
        selector = ", ".join(f"#status[data-state={state}]" for state in states)
        return self.page.wait_for_selector(selector).get_attribute("data-state")

    def run(self, code, expected="done"):
        """Run code after one line of imports, and return what it prints."""
        self.write(IMPORTS + code)
        states = {"failed", expected, *(["done"] if expected == "failed" else [])}
        state = self.after(self.editor.press, "ControlOrMeta+Enter", states=states)
        assert state == expected, self.output.text_content()
        return self.output.text_content()

    def choose(self, example):
        return self.after(self.menu.select_option, example)

    def give(self, how, files):
        """`how` is "drop" or "paste", and `files` holds their contents by name."""
        encoded = [[name, base64.b64encode(content).decode()] for name, content in files.items()]
        self.page.evaluate(_TRANSFER, [how, encoded])

    def keep(self, files):
        """Drop files one at a time, and wait until each is stored."""
        for name, content in files.items():
            self.page.locator("#notice p").evaluate("notice => notice.textContent = ''")
            self.give("drop", {name: content})
            expect(self.notice).to_contain_text("Read it" if name.endswith(".py") else name)

    def file(self, path):
        return self.page.locator("#file-list").get_by_title(path, exact=True)

    def expect_files(self, *paths):
        names = [path.rpartition("/")[2] for path in paths]
        expect(self.page.locator("#file-list .name span")).to_have_text(names)

    def do(self, action, path):
        self.press(f"Actions for {path}")
        self.page.get_by_role("menuitem", name=action).click()

    def download_file(self, path):
        with self.page.expect_download() as pending:
            self.do("Download", path)
        return pending.value.path().read_bytes()

    def unzipped(self):
        """The content of each of the user's files, by path."""
        with zipfile.ZipFile(io.BytesIO(self.download("Download all as a zip"))) as archive:
            names = (name for name in archive.namelist() if not name.startswith(".pykernels/"))
            return {name: archive.read(name) for name in names}

    def pixels(self, figure=0):
        url = self.figures.nth(figure).locator("canvas").evaluate("canvas => canvas.toDataURL()")
        return decode(base64.b64decode(url.partition(",")[2]))

    def point_at(self, x, y, figure=0):
        """Move the mouse to fractions of a figure's width and height."""
        box = self.figures.nth(figure).locator("canvas").bounding_box()
        self.page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])

    def download(self, button):
        with self.page.expect_download() as pending:
            self.press(button)
        return pending.value.path().read_bytes()

    def unzip_export(self, folder):
        """Finish the open dialog, and return the page's own folder."""
        zipfile.ZipFile(io.BytesIO(self.download("Download zip"))).extractall(folder)
        (page,) = folder.iterdir()
        return page


def decode(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))


def encode(pixels, kind="PNG", **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()
