"""The part of a shader that depends on the back end: how texels are found, read and written."""

import abc

from ..backends.layout import PIXEL_ROW_STEP, Layout, storage_for
from ..backends.source import FIRST_GROUP_UNIFORM, PASS_UNIFORM, ShaderSource
from ..dtypes import UINT8, DType
from ..symbols.sizes import varies
from .source import SourceBuilder, function, lines
from .storage import from_words, to_words
from .types import TEXEL_TYPE

TILE_TEXELS = "pk_tileTexels"
_THREADS = 128
_PATCH_ROWS, _PATCH_TEXELS = 32, 8
_WORDS = "layout({}std430, binding = 1) buffer pk_words {{ uint {}[]; }};"
_PRECISION = "precision highp float;\nprecision highp int;"

# How a texel of narrow lanes lies in a buffer, by a lane's bytes.
_PACKINGS = {
    1: ("uint", "pk_unpackBytes({})", "pk_packBytes({})"),
    2: ("uvec2", "pk_unpackShorts({})", "pk_packShorts({})"),
}
_UNPACKED = ("uvec4", "{}", "{}")


class Frame(abc.ABC):
    """A shader in which each invocation writes the same texel of each of `tiles` equal parts."""

    groups = 0

    def __init__(self, header: str, layout: Layout, tiles: int, tile_texels: int) -> None:
        self.source = source = SourceBuilder(header)
        self._layout, self._tiles = layout, tiles
        source.offer(PASS_UNIFORM, lambda: source.declare(f"uniform int {PASS_UNIFORM};"))
        source.offer_shape(TILE_TEXELS, tile_texels, as_uniform=True)

    def finish(self) -> ShaderSource:
        return self.source.finish()

    def offer_input(self, name: str, layout: Layout) -> None:
        self.source.offer_shape(f"{name}LayerTexels", layout.layer_texels, as_uniform=True)
        self.source.offer_shape(f"{name}Width", layout.width, as_uniform=True)

    def fetch_own(self, name: str, layout: Layout, dtype: DType) -> str:
        """An expression for the input's texel that has the number of the one being written."""
        return f"{name}Texel(texel)"

    def fetch_element(self, name: str, layout: Layout, dtype: DType) -> str | None:
        """An expression for the input's element at `index`, if it needs no whole texel."""
        return None

    @abc.abstractmethod
    def declare_input(self, name: str, layout: Layout, dtype: DType) -> str: ...

    @abc.abstractmethod
    def fetch(self, name: str, layout: Layout, dtype: DType) -> str:
        """The body of a function that returns texel number `texel` of an input."""

    @abc.abstractmethod
    def locate(self) -> str:
        """Statements that declare the `texel` that this invocation writes."""

    @abc.abstractmethod
    def write(self, output: int, tile: int, value: str, dtype: DType) -> str: ...

    @abc.abstractmethod
    def declare_pixels(self) -> str:
        """The body of a function that returns the bytes at `x` and `y` of a browser's image."""

    @abc.abstractmethod
    def paint(self, colour: str) -> str:
        """The body of a `main` that paints a picture. `colour` is of `pixel`, from the top left."""


