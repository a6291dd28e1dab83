"""The list of the user's files: nothing done there, by any tab or script, loses one."""

import io
import random
import zipfile

import pytest
from playwright.sync_api import expect

from .visitor import HOLD_DATABASE, PHONE, link_to

pytestmark = pytest.mark.slow

ODD = "<img src=x> naïve ✓.csv"
BYTES = bytes(range(256))


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def name_it(visitor, name):
    field = visitor.page.get_by_role("textbox", name="Name")
    field.fill(name)
    field.press("Enter")


def test_new_rename_duplicate_delete_and_undo(reader):
    reader.press("New script")
    name_it(reader, "first")
    expect(reader.editor).to_be_focused()
    reader.write("a = 1")
    reader.keep({ODD: BYTES})
    reader.do("Duplicate", "first.py")
    reader.do("Duplicate", ODD)
    reader.do("Rename", "first.py")
    for name, fault in [("first_2", "already there"), (f"{ODD}/a", "already"), ("../a", "Give a")]:
        name_it(reader, name)
        expect(reader.page.locator("#naming-fault")).to_contain_text(fault)
    name_it(reader, "work/second")
    expect(reader.menu).to_have_value("own/work/second.py")
    reader.write("a = 2")

    reader.do("Delete", "work")
    expect(reader.editor).to_have_text("a = 1")
    reader.do("Delete", ODD)
    copy = ODD.replace(".csv", " 2.csv")
    reader.expect_files("first_2.py", copy)
    reader.press("Undo")
    reader.press("Undo")
    expect(reader.editor).to_have_text("a = 2")
    files = {"first_2.py": b"a = 1", "work/second.py": b"a = 2", ODD: BYTES, copy: BYTES}
    assert reader.unzipped() == files  # which waits until they are stored
    reader.page.reload()
    assert reader.unzipped() == files
    assert reader.download_file(ODD) == BYTES


def test_a_replaced_file_comes_back_and_undo_overwrites_nothing(reader):
    reader.keep({"a.txt": b"first"})
    reader.give("drop", {"a.txt": b"second"})
    reader.press("Undo")
    assert reader.download_file("a.txt") == b"first"
    reader.do("Delete", "a.txt")
    reader.expect_files()
    other = reader.another_tab().read(reader.page.url)
    other.keep({"a.txt": b"third"})
    reader.press("Undo")
    assert reader.unzipped() == {"a.txt": b"third", "a_2.txt": b"first"}


def test_the_keyboard_and_a_finger_work_the_list(newcomer, url):
    reader = newcomer(**PHONE).read(url)
    page = reader.page
    reader.write("mine = 1")
    page.get_by_role("button", name="Files", exact=True).tap()
    page.get_by_role("button", name="Actions for Edited examples/silk.py").tap()
    expect(page.get_by_role("menu")).to_be_in_viewport(ratio=1)
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(reader.file("silk.py")).to_be_focused()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    reader.file("silk.py").tap()
    expect(reader.menu).to_have_value("own/silk.py")
    expect(page.locator("#workspace")).to_be_hidden()


def test_a_zip_opens_again_and_overwrites_nothing(reader, newcomer, url):
    reader.write("edited = 1")
    reader.keep({"a.bin": BYTES, "a.py": "\ufeffa = '✓'\r\n".encode()})
    archive, files = reader.download("Download all as a zip"), reader.unzipped()
    assert files == {
        "Edited examples/silk.py": b"edited = 1",
        "a.bin": BYTES,
        "a.py": "a = '✓'\n".encode(),
    }

    other = newcomer().read(url)
    for name in ("once.zip", "twice.zip"):
        other.give("drop", {name: archive})
        expect(other.notice).to_contain_text(f"{name}: 3 files.")
    assert other.unzipped() == files
    expect(other.menu.locator("[value=silk]")).to_have_text("Silk (edited)")
    other.write("mine = 1")
    other.give("drop", {"old.zip": archive})
    expect(other.menu).to_have_value("own/old/a.py")
    apart = {f"old/{path}": content for path, content in files.items()}
    assert other.unzipped() == files | {"a.py": b"mine = 1"} | apart


