"""One module for each family of work, with its list of `CASES`."""

import importlib
import pkgutil


def load_all():
    modules = (
        importlib.import_module(f".{m.name}", __name__) for m in pkgutil.iter_modules(__path__)
    )
    return [case for module in modules for case in module.CASES]