class FragmentFrame(Frame):
    def __init__(self, layout: Layout, tiles: int) -> None:
        samplers = "precision highp usampler2D;\nprecision highp usampler2DArray;"
        header = f"#version 300 es\n{_PRECISION}\n{samplers}"
        super().__init__(header, layout, tiles, layout.layer_texels)
        self.source.offer_shape("pk_width", layout.width, as_uniform=True)

    def declare_input(self, name: str, layout: Layout, dtype: DType) -> str:
        type = "usampler2D" if layout.layers == 1 else "usampler2DArray"
        return self.source.declare_input(name, f"uniform {type} {name};")

    def fetch(self, name: str, layout: Layout, dtype: DType) -> str:
        position = f"texel & {layout.width - 1}, texel >> {layout.width.bit_length() - 1}"
        if layout.is_fitted:
            find, place = f"int column = splitOff(texel, {name}Width);", "ivec2(column, texel)"
        elif layout.layers == 1:
            find, place = "", f"ivec2({position})"
        else:
            find = f"int layer = texel;\ntexel = splitOff(layer, {name}LayerTexels);"
            place = f"ivec3({position}, layer)"
        return lines(find, f"return {from_words(f'texelFetch({name}, {place}, 0)', dtype)};")

    def fetch_own(self, name: str, layout: Layout, dtype: DType) -> str:
        """The texel under the fragment needs no address."""
        is_alike = layout.width == self._layout.width and layout.layers == self._layout.layers == 1
        if not is_alike or varies(layout.layer_texels):
            return super().fetch_own(name, layout, dtype)
        storage = storage_for(layout, dtype)
        self.source.offer_shape(f"{name}Extent", (storage.columns, storage.rows), as_uniform=True)
        return from_words(f"texture({name}, gl_FragCoord.xy / vec2({name}Extent))", dtype)

    def locate(self) -> str:
        width = "pk_width" if self._layout.is_fitted else self._layout.width
        first = f"{PASS_UNIFORM} * {TILE_TEXELS} + " if self._layout.layers > self._tiles else ""
        return f"int texel = {first}int(gl_FragCoord.y) * {width} + int(gl_FragCoord.x);"

    def write(self, output: int, tile: int, value: str, dtype: DType) -> str:
        target = output + tile
        self.source.declare(f"layout(location = {target}) out uvec4 pk_target{target};")
        return f"pk_target{target} = {to_words(value, dtype)};"

    def declare_pixels(self) -> str:
        self.source.declare_input("pixels", "uniform highp sampler2D pixels;")
        return "return uvec4(255.0 * texelFetch(pixels, ivec2(x, y), 0) + 0.5);"

    def paint(self, colour: str) -> str:
        self.source.declare("out vec4 pk_colour;")
        self.source.offer_shape("pk_height", self._layout.rows, as_uniform=True)
        return f"""
            ivec2 pixel = ivec2(gl_FragCoord.x, float(pk_height) - gl_FragCoord.y);
            pk_colour = {colour};
        """


