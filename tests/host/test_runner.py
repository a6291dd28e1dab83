import gzip
import os
import signal
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from PIL import Image
from signals import AS_A_WAIT_BEGINS
from skimage import data

from pykernels.host.cache import PROJECT_ROOT

RUN = [sys.executable, PROJECT_ROOT / "serve.py", "run", "--output", "out"]
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def test_arguments_await_files_and_exit_status(command, tmp_path):
    (tmp_path / "my data").mkdir()
    (tmp_path / "my data" / "in.txt").write_text("héllo", "utf-8")
    script = (
        "import asyncio, pathlib, sys\n"
        "await asyncio.sleep(0)\n"
        "text = pathlib.Path('my data/in.txt').read_text()\n"
        "pathlib.Path('out.txt').write_text(text.upper())\n"
        "print(sys.argv[1:], __name__, end='')\n"
        "sys.exit(3)\n"
    )
    (tmp_path / "a script.py").write_text(script, "utf-8-sig", newline="\r\n")  # as Notepad saves
    result = command("run", "--input", "my data", "--output", "out", "a script.py", "--n", "1 2")
    assert (result.returncode, result.stdout) == (3, "['--n', '1 2'] __main__")
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["out.txt"]
    assert (tmp_path / "out" / "out.txt").read_text("utf-8") == "HÉLLO"


def test_a_traceback_shows_the_users_lines(command, tmp_path):
    script = "import os, pykernels as pk\nos.chdir('/')\npk.asarray([1, 2]) + [1, 2, 3]\n"
    (tmp_path / "bad.py").write_text(script)
    result = command("run", "bad.py")
    assert result.returncode == 1
    assert 'File "bad.py", line 3, in <module>\n    pk.asarray([1, 2]) + [1, 2, 3]' in result.stderr
    assert "do not broadcast" in result.stderr


@pytest.mark.slow
def test_a_first_result_compiles_none_of_the_package(command, tmp_path):
    script = (
        "import sys, pykernels as pk\n"
        "files = []\n"
        "sys.addaudithook(lambda event, args: event == 'compile' and files.append(args[1]))\n"
        "(pk.ones((2, 2)) @ pk.eye(2)).numpy()\n"
        "print([file for file in files if 'site-packages' in str(file)])\n"
    )
    (tmp_path / "first.py").write_text(script)
    assert command("run", "first.py").stdout == "[]\n"


@pytest.mark.slow
def test_output_is_live_and_a_timeout_ends_an_endless_loop(command, tmp_path):
    (tmp_path / "loop.py").write_text("print('begun')\nwhile True: pass\n")
    result = command("run", "--timeout", "2", "loop.py")
    assert (result.returncode, result.stdout) == (124, "begun\n")


def test_missing_things_are_named(command, tmp_path, monkeypatch):
    (tmp_path / "empty.py").touch()
    assert "nowhere.py is not a file" in command("run", "nowhere.py").stderr
    assert "gone does not exist" in command("run", "--input", "gone", "empty.py").stderr
    monkeypatch.setenv("PYKERNELS_BROWSER", "no-such-browser")
    result = command("run", "empty.py")
    assert (result.returncode, "no-such-browser" in result.stderr) == (2, True)


@pytest.mark.slow
def test_the_photo_example_writes_its_figures(command, tmp_path, assert_stylized):
    Image.fromarray(data.astronaut()).save(tmp_path / "photo.png")
    example = PROJECT_ROOT / "webapp" / "examples" / "photo_pipeline.py"
    result = command("run", "--picture", "photo.png", example)
    assert result.returncode == 0, result.stderr
    edges = np.asarray(Image.open(tmp_path / "photo_pipeline-1-edges.png"))
    assert_stylized(edges[..., :3], data.astronaut())


@pytest.mark.slow
def test_frames_ends_an_animation_and_its_last_frame_is_written(command, tmp_path):
    script = "import pykernels as pk\npk.animate(lambda now: pk.full((2, 3), now.index, pk.uint8))"
    (tmp_path / "count.py").write_text(script)
    result = command("run", "--frames", "7", "count.py")
    assert result.returncode == 0, result.stderr
    assert np.asarray(Image.open(tmp_path / "count-1.png")).tolist() == [[[6, 6, 6, 255]] * 3] * 2


WRITER = """
import atexit, gzip, os, shutil, sys, zipfile
from pathlib import Path
import numpy as np

shutil.copy2("copied", "copy")
os.rename("renamed", "new name")
os.rename("tree", "moved")
with open("appended", "a") as file:
    file.write("+")
os.truncate("cut", 1)
Path("empty").touch()
Path("/tmp/draft").write_text("whole")
os.replace("/tmp/draft", "replaced")
os.symlink("copied", "link")
deleted = open("mine", "w")
os.remove("mine")
deleted.write("gone")
with open("patched", "wb", 0) as file:
    file.write(b"abc")
    file.seek(1)
    file.write(b"-")
mapped = np.memmap("mapped", np.uint8, "w+", shape=2)
mapped[:] = 65

class Farewell:
    def __del__(self):
        Path("finalized").write_text("bye")

farewell = Farewell()
log = open("log", "w")
log.write("open")
atexit.register(log.write, ", atexit")
sys.kept = [gzip.open("text.gz", "wt"), zipfile.ZipFile("all.zip", "w"), open("held", "wb")]
sys.kept[0].write("packed")
sys.kept[1].writestr("member", "zipped")
sys.kept[2].write(b"held")
raise ValueError("the end")
"""


