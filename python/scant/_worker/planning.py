"""The calls that come before read(). Each starts from pickles and leaves nothing behind."""

from collections.abc import Iterable
from typing import Any

from scant import CaseInsensitiveDict, DataSource, DataSourceReader, InputPartition
from scant._worker import arrow_types, ddl, filters, pickling
from scant._worker.channel import Message
from scant._worker.errors import SourceError, show
from scant.types import StructType


def open_source(source_class: type[DataSource], options: dict[str, str]) -> Message:
    name = source_class.__name__
    if source_class.reader is DataSource.reader:
        raise SourceError(f"{name} has no reader(): Scant reads batches, and not streams")
    source = source_class(options=CaseInsensitiveDict(options))
    schema = source.schema()
    if isinstance(schema, str):
        schema = ddl.parse_schema(schema)
    if not isinstance(schema, StructType):
        raise SourceError(f"{name}.schema() returned {show(schema)}: return DDL or a StructType")
    if not schema.fields:
        raise SourceError(f"{name}.schema() has no columns: a table needs at least one")
    encoded_schema = arrow_types.to_arrow_schema(schema).serialize()
    return Message({"class": name}, [encoded_schema, pickling.dumps((source, schema), name)])


def push_filters(source: bytes, offered: list[dict[str, Any]]) -> Message:
    reader = _new_reader(source)
    if not _implements(reader, "pushFilters"):
        return Message({"missing": True}, [])
    taken = _offer_filters(reader, offered)
    return Message({"taken": taken}, [_pickle(reader)])


def push_limit(
    source: bytes, offered: list[dict[str, Any]], taken: list[bool], limit: int
) -> Message:
    """Asks a new reader, so that one which declines is dropped with whatever it changed."""
    reader = _new_reader(source)
    if not _implements(reader, "pushLimit"):
        return Message({"missing": True}, [])
    if offered and _offer_filters(reader, offered) != taken:
        raise SourceError(
            f"{_method(reader, 'pushFilters')} is not deterministic: a new reader took different"
            " filters from the same list; make its answer depend only on them and the options"
        )
    accepted = reader.pushLimit(limit)
    if not isinstance(accepted, bool):
        raise SourceError(
            f"{_method(reader, 'pushLimit')} returned {show(accepted)}: return True or False"
        )
    return Message({"accepted": accepted}, [_pickle(reader)] if accepted else [])


def partitions(source: bytes, pickled_reader: bytes) -> Message:
    """As in Spark, read() gets the reader as it was before partitions()."""
    reader = pickling.loads(pickled_reader) if pickled_reader else _new_reader(source)
    pickled_reader = pickled_reader or _pickle(reader)
    try:
        planned = reader.partitions()
    except NotImplementedError:
        planned = []
    advice = "return a list of InputPartition"
    if not isinstance(planned, list | tuple):
        raise SourceError(f"{_method(reader, 'partitions')} returned {show(planned)}: {advice}")
    for partition in planned:
        if not isinstance(partition, InputPartition):
            raise SourceError(f"{_method(reader, 'partitions')} listed {show(partition)}: {advice}")
    return Message({}, [pickled_reader, *map(_pickle, planned or [InputPartition(None)])])


def _new_reader(pickled_source: bytes) -> DataSourceReader:
    source, schema = pickling.loads(pickled_source)
    reader = source.reader(schema=schema)
    if not isinstance(reader, DataSourceReader):
        raise SourceError(
            f"{_method(source, 'reader')} returned {show(reader)}: return a DataSourceReader"
        )
    return reader


def _offer_filters(reader: DataSourceReader, encoded: list[dict[str, Any]]) -> list[bool]:
    """Returns, for each filter, whether the reader took it."""
    offered = [filters.decode(spec) for spec in encoded]
    returned = reader.pushFilters(list(offered))
    method = _method(reader, "pushFilters")
    if not isinstance(returned, Iterable):
        raise SourceError(
            f"{method} returned {show(returned)}: return the filters that it leaves, or []"
        )
    left = {id(item): item for item in returned}
    taken = [left.pop(id(item), None) is None for item in offered]
    if left:
        raise SourceError(
            f"{method} returned {show(left.popitem()[1])}, which it was not offered:"
            " return the same objects, not copies"
        )
    return taken


def _implements(reader: DataSourceReader, name: str) -> bool:
    """The base class may lack the method: pyspark has had pushLimit only since 4.4."""
    method = getattr(reader, name, None)
    inherited = getattr(DataSourceReader, name, None)
    return method is not None and getattr(method, "__func__", method) is not inherited


def _method(owner: object, name: str) -> str:
    return f"{type(owner).__name__}.{name}()"


def _pickle(value: object) -> bytes:
    return pickling.dumps(value, type(value).__name__)
