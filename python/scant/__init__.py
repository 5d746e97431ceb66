"""The classes of a Python data source, under the names of pyspark.sql.datasource.

Where pyspark 4.1 or later is installed these are its own classes, so the two
imports can be mixed. SortOrder and TableSample are Scant's alone. The column types
are in scant.types.
"""

from typing import TYPE_CHECKING

from scant import _pyspark
from scant._offers import SortOrder as SortOrder
from scant._offers import TableSample as TableSample

if TYPE_CHECKING or not _pyspark.INSTALLED:
    from scant._standin.datasource import *
    from scant._standin.datasource import CaseInsensitiveDict as CaseInsensitiveDict
    from scant._standin.filters import *
    from scant._standin.row import Row as Row
    from scant._standin.runtime import TaskContext as TaskContext
    from scant._standin.unserved import *
    from scant._standin.writers import *
else:
    from pyspark import TaskContext as TaskContext
    from pyspark.sql import Row as Row
    from pyspark.sql.datasource import *
    from pyspark.sql.datasource import CaseInsensitiveDict as CaseInsensitiveDict