class ComputeFrame(Frame):
    """Binding 0 holds the uniforms. The outputs follow, and then each layer of each input."""

    def __init__(
        self,
        layout: Layout,
        outputs: int,
        tiles: int,
        workgroups: tuple[int, int] | None,
        row_lanes: int,
    ) -> None:
        tile_texels = layout.layer_texels // tiles
        self._has_patches = bool(row_lanes) and not workgroups and layout.layers == 1
        if self._has_patches:
            rows, width = -(-4 * tile_texels // row_lanes), -(-row_lanes // 4)
            across = -(-width // _PATCH_TEXELS)
            workgroups = across * -(-rows // _PATCH_ROWS), _PATCH_ROWS * _PATCH_TEXELS
        self.groups, self._threads = workgroups or (-(-tile_texels // _THREADS), _THREADS)
        header = f"#version 310 es\n{_PRECISION}\nlayout(local_size_x = {self._threads}) in;"
        super().__init__(header, layout, tiles, tile_texels)
        if self._has_patches:
            self.source.offer_shape("pk_rows", (row_lanes, across), as_uniform=True)
        self._outputs = self._bindings = outputs
        self.source.declare(f"uniform int {FIRST_GROUP_UNIFORM};")
        group = f"return {FIRST_GROUP_UNIFORM} + int(gl_WorkGroupID.x);"
        self.source.offer("getGroupIndex", function("int getGroupIndex()", group))
        pitch = f"return (width + {PIXEL_ROW_STEP - 1}) & {-PIXEL_ROW_STEP};"
        self.source.offer("pk_pitch", function("int pk_pitch(int width)", pitch))

    def finish(self) -> ShaderSource:
        return super().finish()._replace(bindings=(self._outputs, self._bindings - self._outputs))

    def declare_input(self, name: str, layout: Layout, dtype: DType) -> str:
        declarations = []
        for layer in range(layout.layers):
            self._bindings += 1
            own = f"{name}_{layer}" if layer else name
            declarations.append(_buffer(self._bindings, "readonly buffer", own, dtype))
        return self.source.declare_input(name, "\n".join(declarations))

    def fetch(self, name: str, layout: Layout, dtype: DType) -> str:
        def value(buffer: str) -> str:
            unpack = _PACKINGS.get(dtype.itemsize, _UNPACKED)[1]
            return from_words(unpack.format(f"{buffer}[texel]"), dtype)

        if layout.layers == 1:
            return f"return {value(name)};"
        return lines(
            f"int layer = texel;\ntexel = splitOff(layer, {name}LayerTexels);",
            *(f"if (layer == {k}) return {value(f'{name}_{k}')};" for k in range(1, layout.layers)),
            f"return {value(name)};",
        )

    def fetch_element(self, name: str, layout: Layout, dtype: DType) -> str | None:
        if layout.layers > 1 or dtype.itemsize != 4:
            return None
        return f"{from_words(f'uvec4({name}[index >> 2][index & 3])', dtype)}.x"

    def locate(self) -> str:
        if self._has_patches:
            return f"""
                // Eight neighbouring threads go down a column, so a transpose reads whole lines.
                int thread = int(gl_LocalInvocationID.x), row = getGroupIndex();
                int column = splitOff(row, pk_rows[1]) * {_PATCH_TEXELS};
                column += thread / 8 % {_PATCH_TEXELS};
                row = row * {_PATCH_ROWS} + thread / {8 * _PATCH_TEXELS} * 8 + thread % 8;
                int texel = (row * pk_rows[0] >> 2) + column;
                if (texel >= min((row + 1) * pk_rows[0] >> 2, {TILE_TEXELS})) return;
            """
        return lines(
            f"int texel = getGroupIndex() * {self._threads} + int(gl_LocalInvocationID.x);",
            f"if (texel >= {TILE_TEXELS}) return;",
            f"texel += {PASS_UNIFORM} * {TILE_TEXELS};" if self._layout.layers > 1 else "",
        )

    def write(self, output: int, tile: int, value: str, dtype: DType) -> str:
        target, bits = f"pk_target{output}", to_words(value, dtype)
        if not tile:
            self.source.declare(_buffer(1 + output, "buffer", target, dtype))
        place = f"texel + {tile} * {TILE_TEXELS}" if tile else "texel"
        if self._layout.layers > 1:
            place += f" - {PASS_UNIFORM} * {TILE_TEXELS}"
        return f"{target}[{place}] = {_PACKINGS.get(dtype.itemsize, _UNPACKED)[2].format(bits)};"

    def write_element(self, value: str, dtype: DType) -> str:
        """WGSL may write all of a vector for one of its lanes, so this buffer holds words."""
        self.source.declare(_WORDS.format("", "pk_target0"))
        return f"pk_target0[index] = {to_words(f'{TEXEL_TYPE[dtype]}({value})', dtype)}.x;"

    def declare_atomic_output(self) -> None:
        self.source.declare(_WORDS.format("atomic, ", "atomicOutput"))

    def declare_pixels(self) -> str:
        self.declare_input("pixels", Layout(0, 1, 1), UINT8)
        return "return pk_unpackBytes(pixels[y * pk_pitch(width) + x]);"

    def paint(self, colour: str) -> str:
        self.source.declare(_buffer(1, "buffer", "pk_target0", UINT8))
        return lines(
            self.locate(),
            f"""
            ivec2 pixel = ivec2(0, texel);
            pixel.x = splitOff(pixel.y, pk_pitch(width));
            pk_target0[texel] = packUnorm4x8({colour});
            """,
        )


def _buffer(binding: int, qualifiers: str, name: str, dtype: DType) -> str:
    type = _PACKINGS.get(dtype.itemsize, _UNPACKED)[0]
    return f"layout(std430, binding = {binding}) {qualifiers} {name}Block {{ {type} {name}[]; }};"


def frame_for(
    layout: Layout,
    outputs: int = 1,
    tiles: int = 1,
    workgroups: tuple[int, int] | None = None,
    row_lanes: int = 0,
) -> Frame:
    """With `row_lanes`, a workgroup takes a patch of such rows instead of a stretch of one."""
    if layout.width:
        return FragmentFrame(layout, tiles)
    return ComputeFrame(layout, outputs, tiles, workgroups, row_lanes)
