"""The column types, under the names of pyspark.sql.types."""

from typing import TYPE_CHECKING

from scant import _pyspark

if TYPE_CHECKING or not _pyspark.INSTALLED:
    from scant._standin.objects import *
    from scant._standin.row import Row as Row
    from scant._standin.types import *
else:
    from pyspark.sql.types import *
    from pyspark.sql.types import UserDefinedType as UserDefinedType
