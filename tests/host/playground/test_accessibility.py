"""axe-core finds nothing in the playground's main states. test_benchmark.py has the other page."""

import pytest
from playwright.sync_api import expect

from .accessibility import violations

pytestmark = pytest.mark.slow

EVERYTHING = """pk.show([[1.0, 2.0]], title="heat")
pk.show({"line": [1, 2]})
print(pk.slider("a", 0, 1), pk.toggle("b"), pk.menu("c", [1]))  # a comment
pk.picture(max_side=1)"""


def test_a_result_an_error_and_the_inspector(visitor):
    page = visitor.page
    visitor.run(f"{EVERYTHING}\nprint('a' + 1)  # wrong", "failed")
    visitor.press("WebGL2")
    assert violations(page) == []
    page.keyboard.press("Escape")

    visitor.after(page.get_by_role("tab", name="Inspector").click)
    visitor.run("@pk.kernel\ndef f(x):\n    return x[pk.index()] + 1\nprint(f(pk.ones(4)))")
    page.locator("#glsl .sourced").first.hover()
    assert violations(page) == []


def test_a_verdict_with_its_help(visitor):
    visitor.choose("threads/01_guard")
    assert violations(visitor.page) == []  # a narrow screen shows the code
    visitor.after(visitor.press, "Run")
    visitor.press("Show a hint")
    visitor.press("Show a solution")
    assert violations(visitor.page) == []


def test_the_files_and_the_dialogs(reader):
    page = reader.page
    reader.write("edited = 1")
    reader.keep({"kept.txt": b"1", "gone.txt": b"2"})
    reader.do("Delete", "gone.txt")

    def open_the_menu():
        if page.locator("#workspace").is_hidden():
            reader.press("Files")
        reader.press("Actions for kept.txt")

    assert violations(page, open_the_menu) == []
    for button in ("New script", "Export as a page", "Share"):
        reader.press(button)
        expect(page.get_by_role("dialog")).to_be_visible()
        assert violations(page) == []
        page.keyboard.press("Escape")
