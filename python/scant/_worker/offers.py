"""Makes a reader one of the offers that sources/python/offer.go describes."""

from collections.abc import Iterable
from typing import Any

from scant import DataSourceReader, SortOrder, TableSample
from scant._worker import filters
from scant._worker.errors import SourceError, method_name, show
from scant.types import StructType

Offer = dict[str, Any]

_METHODS = "pushSample", "pushFilters", "pushLimit", "pushTopN", "pruneColumns"


def methods_of(reader: DataSourceReader) -> list[str]:
    """Lists the methods that take an offer, of those that the reader has and did not inherit."""
    return [name for name in _METHODS if _implements(reader, name)]


def make(reader: DataSourceReader, offer: Offer, schema: StructType) -> list[bool]:
    """Returns whether the reader took each filter, or else the whole offer."""
    method = offer["method"]
    if method == "pushFilters":
        return _offer_filters(reader, offer["filters"])
    accepted = getattr(reader, method)(*_arguments(offer, schema))
    if not isinstance(accepted, bool):
        raise SourceError(
            f"{method_name(reader, method)} returned {show(accepted)}: return True or False"
        )
    return [accepted]


def replay(reader: DataSourceReader, offer: Offer, schema: StructType) -> None:
    """Repeats an offer that an earlier reader has answered."""
    if make(reader, offer, schema) != offer["taken"]:
        raise SourceError(
            f"{method_name(reader, offer['method'])} is not deterministic: a new reader gave the"
            " same offer a different answer; make it depend only on the offers and the options"
        )


def _arguments(offer: Offer, schema: StructType) -> list[Any]:
    match offer["method"]:
        case "pushSample":
            return [TableSample(**_with_float_bounds(offer["sample"]))]
        case "pushTopN":
            orders = [
                SortOrder(tuple(o["attribute"]), o["descending"], o["nullsFirst"])
                for o in offer["orders"]
            ]
            return [orders, offer["limit"]]
        case "pruneColumns":
            return [StructType([schema[name] for name in offer["columns"]])]
    return [offer["limit"]]


def _with_float_bounds(sample: dict[str, Any]) -> dict[str, Any]:
    """JSON spells 0.0 as 0."""
    return sample | {bound: float(sample[bound]) for bound in ("lowerBound", "upperBound")}


def _offer_filters(reader: DataSourceReader, encoded: list[dict[str, Any]]) -> list[bool]:
    offered = [filters.decode(spec) for spec in encoded]
    returned = reader.pushFilters(list(offered))
    method = method_name(reader, "pushFilters")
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
