"""No tab, slip of the finger or failing storage costs the user any text."""

import random

import pytest
from playwright.sync_api import expect

from .visitor import HOLD_DATABASE, PHONE

BLOCK_STORAGE = """for (const name of ["indexedDB", "localStorage", "sessionStorage"]) {
  Object.defineProperty(window, name, { get() { throw new DOMException("", "SecurityError"); } });
}"""


def add_script(visitor, name, code):
    visitor.give("drop", {name: code.encode()})
    expect(visitor.editor).to_have_text(code)


def tap(visitor, name):
    visitor.page.get_by_role("button", name=name, exact=True).tap()


@pytest.mark.parametrize(("name", "copy"), [("Silk", "silk.py"), ("notes.py", "notes_2.py")])
def test_two_tabs_on_one_document_both_keep_their_edits(reader, url, name, copy):
    if name != "Silk":
        add_script(reader, name, "pass")
    tabs = {"first": reader, "second": reader.another_tab().read(url)}
    for word, tab in tabs.items():
        tab.write(word)
    expect(tabs["second"].notice).to_contain_text(f"this one is now {copy}")
    for tab in tabs.values():
        tab.page.keyboard.type(" = 1")
    for word, tab in tabs.items():
        tab.page.reload()
        expect(tab.editor).to_have_text(f"{word} = 1")
    reader.reopen(f"own/{copy}")
    expect(reader.editor).to_have_text("second = 1")


def test_a_reload_opens_the_tabs_own_document_and_loses_no_early_key_or_file(reader, url):
    other = reader.another_tab().read(url)
    other.reopen("life")
    reader.page.route("**/silk.py", lambda route: None)
    with reader.page.expect_request("**/silk.py"):
        reader.page.reload()
    expect(reader.page.locator(".cm-content")).to_have_attribute("contenteditable", "false")
    reader.give("drop", {"early.txt": b"1"})
    reader.page.unroute("**/silk.py")  # which lets it through
    expect(reader.editor).to_contain_text("Silk")
    expect(reader.notice).to_contain_text("early.txt")


def test_a_stale_tab_reverts_no_newer_text(reader, url):
    reader.write("old = 1")
    reader.reopen()
    stale = reader.another_tab().read(url)
    reader.write("new = 1")
    reader.reopen()
    stale.press("Revert")
    expect(stale.notice).to_contain_text("Another tab")
    expect(stale.editor).to_have_text("old = 1")
    reader.page.reload()
    expect(reader.editor).to_have_text("new = 1")


@pytest.mark.parametrize("leaving", ["reload", "close"])
def test_the_last_keys_survive_a_page_that_ends_before_they_are_stored(reader, url, leaving):
    reader.page.evaluate(HOLD_DATABASE)
    reader.write("last = 1")
    if leaving == "reload":
        reader.page.reload()
    else:
        with reader.page.expect_event("close"):
            reader.page.close(run_before_unload=True)
        reader = reader.another_tab().read(url)
    expect(reader.editor).to_have_text("last = 1")


def test_an_emptied_file_stays_until_it_is_deleted(reader):
    add_script(reader, "notes.py", "pass")
    reader.editor.press("ControlOrMeta+a")
    reader.editor.press("Backspace")
    reader.reopen("life")
    reader.page.reload()
    reader.reopen("own/notes.py")
    expect(reader.editor).to_have_text("")
    reader.do("Delete", "notes.py")
    expect(reader.editor).to_contain_text("Silk")
    expect(reader.page.get_by_role("option", name="notes.py")).to_have_count(0)


def test_revert_is_undone_by_a_tap_even_after_a_reload(newcomer, url):
    reader = newcomer(**PHONE).read(url)
    reader.write("mine = 1")
    tap(reader, "Revert")
    expect(reader.editor).to_contain_text("Silk")
    reader.page.reload()
    expect(reader.page.get_by_role("button", name="Run")).to_be_in_viewport(ratio=1)
    tap(reader, "Undo revert")
    expect(reader.editor).to_have_text("mine = 1")
    reader.page.reload()
    expect(reader.editor).to_have_text("mine = 1")


def test_a_blocked_storage_says_so_and_offers_each_document(newcomer, url):
    reader = newcomer(**PHONE)
    reader.page.add_init_script(BLOCK_STORAGE)
    warning = reader.read(url).page.locator("#unsaved")
    expect(warning).to_contain_text("storage is blocked")
    reader.write("mine = '✓'")
    add_script(reader, "notes.py", "pass")
    reader.write("line = 1\n" * 99)
    reader.press("Run")
    expect(warning).to_be_in_viewport(ratio=1)
    assert reader.download("Download silk.py").decode() == "mine = '✓'"
    assert reader.download("Download notes.py").decode() == "line = 1\n" * 99
    reader.menu.select_option("silk")
    expect(reader.editor).to_have_text("mine = '✓'")

    reader.page.on("dialog", lambda dialog: dialog.dismiss())
    with reader.page.expect_event("dialog") as asked:
        reader.page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"


def test_a_full_storage_says_so_until_there_is_room(newcomer, url):
    reader = newcomer()
    reader.page.goto(f"{url}webapp/logo.svg")
    tools, origin = reader.page.context.new_cdp_session(reader.page), url.rstrip("/")
    tools.send("Storage.overrideQuotaForOrigin", {"origin": origin, "quotaSize": 100_000})
    code = "# " + random.Random(0).randbytes(200_000).hex()  # the browser compresses what it can
    reader.read(url).give("drop", {"large.py": code.encode()})
    warning = reader.page.locator("#unsaved")
    expect(warning).to_contain_text("storage is full")
    assert reader.download("Download large.py").decode() == code

    expect(reader.menu).to_have_value("own/large.py")
    # Shorter text would not do: Chromium may go on counting the bytes of a write that it refused.
    tools.send("Storage.overrideQuotaForOrigin", {"origin": origin})
    reader.editor.press("x")
    expect(warning).to_be_hidden()
    reader.page.reload()
    expect(reader.editor).to_contain_text(f"x{code[:80]}")
