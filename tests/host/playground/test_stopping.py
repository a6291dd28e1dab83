"""Stop ends whatever runs, and costs no file."""

import time

import pytest
from playwright.sync_api import expect
from signals import AS_A_WAIT_BEGINS
from static_host import serving_folder

from pykernels.host.build import build_site

from .visitor import IMPORTS, Visitor

WAITS = {
    "sleep": "time.sleep(60)",
    "naps": "while True: time.sleep(0.001)",
    "asyncio.run": "async def main(): await asyncio.sleep(60)\nasyncio.run(main())",
    "frame": "pk.animate(lambda now: time.sleep(60 * now.index))",
}
WRITE_FILES = """
import mmap, os
from pathlib import Path
os.makedirs("old/deep"); os.mkdir("empty")
Path("old/deep/a").write_text("first, and longer"); Path("old/deep/a").write_text("second")
os.rename("old", "new"); os.symlink("new/deep/a", "link")
Path("/tmp/b").write_text("abcdef"); os.truncate("/tmp/b", 2); os.truncate("/tmp/b", 4)
Path("replaced").write_text("before"); Path("c").write_text("after"); os.replace("c", "replaced")
os.remove("unwanted.txt")
with open("given.txt", "a") as file: file.write(" and changed")
with open("mapped", "w+b") as file:
    file.truncate(3); mapped = mmap.mmap(file.fileno(), 3); mapped[:] = b"map"; mapped.flush()
log = open("open.log", "wb", buffering=0)
for n in range(2000): log.write(b"%d " % n)
log.seek(2); log.write(b"X")
ghost = open("ghost", "wb", buffering=0); os.remove("ghost"); ghost.write(b"boo")
os.utime("replaced", (5, 5))
"""
LIST_FILES = """
import os, zlib
from pathlib import Path
for path in sorted([*Path().rglob("*"), Path("/tmp/b")]):
    facts = path.is_file() and (zlib.crc32(path.read_bytes()), path.stat().st_mtime)
    print(path, path.is_symlink(), facts)
"""


@pytest.fixture(scope="module")
def unisolated(browser, tmp_path_factory):
    """On a host without COOP and COEP headers, where nothing can interrupt a busy Python."""
    build_site(folder := tmp_path_factory.mktemp("site"))
    with serving_folder(folder) as url, browser.new_context() as context:
        visitor = Visitor(context).arrive(url)
        assert not visitor.page.evaluate("crossOriginIsolated")
        yield visitor
    assert visitor.problems == []


def begin(visitor, code, waiting):
    visitor.write(f"{IMPORTS}{code}\nprint('begun')\n{waiting}")
    visitor.after(visitor.press, "Run", states=["running", "animating", "failed"])
    expect(visitor.output).to_contain_text("begun")


def stop_a_wait(visitor, wait):
    code = f"import asyncio, time\nnp._survivor = 7\nfile = open('note', 'w')\nfile.write({wait!r})"
    begin(visitor, code, wait)
    visitor.page.wait_for_timeout(200)  # until the wait is under way
    visitor.press("Stop")
    expect(visitor.status).to_have_text("Stopped")
    expect(visitor.output).to_have_text("begun")
    assert visitor.run("print(np._survivor, open('note').read())") == f"7 {wait}\n"


@pytest.mark.slow
@pytest.mark.parametrize("wait", WAITS)
@pytest.mark.parametrize("host", ["visitor", "unisolated"])
def test_stop_ends_a_wait_without_a_restart(request, host, wait):
    stop_a_wait(request.getfixturevalue(host), WAITS[wait])


@pytest.mark.slow
def test_stop_ends_a_sleep_that_cannot_suspend(visitor):
    """As every sleep is in a browser without JSPI."""
    wait = "from pyodide.code import run_js\nrun_js('f => f()')(lambda: time.sleep(60))"
    stop_a_wait(visitor, wait)


def test_an_interrupt_as_a_wait_begins_is_no_failure(visitor):
    assert visitor.run(f"import asyncio, time{AS_A_WAIT_BEGINS}time.sleep(60)", "stopped") == ""


def test_an_interrupt_waits_in_a_hook_that_pyodide_calls(visitor):
    code = """import signal, sys, time
def interrupt_the_caller(frame, event, _):
    if frame.f_code.co_name == "call_later" and "session" in frame.f_back.f_code.co_filename:
        sys.setprofile(None)
        signal.getsignal(signal.SIGINT)(signal.SIGINT, frame.f_back)
        print("put off")
sys.setprofile(interrupt_the_caller)
time.sleep(1)"""
    assert visitor.run(code, "stopped") == "put off\n"


def test_sleep_lasts_as_long_as_asked(visitor):
    code = "import time\nstart = time.monotonic()\ntime.sleep(0.12)\n"
    assert float(visitor.run(f"{code}print(time.monotonic() - start)")) >= 0.12
    assert "non-negative" in visitor.run("import time\ntime.sleep(-1)", "failed")


def test_an_endless_writer_does_not_swamp_the_page(visitor):
    start = time.monotonic()
    begin(visitor, "file = open('log', 'wb', buffering=0)", "while True: file.write(b'x')")
    visitor.page.wait_for_timeout(2000)
    visitor.press("Stop")
    expect(visitor.status).to_have_text("Stopped")
    expect(visitor.notice).to_be_hidden()
    writes = int(visitor.run("print(len(open('log').read()))"))
    assert 0 < writes <= 5000 * (1 + time.monotonic() - start)


def test_a_restart_keeps_every_file_as_it_was_and_those_added_around_it(unisolated):
    visitor, names = unisolated, [f"{n}.dat" for n in range(9)]
    visitor.give("drop", {"given.txt": b"given", "unwanted.txt": b"unwanted"})
    visitor.give("drop", dict.fromkeys(names[:3], b"before"))
    begin(visitor, WRITE_FILES + LIST_FILES, "while True: pass")
    before = visitor.output.text_content().splitlines()[:-1]
    visitor.give("drop", dict.fromkeys(names[3:6], b"while it is busy"))
    visitor.press("Stop")
    expect(visitor.notice).to_contain_text("restarted")
    visitor.give("drop", dict.fromkeys(names[6:], b"while it restarts"))
    after = {line.split()[0]: line for line in visitor.run(LIST_FILES).splitlines()}
    assert [path for path in after if path.endswith(".dat")] == names
    assert [line for path, line in after.items() if path not in names[3:]] == before
    assert "new/deep/a" in after
