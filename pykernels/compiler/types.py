"""GLSL's types. Each exists once, so they compare by identity."""


class Type:
    """`scalar` is None unless this is a scalar, a vector or a matrix."""

    __slots__ = (
        *("_arrays", "columns", "depth", "element", "fields", "is_matrix", "is_scalar"),
        *("is_vector", "is_wide", "label", "length", "name", "rows", "scalar", "size"),
    )

    def __init__(self, name: str, size: int = 1) -> None:
        self.name = name
        self.label = name  # unique in a shader, which a local struct's name need not be
        self.size = size  # in scalars
        self.scalar: Type | None = None
        self.is_scalar = self.is_vector = self.is_matrix = False
        self.is_wide = False  # a scalar or a vector of 64 bits a lane
        self.rows = self.columns = 1
        self.element: Type | None = None  # what a subscript gives
        self.length = 0  # how many of those; 0 for an array whose length is not stated
        self.fields: dict[str, Type] = {}
        self.depth = 0  # of structs within structs
        self._arrays: dict[int, Type] = {}

    def __repr__(self) -> str:
        return self.name

    @property
    def is_array(self) -> bool:
        return self.element is not None and self.scalar is None

    @property
    def item(self) -> "Type":
        """What an array holds. Any other type is its own item."""
        return self.element if self.element and self.is_array else self

    def array(self, length: int) -> "Type":
        if length not in self._arrays:
            array = self._arrays[length] = Type(f"{self.name}[{length or ''}]", self.size * length)
            array.element, array.length, array.depth = self, length, self.depth
            array.label = f"{self.label}__{length}"
        return self._arrays[length]


def struct(name: str, label: str, fields: dict[str, Type]) -> Type:
    made = Type(name, sum(field.size for field in fields.values()))
    made.label, made.fields = label, fields
    made.depth = 1 + max(field.depth for field in fields.values())
    return made


def vector(scalar: Type | None, size: int) -> Type:
    """A size of 1 gives the scalar itself."""
    return _VECTORS[scalar][size - 1]


def matrix(columns: int, rows: int) -> Type:
    return TYPES[f"mat{columns}x{rows}"]


def _scalar(name: str, prefix: str, *, is_wide: bool = False) -> Type:
    scalar = TYPES[name] = Type(name)
    scalar.scalar, scalar.is_scalar, scalar.is_wide = scalar, True, is_wide
    _VECTORS[scalar] = [scalar]
    for size in (2, 3, 4):
        made = TYPES[f"{prefix}vec{size}"] = Type(f"{prefix}vec{size}", size)
        made.scalar, made.element, made.is_vector, made.is_wide = scalar, scalar, True, is_wide
        made.rows = made.length = size
        _VECTORS[scalar].append(made)
    return scalar


def _matrix(columns: int, rows: int) -> None:
    made = Type(f"mat{columns}" if columns == rows else f"mat{columns}x{rows}", columns * rows)
    made.scalar, made.element, made.is_matrix = FLOAT, vector(FLOAT, rows), True
    made.rows, made.columns, made.length = rows, columns, columns
    TYPES[made.name] = TYPES[f"mat{columns}x{rows}"] = made


VOID = Type("void")
SAMPLERS = {
    f"{prefix}sampler{shape}": Type(f"{prefix}sampler{shape}")
    for prefix in ("", "i", "u")
    for shape in ("2D", "2DArray", "3D")
}
TYPES = {"void": VOID, **SAMPLERS}
_VECTORS: dict[Type | None, list[Type]] = {}
FLOAT = _scalar("float", "")
INT = _scalar("int", "i")
UINT = _scalar("uint", "u")
BOOL = _scalar("bool", "b")
DOUBLE = _scalar("double", "d", is_wide=True)
INT64 = _scalar("int64_t", "i64", is_wide=True)
UINT64 = _scalar("uint64_t", "u64", is_wide=True)
for _columns in (2, 3, 4):
    for _rows in (2, 3, 4):
        _matrix(_columns, _rows)
