"""The calls that come before read(). Each starts from pickles and leaves nothing behind."""

from scant import CaseInsensitiveDict, DataSource, DataSourceReader, InputPartition
from scant._worker import arrow_types, ddl, offers, pickling
from scant._worker.catalog import defines, lacks
from scant._worker.channel import Message
from scant._worker.errors import SourceError, method_name, show
from scant.types import StructType


def open_source(source_class: type[DataSource], options: dict[str, str]) -> Message:
    """A source that only writes may have a schema too, which INSERT INTO casts to."""
    name = source_class.__name__
    if not defines(source_class, "reader") and not defines(source_class, "writer", "schema"):
        raise lacks(source_class, "reader")
    source = source_class(options=CaseInsensitiveDict(options))
    schema = source.schema()
    if isinstance(schema, str):
        schema = ddl.parse_schema(schema)
    if not isinstance(schema, StructType):
        raise SourceError(f"{name}.schema() returned {show(schema)}: return DDL or a StructType")
    if not schema.fields:
        raise SourceError(f"{name}.schema() has no columns: a table needs at least one")
    encoded_schema = arrow_types.engine_schema(schema).serialize()
    return Message({"class": name}, [encoded_schema, pickling.dumps((source, schema), name)])


def offer(source: bytes, history: list[offers.Offer], disabled: dict[str, str]) -> Message:
    """Makes the last offer to a new reader. One that declines is dropped with what it changed."""
    *answered, new = history
    reader, schema = _new_reader(source, disabled)
    methods = offers.methods_of(reader)
    if new["method"] not in methods:
        return Message({"methods": methods}, [])
    for earlier in answered:
        offers.replay(reader, earlier, schema)
    taken = offers.make(reader, new, schema)
    # A filter that is not taken may still be a hint.
    is_kept = new["method"] == "pushFilters" or all(taken)
    blobs = [_pickle_reader(reader, schema)] if is_kept else []
    return Message({"methods": methods, "taken": taken}, blobs)


def partitions(source: bytes, pickled_reader: bytes, disabled: dict[str, str]) -> Message:
    """As in Spark, read() gets the reader as it was before partitions()."""
    if pickled_reader:
        reader, _ = pickling.loads(pickled_reader)
    else:
        reader, schema = _new_reader(source, disabled)
        pickled_reader = _pickle_reader(reader, schema)
    try:
        planned = reader.partitions()
    except NotImplementedError:
        planned = []
    method, advice = method_name(reader, "partitions"), "return a list of InputPartition"
    if not isinstance(planned, list | tuple):
        raise SourceError(f"{method} returned {show(planned)}: {advice}")
    for partition in planned:
        if not isinstance(partition, InputPartition):
            raise SourceError(f"{method} listed {show(partition)}: {advice}")
    pickles = [pickling.dumps(p, type(p).__name__) for p in planned or [InputPartition(None)]]
    return Message({}, [pickled_reader, *pickles])


def _new_reader(
    pickled_source: bytes, disabled: dict[str, str]
) -> tuple[DataSourceReader, StructType]:
    source, schema = pickling.loads(pickled_source)
    if not defines(type(source), "reader"):
        raise lacks(type(source), "reader")
    reader = source.reader(schema=schema)
    if not isinstance(reader, DataSourceReader):
        raise SourceError(
            f"{method_name(source, 'reader')} returned {show(reader)}: return a DataSourceReader"
        )
    for method in offers.methods_of(reader):
        if method in disabled:
            raise SourceError(
                f"[DATA_SOURCE_PUSHDOWN_DISABLED] {type(reader).__name__} implements {method}(),"
                f" and the setting {disabled[method]} is off: turn it on, or remove the method"
            )
    return reader, schema


def _pickle_reader(reader: DataSourceReader, schema: StructType) -> bytes:
    """The schema goes along, for the types whose values read() cannot send as they are."""
    return pickling.dumps((reader, schema), type(reader).__name__)
