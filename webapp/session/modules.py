"""Lets a script import the user's other scripts, as they were when Run was pressed.

They come after Python's own modules and are never on `sys.path`, so none can stand in for a module
that the library or the page imports.
"""

import ast
import contextlib
import importlib.util
import io
import linecache
import os
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path

HOME = Path.cwd()

sys.path[:] = [entry for entry in sys.path if Path(entry).absolute() != HOME]
sys.dont_write_bytecode = True
_LIBRARY_PATH = list(sys.path)


class Scripts:
    """An import finder and loader. `texts` holds code by its path from HOME, or is None for a run
    that nobody asked for, which can import nothing of the user's."""

    def __init__(self, folder="", texts=None):
        self.folder = HOME / folder
        self.filenames = set()
        self.modules = []
        self._is_allowed = texts is not None
        self._texts = {HOME / path: text for path, text in (texts or {}).items()}
        self._packages = {parent for file in self._texts for parent in file.parents}
        self._builtins = None

    def install(self, builtins):
        """Take the last run's place. Each module starts afresh, with the script's `builtins`."""
        _forget_modules()
        sys.meta_path[:] = [each for each in sys.meta_path if not isinstance(each, Scripts)]
        sys.path[:] = _LIBRARY_PATH
        if self._is_allowed:
            sys.meta_path.append(self)
        self._builtins = builtins
        self.folder.mkdir(parents=True, exist_ok=True)
        os.chdir(self.folder)

    def release(self):
        """Free what the modules hold, without waiting for the collector."""
        _forget_modules()
        while self.modules:
            vars(self.modules.pop()).clear()

    def compile(self, code, filename, flags=0):
        # Tracebacks and @pk.kernel read the source from here.
        # `splitlines` would also break at characters that the compiler takes for text.
        linecache.cache[filename] = (len(code), None, io.StringIO(code).readlines(), filename)
        self.filenames.add(filename)
        compiled = compile(code, filename, "exec", flags)
        for name in self._hidden_imports(code, filename):
            remark = f"{filename} imports Python's {name}, and not your {name}.py. Rename yours."
            sys.stderr.write(f"{remark}\n")
        return compiled

    def find_spec(self, name, path=None, target=None):
        for entry in path or [self.folder, *sys.path]:
            stem = Path(entry).resolve() / name.rpartition(".")[2]
            if not stem.is_relative_to(HOME):
                continue
            files = stem / "__init__.py", stem.with_name(f"{stem.name}.py")
            file = next((each for each in files if each in self._texts or each.is_file()), None)
            if file or stem in self._packages or stem.is_dir():
                origin = file and os.path.relpath(file, self.folder)
                spec = ModuleSpec(name, self, origin=origin, loader_state=file)
                spec.has_location = bool(file)
                spec.submodule_search_locations = None if file == files[1] else [str(stem)]
                return spec
        return None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        self.modules.append(module)
        if self._builtins:
            module.__builtins__ = self._builtins
        if file := module.__spec__.loader_state:
            code = self._texts.get(file)
            if code is None:  # a script wrote it
                code = importlib.util.decode_source(file.read_bytes())
            exec(self.compile(code, module.__file__), vars(module))

    def _hidden_imports(self, code, filename):
        """The modules that code imports, although another script has the name."""
        others = (each for each in self._texts if each.parent == self.folder)
        names = {each.stem for each in others if each.name != filename and each.stem in code}
        hidden = set(filter(self._is_hidden, names))
        return sorted(hidden and hidden.intersection(_imported_by(code)))

    def _is_hidden(self, name):
        with contextlib.suppress(ValueError):  # a module without a spec
            spec = name.isidentifier() and importlib.util.find_spec(name)
            return spec and spec.loader is not self
        return True


def _imported_by(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (each.name.partition(".")[0] for each in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def _forget_modules():
    for name, module in list(sys.modules.items()):
        if _is_users(module):
            del sys.modules[name]


def _is_users(module):
    """Python's own finder loads a file of the user's too, once a script adds to `sys.path`."""
    spec = getattr(module, "__dict__", {}).get("__spec__")
    return isinstance(spec, ModuleSpec) and (
        isinstance(spec.loader, Scripts) or str(spec.origin).startswith(f"{HOME}/")
    )
