"""A plain web host with the recipes, the built wheel, and stand-ins for the CDN and for PyPI."""

import base64
import json

import numpy as np
from disguises import HARDWARE_ADAPTER, NO_JSPI
from playground.visitor import decode
from skimage import data

from pykernels.host import runtime
from pykernels.host.cache import PROJECT_ROOT

from .recipes import RECIPES, WITHOUT_INIT

PHOTO = data.chelsea()[:45, :67]
PINNED = json.loads((PROJECT_ROOT / "package.json").read_bytes())["devDependencies"]
LOCAL_COPIES = {
    runtime.CDN_URL: "./pyodide/",
    f"https://cdn.jsdelivr.net/npm/@pyscript/core@{PINNED['@pyscript/core']}/dist/": "./pyscript/",
}
# The recipes, the browser, and the back end that they should get there.
SETTINGS = {
    "hardware": (RECIPES, HARDWARE_ADAPTER, "webgpu"),
    "software": (RECIPES, "", "webgl"),
    "no JSPI": (RECIPES, HARDWARE_ADAPTER + NO_JSPI, "webgl"),
    "no init": (WITHOUT_INIT, HARDWARE_ADAPTER, "webgl"),
    "no init or JSPI": (WITHOUT_INIT, NO_JSPI, "webgl"),
}
TELL_BACKEND = """for (const [name, { prototype }, method] of [
  ["webgl", WebGL2RenderingContext, "createProgram"],
  ["webgpu", GPUDevice, "createShaderModule"],
]) {
  const plain = prototype[method];
  prototype[method] = function (...given) {
    console.info(`compiled for ${name}`);
    return plain.apply(this, given);
  };
}"""
USE_LOCAL_INDEX = """{
  const plain = fetch;
  globalThis.fetch = (asked, options) => {
    const url = String(asked.url ?? asked);
    const local = url.replace(/^https:[/][/][^/]+(?=[/]simple[/])/, location.origin);
    return plain(local === url ? asked : local, options);
  };
}"""


def pixels_of(data_url):
    return decode(base64.b64decode(data_url.partition(",")[2]))[..., :3]


def assert_gradient(data_url, blue):
    expected = np.dstack([*np.indices((256, 256)), np.full((256, 256), blue)])
    np.testing.assert_array_equal(pixels_of(data_url), expected)
