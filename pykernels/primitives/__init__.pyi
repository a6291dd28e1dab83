from . import binary as binary
from . import comparison as comparison
from . import gather as gather
from . import reduction as reduction
from . import scatter as scatter
from . import sequences as sequences
from . import small_integers as small_integers
from . import unary as unary
