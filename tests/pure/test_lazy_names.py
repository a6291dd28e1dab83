import ast
import importlib
import subprocess
import sys
from pathlib import Path

import pytest
import surface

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
    with pytest.raises(AttributeError, match=r"'pykernels' has no attribute 'nothing'$"):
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


def test_every_namespace_can_be_imported_in_each_way():
    """Each is the first to be asked for, since the finder imports while an import is under way."""
    paths = [f"pykernels.{path}" for path in surface.namespaces() if path]
    assert {"pykernels.nn", "pykernels.fft", "pykernels.lib.stride_tricks"} <= set(paths)
    in_a_new_python(
        f"for path in {paths}:\n"
        "    parent, _, child = path.rpartition('.')\n"
        "    exec(f'from {path} import *', names := {})\n"
        "    exec(f'import {path}; import {path} as a; from {parent} import {child} as b')\n"
        "    assert a is b is eval(path) and a.__spec__.name == a.__name__, path\n"
        "    assert all(names[name] is getattr(a, name) for name in a.__all__), path\n"
        "from pykernels.nn import relu\n"
        "assert relu is pykernels.nn.relu"
    )


def test_importing_one_namespace_leaves_the_others_unloaded():
    loaded = in_a_new_python("import sys, pykernels.fft; print(*sys.modules)").split()
    assert not {"pykernels.ops.nn", "pykernels.ops.linalg", "pykernels.ops.random"} & set(loaded)


@pytest.mark.parametrize("path", ["pykernels.nothing", "pykernels.nn.nothing", "pykernels.exp"])
def test_what_is_no_namespace_cannot_be_imported(path):
    with pytest.raises(ModuleNotFoundError, match=path):
        importlib.import_module(path)


@pytest.mark.parametrize(
    ("ours", "name", "advice"),
    [
        (pk, "busday_count", "use numpy.busday_count, with x.numpy"),
        (pk, "ma", "use numpy.ma"),
        (pk.random, "PCG64", "use numpy.random.PCG64"),
    ],
)
def test_a_name_that_only_numpy_has_says_so(ours, name, advice):
    with pytest.raises(AttributeError, match=advice):
        getattr(ours, name)


@pytest.mark.parametrize(("namespace", "name"), [("linalg", "det"), ("fft", "rfft")])
def test_so_does_a_namespace_that_has_all_of_todays(namespace, name, monkeypatch):
    monkeypatch.delattr(getattr(pk, namespace), name)
    with pytest.raises(AttributeError, match=f"use numpy.{namespace}.{name}"):
        getattr(getattr(pk, namespace), name)


def test_type_checkers_find_every_namespace():
    for path in filter(None, surface.namespaces()):
        place = STUB.parent.joinpath(*path.split("."))
        assert place.is_dir() or [*place.parent.glob(f"{place.name}.py*")], path
