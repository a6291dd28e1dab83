import numpy as np
from PIL import Image
from skimage import data

from pykernels.host.cache import PROJECT_ROOT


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


def test_the_photo_example_writes_its_figures(command, tmp_path, assert_stylized):
    Image.fromarray(data.astronaut()).save(tmp_path / "photo.png")
    example = PROJECT_ROOT / "webapp" / "examples" / "photo_pipeline.py"
    result = command("run", "--picture", "photo.png", example)
    assert result.returncode == 0, result.stderr
    edges = np.asarray(Image.open(tmp_path / "photo_pipeline-1-edges.png"))
    assert_stylized(edges[..., :3], data.astronaut())


def test_frames_ends_an_animation_and_its_last_frame_is_written(command, tmp_path):
    script = "import pykernels as pk\npk.animate(lambda now: pk.full((2, 3), now.index, pk.uint8))"
    (tmp_path / "count.py").write_text(script)
    result = command("run", "--frames", "7", "count.py")
    assert result.returncode == 0, result.stderr
    assert np.asarray(Image.open(tmp_path / "count-1.png")).tolist() == [[[6, 6, 6, 255]] * 3] * 2
