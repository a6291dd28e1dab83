from . import binary as binary
from . import bits as bits
from . import comparison as comparison
from . import gather as gather
from . import reduction as reduction
from . import scatter as scatter
from . import sequences as sequences
from . import unary as unary
