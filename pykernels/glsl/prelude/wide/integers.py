"""Division and powers of 64-bit integers."""

from ...retyping import lengthened
from .. import arithmetic

DEFINITIONS = {
    name: lengthened(arithmetic.DEFINITIONS[name])
    for name in ("wrappingPow", "floorDivide", "floorMod")
}
