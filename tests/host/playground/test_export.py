"""Export as a page. test_loading.py exports from a built site."""

import numpy as np
import pytest
from playwright.sync_api import expect
from static_host import serving_folder

from .visitor import encode

TITLE = "<b>Tides</b> & co"
SCRIPT = f'''"""{TITLE}: a test."""
import os, pykernels as pk
from helper import ramp
print(open("50% #1?.txt").read(), sorted(os.listdir()))
pk.show(pk.picture())
def frame(now):
    if pk.toggle("fail"):
        raise ValueError("as asked")
    return ramp(pk.slider("level", 0, 255, 51, step=1) / 255, shape=(4, 4))
pk.animate(frame)
'''
HELPER = b"""import pykernels as pk
@pk.kernel
def ramp(level: float):
    return pk.vec3(level, 0, 1)
"""
PHOTO = np.arange(36, dtype=np.uint8).reshape(3, 4, 3)


@pytest.mark.slow
def test_an_exported_page_runs_on_a_plain_host(visitor, newcomer, tmp_path):
    visitor.give("drop", {"helper.py": HELPER})
    expect(visitor.editor).to_contain_text("def ramp")
    visitor.give("drop", {"50% #1?.txt": b"high water", "private.txt": b"secret"})
    visitor.give("drop", {"tides.py": SCRIPT.encode()})
    expect(visitor.editor).to_contain_text("a test")
    visitor.give("drop", {"photo.png": encode(PHOTO)})
    visitor.press("Export as a page")
    visitor.page.get_by_role("checkbox", name="private.txt").uncheck()
    folder = visitor.unzip_export(tmp_path / "a b")
    assert not any(b"secret" in file.read_bytes() for file in (folder / "files").iterdir())
    assert not (folder / "webapp" / "editor").exists()

    guest, requested = newcomer(), []
    guest.page.context.on("request", lambda request: requested.append(request.url))
    with serving_folder(tmp_path) as url:
        guest.page.goto(root := f"{url}a%20b/{folder.name}/")
        assert guest.wait_for("animating", "failed") == "animating", guest.output.text_content()
        expect(guest.page.get_by_role("heading")).to_have_text(TITLE)
        expect(guest.output).to_have_text("high water ['50% #1?.txt', 'photo.png']")
        expect(guest.figures).to_have_count(2)
        np.testing.assert_array_equal(guest.pixels(0)[..., :3], PHOTO)
        assert guest.pixels(1)[0, 0].tolist() == [51, 0, 255, 255]

        guest.page.get_by_role("switch", name="fail").check()
        expect(guest.output).to_contain_text('File "tides.py", line 8')
        guest.page.get_by_role("switch", name="fail").uncheck()
        guest.page.get_by_role("slider", name="level").fill("102")
        assert guest.after(guest.press, "Run again") == "animating"
        assert guest.pixels(1)[0, 0].tolist() == [102, 0, 255, 255]
        assert [each for each in requested if not each.startswith((root, "blob:"))] == []

        (folder / "page.json").unlink()
        guest.page.reload()
        expect(guest.notice).to_contain_text("page.json answered 404")
    guest.page.goto((folder / "index.html").as_uri())
    expect(guest.page.get_by_text("needs a web server")).to_be_visible()
    guest.problems.clear()  # the browser logs both failures too
