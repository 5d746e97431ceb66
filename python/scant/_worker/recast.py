"""Casts an array, also where Arrow has no cast: from intervals and from variants."""

import pyarrow as pa

from scant._worker import variant

_MICROSECONDS_A_DAY = 86_400_000_000


def recast(array: pa.Array, target: pa.DataType) -> pa.Array:
    """Raises ValueError where a value would change."""
    kind = pa.types
    if array.type == target:
        return array
    if array.offset:  # A nested array cannot be put together again from a slice.
        array = pa.concat_arrays([array])
    if kind.is_interval(array.type):
        return pa.array([v and _microseconds(v) for v in array.to_pylist()], target)
    if kind.is_struct(array.type) and kind.is_string(target):
        texts = [v and variant.to_json(variant.decode(**v)) for v in array.to_pylist()]
        return pa.array(texts, target)
    if kind.is_struct(target):
        children = [recast(c, f.type) for c, f in zip(array.flatten(), target, strict=True)]
        return pa.StructArray.from_arrays(children, fields=list(target), mask=array.is_null())
    if kind.is_map(target):
        keys, items = recast(array.keys, target.key_type), recast(array.items, target.item_type)
        return pa.MapArray.from_arrays(array.offsets, keys, items, target, mask=array.is_null())
    if kind.is_list(target):
        array = array.cast(pa.list_(array.type.value_type))
        values = recast(array.values, target.value_type)
        return pa.ListArray.from_arrays(array.offsets, values, target, mask=array.is_null())
    return array.cast(target)


def _microseconds(interval: pa.MonthDayNano) -> int:
    microseconds, nanoseconds = divmod(interval.nanoseconds, 1000)
    if interval.months:
        raise ValueError("a month has no fixed length")
    if nanoseconds:
        raise ValueError("it has nanoseconds")
    return int(interval.days * _MICROSECONDS_A_DAY + microseconds)