def test_every_way_of_writing_a_file_reaches_the_output(command, tmp_path):
    names = ("copied", "renamed", "tree/leaf", "appended", "cut", "untouched")
    write(tmp_path, {name: name for name in names} | {"writer.py": WRITER, "out/mine": "mine"})
    inputs = [f"--input={name.partition('/')[0]}" for name in names]
    result = command("run", *inputs, "--output", "out", "writer.py")
    assert (result.returncode, result.stderr[-20:]) == (1, "ValueError: the end\n"), result.stderr
    saved = contents(tmp_path / "out")
    assert gzip.decompress(saved.pop("text.gz")) == b"packed"
    assert zipfile.Path(tmp_path / "out" / "all.zip", "member").read_text() == "zipped"
    del saved["all.zip"]
    assert saved == {
        "copy": b"copied",
        "new name": b"renamed",
        "moved/leaf": b"tree/leaf",
        "appended": b"appended+",
        "cut": b"c",
        "empty": b"",
        "replaced": b"whole",
        "link": b"copied",
        "mine": b"mine",
        "patched": b"a-c",
        "mapped": b"AA",
        "finalized": b"bye",
        "log": b"open, atexit",
        "held": b"held",
    }


FILTER = """
import os, sys
os.chdir("/")
import helper, numpy, package.part, plain.tool

assert (helper.VALUE, package.part.VALUE, plain.tool.VALUE) == (1, "data", 3)
assert sorted(os.listdir(sys.path[0])) == "filter.py helper.py package plain sibling.py".split()
assert os.listdir(plain.__path__[0]) == ["tool.py"]
assert not sys.stdin.isatty()
sys.stdout.buffer.write(sys.stdin.buffer.read()[::-1])
sys.stderr.buffer.write(b"\\xff\\r\\n")
"""
NEIGHBOURS = {
    "helper.py": "from sibling import VALUE",
    "sibling.py": "VALUE = 1",
    "package/__init__.py": "",
    "package/part.py": "import pkgutil\nVALUE = pkgutil.get_data('package', 'data.txt').decode()",
    "package/data.txt": "data",
    "plain/tool.py": "VALUE = 3",
    "plain/unrelated.bin": "",
    "numpy/notes.py": "",
    "unrelated.py": "",
}


def test_a_filter_imports_its_neighbours_and_keeps_every_byte(tmp_path):
    write(tmp_path / "code", NEIGHBOURS | {"filter.py": FILTER})
    given = np.random.default_rng(0).bytes(300_000)
    result = subprocess.run(
        [*RUN, "code/filter.py"], cwd=tmp_path, input=given, capture_output=True, timeout=200
    )
    assert (result.returncode, result.stderr) == (0, b"\xff\r\n")
    assert result.stdout == given[::-1]
    assert not (tmp_path / "out").exists()


STUCK = """
import asyncio, atexit, pathlib, time
pathlib.Path("closed").write_text("closed")
log = open("log", "w")
log.write("open")
atexit.register(log.write, ", atexit")
print("begun")
"""
STUBBORN = "while True:\n    try:\n        while True: pass\n    except BaseException: pass"


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("wait", "log"),
    [
        ("time.sleep(600)", b"open, atexit"),
        slow("while True: pass", b"open, atexit"),
        slow("input()", b"open, atexit"),
        slow("await asyncio.sleep(600)", b"open, atexit"),
        slow("asyncio.run(asyncio.sleep(600))", b"open, atexit"),
        slow("async def spin():\n    while True: pass\nasyncio.run(spin())", b"open, atexit"),
        slow("time.sleep(0.1)\nawait asyncio.sleep(0.1)\nwhile True: pass", b"open, atexit"),
        slow(STUBBORN, b"open"),
        ("log.flush()\nsum(range(2**62))", b"open"),  # in C, where no interrupt is seen
    ],
)
def test_a_timeout_keeps_the_files(tmp_path, wait, log):
    write(tmp_path, {"stuck.py": STUCK + wait})
    with subprocess.Popen([*RUN, "--timeout", "1", "stuck.py"], cwd=tmp_path, **PIPES) as process:
        assert process.wait(200) == 124, process.stderr.read()  # with its input still open
    assert contents(tmp_path / "out") == {"closed": b"closed", "log": log}


@pytest.mark.slow
def test_an_interrupt_as_a_wait_begins_is_an_interrupt(command, tmp_path):
    write(tmp_path, {"stuck.py": f"{STUCK}{AS_A_WAIT_BEGINS}asyncio.run(asyncio.sleep(600))"})
    result = command("run", "--output", "out", "stuck.py")
    assert result.returncode == 130, result.stderr
    assert "ConversionError" not in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("whole_group", [True, slow(False)])  # a terminal signals the group
def test_a_terminal_is_read_and_ctrl_c_keeps_the_files(tmp_path, whole_group):
    script = "import sys\nassert sys.stdin.isatty() and input() == 'typed'" + STUCK
    write(tmp_path, {"stuck.py": script + "while True: pass"})
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"typed\n")
    streams = PIPES | {"stdin": terminal}
    with subprocess.Popen([*RUN, "stuck.py"], cwd=tmp_path, process_group=0, **streams) as process:
        assert process.stdout.readline() == b"begun\n", process.stderr.read()
        (os.killpg if whole_group else os.kill)(process.pid, signal.SIGINT)
        assert process.wait(200) == 130, process.stderr.read()
    os.close(keyboard)
    os.close(terminal)
    assert contents(tmp_path / "out") == {"closed": b"closed", "log": b"open, atexit"}
