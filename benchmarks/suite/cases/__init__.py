"""One module for each family of work, with its list of `CASES`."""

import importlib
import pkgutil


def load(only_headline, with_models):
    """The headline cases come first, and stand in for a family's case of the same name."""
    families = [] if only_headline else [m.name for m in pkgutil.iter_modules(__path__)]
    cases = {}
    for name in ["headline", *[".models"] * with_models, *families]:
        for case in importlib.import_module(f".{name}", __name__).CASES:
            cases.setdefault(case.name, case)
    return list(cases.values())
