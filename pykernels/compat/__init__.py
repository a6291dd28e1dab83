"""Kernels by name, with TensorFlow.js's inputs, attributes and results."""

import importlib
import pkgutil

# Importing a family's module registers its kernels.
for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f".{_module.name}", __name__)