def test_zips_from_elsewhere(reader):
    plain = zipped({"a.py": "", "b.csv": "1234"}, zipfile.ZIP_STORED)
    for files, message in [
        (zipped({"a.py": "", "../b.py": ""}), "No file can have the path ../b.py"),
        (zipped({"a.py": ""})[:-30], "cut or damaged"),
        (plain.replace(b"1234", b"1235"), "b.csv in it is damaged"),
        (zipped({".pykernels/workspace.json": '{"version": 2}'}), "newer playground"),
    ]:
        reader.give("drop", {"bad.zip": files})
        expect(reader.notice).to_contain_text(message)
    clutter = ["p/", "p/.DS_Store", "__MACOSX/p/._main.py", "p/__pycache__/a.pyc", "p/.git/HEAD"]
    project = {"p/a.py": b"\xe9", "p/main.py": "m = 1", "p\\d\\e": ""} | dict.fromkeys(clutter, "")
    data = zipped({"table.csv": "1,2"})
    # Neither macOS nor Windows says how its names are encoded.
    archive = zipped(project | {"p/MAC": "", "p/WINDOWS": "", "p/d/e": "twin"})
    archive = archive.replace(b"p/MAC", "p/e\u0301".encode())
    archive = archive.replace(b"WINDOWS", "für.txt".encode("cp437"))
    reader.give("drop", {"data.zip": data, "p.zip": archive})
    expect(reader.editor).to_have_text("m = 1")
    empty = dict.fromkeys(["d/e", "\xe9", "für.txt"], b"")
    files = {"a.py": b"\xe9", "main.py": b"m = 1", "d/e_2": b"twin", "data.zip": data}
    assert reader.unzipped() == files | empty
    written = {"a\\b": b"1", "long/" * 60 + "c": b"2"}  # as only a script can name them
    reader.keep({"own.zip": zipped({".pykernels/workspace.json": '{"version": 1}'} | written)})
    assert reader.unzipped() == files | empty | written
    reader.give("drop", {"main.py": b"m = 2"})
    expect(reader.notice).to_contain_text("another main.py, so this is main_2.py")


def test_a_stale_tab_deletes_no_newer_text(reader, url):
    reader.keep({"a.py": b"old = 1"})
    stale = reader.another_tab().read(url)
    stale.page.get_by_role("button", name="Actions for a.py").click()
    reader.write("new = 1")
    reader.reopen()
    stale.page.get_by_role("menuitem", name="Delete").dispatch_event("click")
    expect(stale.notice).to_contain_text("changed a.py, so it is still there")
    assert reader.unzipped() == {"a.py": b"new = 1"}

    stale.reopen("own/a.py")
    reader.do("Rename", "a.py")
    name_it(reader, "b")
    expect(reader.file("b.py")).to_be_focused()
    stale.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(stale.notice).to_contain_text("renamed or deleted a.py")


def test_a_page_that_ends_before_a_change_is_stored_keeps_the_file(reader):
    reader.keep({"a.py": b"a = 1", "b.txt": b"b"})
    reader.page.evaluate(HOLD_DATABASE)
    reader.do("Duplicate", "a.py")
    reader.write("a = 2")
    reader.do("Duplicate", "b.txt")
    asked = []
    reader.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    reader.page.reload()
    assert asked == ["beforeunload"]
    assert (
        reader.unzipped().items() >= {"a.py": b"a = 2", "a_2.py": b"a = 1", "b.txt": b"b"}.items()
    )


