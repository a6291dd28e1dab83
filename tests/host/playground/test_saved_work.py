"""Links and stored work. What formats.json holds must open for ever: add to it, never edit it."""

import base64
import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from .visitor import link_to

FORMATS = json.loads(Path(__file__).with_name("formats.json").read_text("utf-8"))

_STORE = """({ items, database }) => new Promise((resolve) => {
  Object.assign(localStorage, items);
  if (!database) return resolve();
  const request = indexedDB.open("pykernels", database.version);
  request.onupgradeneeded = () => {
    for (const name of ["drafts", "files"].filter((each) => database[each])) {
      const table = request.result.createObjectStore(name, { keyPath: "id" });
      for (const { content, ...row } of database[name]) {
        table.put(content ? { ...row, content: new Blob([content]) } : row);
      }
    }
  };
  request.onsuccess = () => resolve(request.result.close());
})"""


def test_code_from_a_link_waits_for_run(visitor):
    visitor.write("print('shared ✓')")
    visitor.press("Share")
    link = visitor.page.get_by_role("textbox", name="Link").input_value()
    visitor.press("Close")
    visitor.run("print('other')")

    visitor.after(visitor.page.goto, link, states=["ready"])
    expect(visitor.editor).to_have_text("print('shared ✓')")
    expect(visitor.notice).to_contain_text("press Run")
    visitor.page.get_by_role("tab", name="Inspector").click()
    for _ in range(2):
        visitor.page.get_by_role("switch", name="Fusion").click()
    expect(visitor.status).to_have_text("Ready")
    expect(visitor.output).to_be_empty()
    visitor.after(visitor.press, "Run")
    expect(visitor.output).to_have_text("shared ✓")


@pytest.mark.parametrize("stored", FORMATS["storage"])
def test_stored_formats_still_open(newcomer, url, stored):
    reader = newcomer()
    reader.page.goto(f"{url}webapp/logo.svg")  # of the same origin, and it stores nothing
    reader.page.evaluate(_STORE, stored)
    for _ in range(2):  # the second time, they have been migrated
        reader.read(url)
        expect(reader.editor.locator(".cm-line")).to_have_text(stored["code"].split("\n"))
        expect(reader.page.locator("[label=Yours] option")).to_have_text([stored["listed"]])
        expect(reader.page.locator("html")).to_have_css("color-scheme", stored["theme"])
        expect(reader.page.locator("#backends :checked")).to_have_value(
            stored.get("backend", "auto")
        )


def test_drafts_of_format_1_are_moved_whole_and_overwrite_nothing(reader):
    old = {"silk": "old = 1", "own/naïve ✓.py": "\tx = '✓' \n\n", "own/empty": "", "gone": "y = 2"}
    reader.write("new = 1")
    reader.reopen()
    items = {f"pykernels.v1.draft.{id}": code for id, code in old.items()}
    reader.page.evaluate(_STORE, {"items": items})
    reader.page.reload()
    expect(reader.editor).to_have_text("new = 1")
    assert not set(items) & set(reader.page.evaluate("Object.keys(localStorage)"))
    old["own/silk.py"] = old.pop("silk")
    for id, code in old.items():
        reader.reopen(id)
        assert "\n".join(reader.editor.locator(".cm-line").all_text_contents()) == code


def test_links_of_every_format_still_open(reader):
    for link in FORMATS["links"]:
        reader.follow(link["fragment"])
        expect(reader.editor.locator(".cm-line")).to_have_text(link["code"].split("\n"))


@pytest.mark.slow
@pytest.mark.parametrize("sample", FORMATS["workspaces"], ids=lambda sample: sample["from"])
def test_all_that_a_playground_stored_opens_whole(newcomer, url, sample):
    """The samples named after commits were made by typing and dropping files in those pages."""
    reader = newcomer()
    reader.page.goto(f"{url}webapp/logo.svg")
    reader.page.evaluate(_STORE, sample)
    reader.read(url + sample["link"])
    expect(reader.menu).to_have_value(sample["opens"])
    if "zip" in sample:
        reader.keep({"workspace.zip": base64.b64decode(sample["zip"])})
    reader.page.reload()
    assert reader.unzipped() == {path: text.encode() for path, text in sample["files"].items()}


def test_a_bad_link_is_explained_and_costs_no_work(reader):
    reader.write("mine = 1")
    for fragment, message in [
        (link_to(b"print(12345)")[:-6], "cut or damaged"),
        ("#v3=abc", "newer playground"),
        (link_to([["../main.py", ""]]), "cut or damaged"),
        (link_to([["main.py", 1]]), "cut or damaged"),
        (link_to(b"#" * 2**24), "more than 1 MiB"),
    ]:
        reader.follow(fragment)
        expect(reader.notice).to_contain_text(message)
        expect(reader.editor).to_have_text("mine = 1")


def test_edits_survive_a_reload_another_example_and_a_revert(reader):
    reader.write("mine = 1")
    reader.page.reload()
    expect(reader.editor).to_have_text("mine = 1")
    reader.menu.select_option("life")
    expect(reader.editor).to_contain_text("Conway")
    reader.menu.select_option(label="Silk (edited)")
    expect(reader.editor).to_have_text("mine = 1")
    reader.press("Revert")
    expect(reader.editor).to_contain_text("Silk")
    reader.editor.press("ControlOrMeta+z")
    expect(reader.editor).to_have_text("mine = 1")


def test_themes_the_keyboard_and_a_phone(reader):
    page = reader.page
    reader.press("Dark theme")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 16, 23)")

    for key in ("Escape", "Tab", "ArrowRight"):
        (reader.editor if key == "Escape" else page.keyboard).press(key)
    expect(page.get_by_role("tab", name="Inspector", selected=True)).to_be_focused()

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.get_by_role("button", name="Run")).to_be_in_viewport(ratio=1)
