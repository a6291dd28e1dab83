"""Turns compute GLSL into a pipeline, and its uniforms into the record that the loop draws."""

from typing import Any

from ...browser import BoundMethods, to_javascript
from ...compiler.parser import parse
from ...compiler.wgsl import print_wgsl
from ...errors import OutOfMemoryError, ShaderCompileError
from ...symbols.sizes import typical
from ..info import DeviceInfo
from ..source import FIRST_GROUP_UNIFORM, PASS_UNIFORM, Launch, ShaderSource, Uniform
from ..stats import Stats
from ..swiftshader import with_bypasses

_MOST_GROUPS = 65535  # in one dispatch
_MOST_UNIFORM_WORDS = 2**14


class Shader:
    """A pipeline, which the browser goes on compiling in the background."""

    _stats: Stats | None = None

    def __init__(
        self, loop: BoundMethods, source: ShaderSource, device: DeviceInfo, stats: Stats
    ) -> None:
        outputs, inputs = source.bindings
        if outputs + inputs > (most := device.max_samplers + device.max_render_targets):
            raise OutOfMemoryError(
                f"this kernel's arrays lie in {outputs + inputs} buffers of up to "
                f"{device.max_buffer_bytes:,} bytes, and this device binds {most} at a time; work "
                "in smaller pieces"
            )
        shader = parse(source.text)
        if "SwiftShader" in device.renderer:
            shader = with_bypasses(shader)
        text, words, self._places = print_wgsl(shader)
        if words > _MOST_UNIFORM_WORDS:
            problem = f"the uniforms take {4 * words:,} bytes, of {4 * _MOST_UNIFORM_WORDS:,}"
            raise ShaderCompileError(problem, source.text)
        self._record = loop.compile(text, words, outputs, inputs)
        stats.compilations += 1
        stats.programs += 1
        self._stats = stats

    def __del__(self) -> None:
        if self._stats:
            self._stats.programs -= 1

    def prepare(self, source: ShaderSource, launch: Launch) -> Any:
        def scalars(uniform: Uniform) -> list[tuple[int, str]]:
            words = self._places[uniform.name]
            return [(word, uniform.kind) for word in words[:: len(words) // uniform.numbers]]

        groups = typical(launch.groups)
        band = -(-groups // launch.bands) if launch.bands > 1 else _MOST_GROUPS
        fixed = (zip(self._places[u.name], values, strict=True) for u, values in source.fixed)
        return to_javascript(
            {
                "shader": self._record,
                "outputs": max(launch.outputs, 1),
                "inputs": len(source.samplers),
                "groups": 0 if launch.free_extent else groups,
                "bandGroups": min(band, _MOST_GROUPS),
                "isLong": launch.bands > 1,
                "isCleared": launch.is_cleared,
                "updated": len(launch.updated),
                "groupWord": self._places[FIRST_GROUP_UNIFORM][0],
                "passWord": self._places.get(PASS_UNIFORM, (-1,))[0],
                "fixed": [pair for pairs in fixed for pair in pairs],
                "varying": [scalar for uniform in source.varying for scalar in scalars(uniform)],
            }
        )