def test_a_file_too_large_to_store_holds_up_no_other(newcomer, url):
    reader = newcomer()
    reader.page.goto(f"{url}webapp/logo.svg")
    quota = {"origin": url.rstrip("/"), "quotaSize": 1_000_000}
    reader.page.context.new_cdp_session(reader.page).send("Storage.overrideQuotaForOrigin", quota)
    large = random.Random(0).randbytes(1_200_000)
    reader.read(url).keep({"large.bin": large, "small.bin": b"small", "a.py": b"a = 1"})
    expect(reader.page.locator("#unsaved")).to_contain_text("storage is full")
    assert reader.download("Download large.bin") == large
    assert set(reader.another_tab().read(url).unzipped()) == {"small.bin", "a.py"}
    reader.do("Delete", "large.bin")
    expect(reader.page.locator("#unsaved")).to_be_hidden()


def test_scripts_and_the_list_see_the_same_files(visitor, url):
    visitor.keep({"given.txt": b"given", "doomed.txt": b"doomed"})
    visitor.run(
        "import os\nos.mkdir('out'); os.mkdir('.cache'); open('.cache/x', 'w').close()\n"
        "left_open = open('out/a.txt', 'w'); left_open.write('a')\n"
        "os.rename('given.txt', 'moved.txt')"
    )
    visitor.expect_files("Shared link.py", "doomed.txt", "moved.txt", "out", "out/a.txt")
    assert visitor.download_file("out/a.txt") == b"a"
    visitor.file("out/a.txt").click()
    expect(visitor.notice).to_contain_text("open it as 'out/a.txt'")

    other = visitor.another_tab().read(url, is_alone=False)
    other.do("Delete", "doomed.txt")
    other.do("Rename", "out/a.txt")
    name_it(other, "b.txt")
    other.expect_files("Shared link.py", "b.txt", "moved.txt")
    assert other.unzipped()["moved.txt"] == b"given"  # which waits until all is stored
    other.page.close()
    code = "import glob\nprint({name: open(name).read() for name in glob.glob('*')})"
    assert eval(visitor.run(code)) == {"b.txt": "a", "moved.txt": "given"}


def test_half_a_file_replaces_no_whole_one_and_no_other_tabs(visitor, url):
    visitor.keep({"a.txt": b"whole"})
    visitor.run(
        "import asyncio, os\n"
        "with open('a.txt', 'wb', buffering=0) as file:\n"
        "    file.write(b'half'); open('begun', 'w').close()\n"
        "    while not os.path.exists('end'): await asyncio.sleep(0.01)\n"
        "    file.write(b' and half')",
        "running",
    )
    expect(visitor.file("begun")).to_be_visible()
    other = visitor.another_tab().read(url, is_alone=False)
    assert other.download_file("a.txt") == b"whole"
    other.give("drop", {"a.txt": b"other"})
    expect(other.notice).to_contain_text("It replaced")
    other.page.close()
    visitor.after(visitor.give, "drop", {"end": b"end"})
    expect(visitor.file("a_2.txt")).to_be_visible()
    assert visitor.unzipped().items() >= {"a.txt": b"other", "a_2.txt": b"half and half"}.items()


def test_data_reaches_the_python_of_a_reloaded_page(visitor):
    visitor.run("np.save('x.npy', np.arange(3))")
    visitor.file("x.npy").click()
    expect(visitor.notice).to_contain_text("of shape (3,)")
    visitor.page.reload()
    assert visitor.run("print(np.load('x.npy'))") == "[0 1 2]\n"


def test_a_run_that_is_repeated_follows_a_rename(visitor):
    visitor.give("drop", {"p.zip": zipped({"old/a.py": "", "old/b.txt": "b"})})
    expect(visitor.menu).to_have_value("own/old/a.py")
    visitor.run("import os\nprint(os.path.basename(os.getcwd()), open('b.txt').read())")
    visitor.do("Rename", "old")
    name_it(visitor, "new")
    expect(visitor.menu).to_have_value("own/new/a.py")
    visitor.after(visitor.page.get_by_role("tab", name="Inspector").click)
    expect(visitor.output).to_have_text("new b")


