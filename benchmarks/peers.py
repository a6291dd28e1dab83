"""Fetches the libraries that the benchmark compares with, at the versions in package.json."""

import json
import shutil
from pathlib import Path

from pykernels.host.cache import PROJECT_ROOT, cached_folder, run_tool

_MANIFEST = json.loads((PROJECT_ROOT / "package.json").read_text())
_VERSIONS = _MANIFEST["dependencies"] | _MANIFEST["devDependencies"]
# Not in package.json, as installing it would compile a native module.
_VERSIONS["gpu.js"] = "2.24.1"
for _name in ("layers", "backend-webgpu"):
    _VERSIONS[f"@tensorflow/tfjs-{_name}"] = _VERSIONS["@tensorflow/tfjs-core"]


def scripts():
    """Classic scripts, each of which defines a global."""
    return [
        _shipped("@tensorflow/tfjs-core", "dist/tf-core.min.js"),
        _shipped("@tensorflow/tfjs-backend-webgl", "dist/tf-backend-webgl.min.js"),
        _shipped("@tensorflow/tfjs-backend-webgpu", "dist/tf-backend-webgpu.min.js"),
        _shipped("@tensorflow/tfjs-layers", "dist/tf-layers.min.js"),
        _bundled("@jax-js/jax", "jax"),
        _shipped("gpu.js", "dist/gpu-browser.min.js"),
    ]


def onnx_runtime():
    """Its smallest build with a WebGPU provider, which needs JSPI as pykernels does."""
    names = ["ort.jspi.min.js", *(f"ort-wasm-simd-threaded.jspi.{end}" for end in ("mjs", "wasm"))]

    def copy(source, to):
        for name in names:
            shutil.copy(source / "dist" / name, to.parent)

    return [*_from_package("onnxruntime-web", names[0], copy, "-jspi").parent.iterdir()]


def _shipped(package, script):
    return _from_package(
        package, Path(script).name, lambda source, to: shutil.copy(source / script, to)
    )


def _bundled(package, global_name):
    """For a package that ships only modules."""

    def bundle(source, to):
        options = ["--bundle", "--minify", "--log-level=error", f"--outfile={to}"]
        options.append(f"--global-name=globalThis.{global_name}")
        _npm(source, "exec", "--yes", "--", _pinned("esbuild"), ".", *options)

    return _from_package(package, f"{global_name}.bundle.js", bundle)


def _from_package(package, file_name, make, build=""):
    def fill(folder):
        _npm(folder, "install", "--prefix=.", "--ignore-scripts", "--no-save", _pinned(package))
        make(folder / "node_modules" / package, folder / file_name)
        shutil.rmtree(folder / "node_modules")

    name = f"peers/{Path(package).name}{build}-{_VERSIONS[package]}"
    return cached_folder(name, fill) / file_name


def _pinned(package):
    return f"{package}@{_VERSIONS[package]}"


def _npm(folder, *arguments):
    run_tool(shutil.which("npm") or "npm", "--loglevel=error", *arguments, cwd=folder)
