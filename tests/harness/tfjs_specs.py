"""Bundles TensorFlow.js, its op specs and Jasmine into one script."""

from pathlib import Path

from pykernels.host.cache import PROJECT_ROOT, announce, cached_folder, run_tool

from .environment import digest, npm_with_packages

_DIST = "@tensorflow/tfjs-core/dist"

# A spec registers itself when it is imported, which must wait until the backend is chosen.
_ENTRY = """
import * as tf from "{dist}/index.js";
import "{dist}/public/chained_ops/register_all_chained_ops.js";
import "{dist}/register_all_gradients.js";
import {{ setTestEnvs }} from "{dist}/jasmine_util.js";
import jasmineCore from "jasmine-core/lib/jasmine-core/jasmine.js";

const loadWebGLBackend = () => import("@tensorflow/tfjs-backend-webgl/dist/index.js");
async function loadSpecs() {{ {imports} }}
globalThis.peer = {{ tf, setTestEnvs, jasmineCore, loadWebGLBackend, loadSpecs }};
"""


def spec_bundle():
    version = digest(PROJECT_ROOT / "package-lock.json", Path(__file__))
    return cached_folder(f"peers/tfjs-specs-{version}", _build) / "specs.js"


def _build(folder):
    npm = npm_with_packages()
    announce("bundling TensorFlow.js's specs with esbuild")
    packages = PROJECT_ROOT / "node_modules"
    specs = sorted((packages / _DIST / "ops").rglob("*_test.js"))
    imports = "".join(f'await import("{s.relative_to(packages).as_posix()}");' for s in specs)
    entry = folder / "entry.js"
    entry.write_text(_ENTRY.format(dist=_DIST, imports=imports))
    # The entry lies outside the project, and esbuild resolves aliases from the working folder.
    packages_as_aliases = [
        f"--alias:{name}={name}"
        for name in (_DIST, "@tensorflow/tfjs-backend-webgl", "jasmine-core")
    ]
    run_tool(
        *(npm, "exec", "--no", "--", "esbuild", entry, f"--outfile={folder / 'specs.js'}"),
        *("--bundle", "--log-level=error", "--define:global=globalThis"),
        "--ignore-annotations",  # the package claims that its specs have no side effects
        f"--alias:@tensorflow/tfjs-core={_DIST}/index.js",  # one copy, shared with the specs
        *packages_as_aliases,
        cwd=PROJECT_ROOT,
    )
    entry.unlink()