def test_scripts_import_each_other_and_see_each_edit(visitor):
    kernel = "import pykernels as pk\n@pk.kernel\ndef f(x):\n    return x[pk.index()] + {}\n"
    package = {"kit/__init__.py": "from .deep import f", "kit/deep.py": kernel.format(1)}
    visitor.give("drop", {"p.zip": zipped(package | {"main.py": "pass", "wave.py": ""})})
    expect(visitor.menu).to_have_value("own/main.py")
    main = "import kit\nprint(kit.f(pk.zeros(1)).item(), __file__)"
    assert visitor.run(main) == "1.0 main.py\n"

    def run_with(code, expected):
        visitor.reopen("own/kit/deep.py")
        visitor.write(code)
        visitor.reopen("own/main.py")
        return visitor.run(main, expected)

    assert run_with(kernel.format(2), "done") == "2.0 main.py\n"
    for code in ("\n\n1 / 0", "\n\ndef f(:"):
        printed = run_with(code, "failed")
        assert 'File "kit/deep.py", line 3' in printed
        assert code.strip() in printed
        expect(visitor.editor.locator(".faulty")).to_have_text("import kit")
    assert "Python's wave, and not your wave.py" in visitor.run("import wave")
    for n in (1, 2):
        code = f"open('made.py', 'w').write('n = {n}')\nimport made\nprint(made.n)"
        assert visitor.run(code) == f"{n}\n"
    visitor.do("Delete", "kit")
    assert "No module named 'kit'" in visitor.run(main, "failed")


def test_a_link_carries_what_its_script_imports(reader):
    scripts = {
        "main.py": 'import a as x, k.b\n"import secret"  # import secret\nfrom c import (\n  d,\n)',
        "a.py": "import main, numpy",
        "k/b.py": "if True: from . import e",
        "k/e.py": "import importlib; importlib.import_module('f')",
        "c/__init__.py": "",
        "c/d.py": "from ..g import *",
        "f.py": "f = '✓'",
        "g.py": "",
    }
    reader.give("drop", {"p.zip": zipped(scripts | {"secret.py": "", "data.txt": "1"})})
    expect(reader.menu).to_have_value("own/main.py")
    reader.press("Share")
    link = reader.page.get_by_role("textbox", name="Link")
    expect(link).to_be_visible()
    fragment = link.input_value().partition("#")[2]
    reader.press("Close")
    before = reader.unzipped()
    for _ in range(2):
        reader.reopen("own/a.py")
        reader.follow(fragment)
        expect(reader.menu).to_have_value("own/Shared link/main.py")
    shared = {f"Shared link/{path}": code.encode() for path, code in scripts.items()}
    assert reader.unzipped() == before | shared


def test_code_from_outside_is_not_imported_before_run(visitor):
    marks = "import numpy\nnumpy.ran = [*getattr(numpy, 'ran', []), __file__]"
    visitor.keep({"helper.py": b"whose = 'mine'", "colorsys.py": marks.encode()})
    main = "import helper, colorsys, numpy\nprint(helper.whose, vars(numpy).pop('ran'))"
    link = [["main.py", main], ["helper.py", f"{marks}\nwhose = 'theirs'"], ["colorsys.py", marks]]
    visitor.after(visitor.follow, link_to(link), states=["ready"])

    example = "import colorsys, numpy\nprint(hasattr(numpy, 'ran'))\nimport helper"
    visitor.page.route("**/examples/life.py", lambda route: route.fulfill(body=example), times=1)
    assert visitor.choose("life") == "failed"
    expect(visitor.output).to_contain_text("False")
    expect(visitor.output).to_contain_text("No module named 'helper'")
    visitor.after(visitor.reopen, "own/Shared link/main.py", states=["ready"])
    assert visitor.after(visitor.press, "Run") == "done"
    expect(visitor.output).to_contain_text("theirs ['helper.py']")
