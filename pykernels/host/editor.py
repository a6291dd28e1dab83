"""The playground's editor and its store: CodeMirror, idb and zip.js, as the lock file pins them."""

import json
import shutil
from pathlib import Path

from .cache import announce, cached_folder, digest, is_cached, run_tool
from .site import PAGE_ROOT, Content

_ENTRIES = ("webapp/editor/codemirror.js", "webapp/store/idb.js", "webapp/workspace/zipjs.js")
_LICENCES = "webapp/editor/licences.txt"
_CDN_URL = "https://cdn.jsdelivr.net/npm/"
_MAIN_MODULES = {  # of the packages whose module is not dist/index.js
    "@marijn/find-cluster-break": "src/index.js",
    "crelt": "index.js",
    "idb": "build/index.js",
    "style-mod": "src/style-mod.js",
    "w3c-keyname": "index.js",
}


def editor_files() -> dict[str, Content]:
    """The bundles, made once. Without npm, a page whose import map points at jsDelivr."""
    versions = _pinned_versions()
    entries = [(PAGE_ROOT / entry).read_bytes() for entry in _ENTRIES]
    name = f"runtime/editor-{digest(repr(versions).encode(), *entries)}"
    if is_cached(name) or shutil.which("npm"):
        folder = cached_folder(name, _bundle)
        return {path: folder / Path(path).name for path in (*_ENTRIES, _LICENCES)}
    imports = {
        package: f"{_CDN_URL}{package}@{version}/{_MAIN_MODULES.get(package, 'dist/index.js')}"
        for package, version in versions.items()
    }
    imports["@zip.js/zip.js/"] = f"{_CDN_URL}@zip.js/zip.js@{versions['@zip.js/zip.js']}/"
    tag = f'<script type="importmap">{json.dumps({"imports": imports})}</script>'.encode()
    page = PAGE_ROOT / "index.html"
    return {"index.html": lambda: page.read_bytes().replace(b"<!-- import map -->", tag)}


def _pinned_versions() -> dict[str, str]:
    packages = json.loads((PAGE_ROOT / "package-lock.json").read_bytes())["packages"]
    return {
        path.removeprefix("node_modules/"): entry["version"]
        for path, entry in packages.items()
        if path and not entry.get("dev") and "esbuild" not in path
    }


def _bundle(folder: Path) -> None:
    announce("fetching CodeMirror, idb and zip.js with npm, and bundling them")
    npm, sources = shutil.which("npm") or "npm", folder / "sources"
    sources.mkdir()
    for name in ("package.json", "package-lock.json", *_ENTRIES):
        shutil.copy(PAGE_ROOT / name, sources)
    run_tool(npm, "ci", "--omit=dev", "--ignore-scripts", "--loglevel=error", cwd=sources)
    entries = [Path(entry).name for entry in _ENTRIES]
    options = ("--bundle", "--minify", "--format=esm", "--log-level=warning", "--outdir=..")
    run_tool(npm, "exec", "--no", "--", "esbuild", *entries, *options, cwd=sources)
    notices = (
        f"{package}\n\n{file.read_text('utf-8')}"
        for package in _pinned_versions()
        for file in (sources / "node_modules" / package).glob("LICENSE*")
    )
    (folder / Path(_LICENCES).name).write_text("\n\n".join(notices), "utf-8")
    shutil.rmtree(sources)
