"""Runs each Python block of the README and the docs. The blocks of one page share a namespace.

A comment on the line before a fence changes that:

    <!-- tested by tests/host/test_page.py -->   that test runs the block, so this one does not
    <!-- output -->                              this text is what the block before it prints
"""

import ast
import linecache
import re
import textwrap
from pathlib import Path

import pytest
from pyodide.ffi import run_sync

from pykernels.compat import registry

PAGES = sorted([*Path().glob("README.md"), *Path().glob("docs/*.md")])
FENCE = re.compile(
    r"(?:<!-- (?P<note>[^\n]*?) -->\n+)?^(?P<margin> *)```(?P<language>\w*)\n"
    r"(?P<text>.*?)^(?P=margin)```$",
    re.DOTALL | re.MULTILINE,
)


def run_page(name, page, capsys):
    namespace, printed = {"__name__": "__main__"}, ""
    for fence in FENCE.finditer(page):
        line, note = page.count("\n", 0, fence.start("text")), fence["note"] or ""
        text = textwrap.dedent(fence["text"])
        if note == "output":
            assert printed.strip() == text.strip(), f"{name}, line {line}"
        elif fence["language"] == "python" and not note.startswith("tested by "):
            # Kernels are translated from their source, and tracebacks get the page's line numbers.
            source, filename = "\n" * line + text, f"<{name}, block at line {line}>"
            linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
            code = compile(source, filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            if (coroutine := eval(code, namespace)) is not None:
                run_sync(coroutine)
            printed = capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=str)
def test_the_examples_run(page, capsys, monkeypatch, tmp_path):
    text = page.read_text()
    monkeypatch.setattr(registry, "_kernels", dict(registry._kernels))
    for data in Path().iterdir():
        (tmp_path / data.name).symlink_to(data.absolute())
    monkeypatch.chdir(tmp_path)
    run_page(page.name, text, capsys)


@pytest.mark.parametrize(
    ("page", "error"),
    [
        ("```python\nx = 0\n```\n- item\n  ```python\n  1 / x\n  ```", ZeroDivisionError),
        ("```python\nimport asyncio\nawait asyncio.sleep(0)\n{}[1]\n```", KeyError),
        ("```python\nprint(1)\n```\n<!-- output -->\n```text\n2\n```", AssertionError),
    ],
)
def test_a_wrong_example_fails(page, error, capsys):
    with pytest.raises(error):
        run_page("page.md", page, capsys)
