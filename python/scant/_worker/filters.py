"""Makes Filter objects from what sources/python/translate.go sends."""

from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import scant

_PARSERS: dict[str, Callable[[str], Any]] = {
    "bool": lambda text: text == "true",
    "int": int,
    "float": float,
    "Decimal": Decimal,
    "str": str,
    "bytes": bytes.fromhex,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "datetime": datetime.fromisoformat,
}


def decode(spec: dict[str, Any]) -> scant.Filter:
    values = [_PARSERS[value["type"]](value["text"]) for value in spec.get("values", [])]
    arguments = [values] if spec["class"] == "In" else values
    decoded: scant.Filter = getattr(scant, spec["class"])(tuple(spec["attribute"]), *arguments)
    return scant.Not(decoded) if spec.get("negated") else decoded
