from . import conversion as conversion
from . import elementwise as elementwise
from . import manipulation as manipulation
from . import ordering as ordering
from . import products as products
from . import protocols as protocols
from . import reduction as reduction
from .manipulation import indexing as indexing
