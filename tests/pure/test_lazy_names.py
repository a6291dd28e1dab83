import ast
import importlib
import subprocess
import sys
from pathlib import Path

import pytest

import pykernels as pk

STUB = Path(pk.__file__).with_suffix(".pyi")


def in_a_new_python(code):
    command = [sys.executable, "-c", code]
    result = subprocess.run(command, cwd=STUB.parents[1], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_names_are_what_the_stub_would_import():
    expected = {"__package__": "pykernels"}
    exec(STUB.read_text(), expected)
    names = expected.keys() - {"__package__", "__builtins__"}
    assert {name: getattr(pk, name) for name in dir(pk)} == {name: expected[name] for name in names}
    assert pk.__all__ == sorted(name for name in names if not name.startswith("_"))
    for statement in ast.parse(STUB.read_text()).body:
        module = importlib.import_module(
            "." * statement.level + (statement.module or ""), "pykernels"
        )
        for alias in statement.names:
            assert alias.name == "*" or getattr(pk, alias.asname) is getattr(module, alias.name)


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="'pykernels' has no attribute 'nothing'"):
        pk.nothing  # noqa: B018


def test_importing_loads_almost_nothing():
    code = "import sys, pykernels; print(*sorted(m for m in sys.modules if 'pykernels.' in m))"
    assert in_a_new_python(code).split() == [
        "pykernels.dtypes",
        "pykernels.flags",
        "pykernels.lazy",
        "pykernels.scopes",
    ]


@pytest.mark.slow
def test_any_name_may_be_the_first_one_used():
    """Import cycles can depend on where they are entered."""
    in_a_new_python(
        "import sys, pykernels as pk\n"
        "modules = {name: getattr(getattr(pk, name), '__module__', name) for name in pk.__all__}\n"
        "for name in {'.'.join(m.split('.')[:3]): name for name, m in modules.items()}.values():\n"
        "    for loaded in [m for m in sys.modules if m.startswith('pykernels')]:\n"
        "        del sys.modules[loaded]\n"
        "    getattr(__import__('pykernels'), name)"
    )
