"""The values of the variant and spatial types."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeVar

from scant._worker import variant

__all__ = ["Geography", "Geometry", "VariantVal"]

_Shape = TypeVar("_Shape", bound="_Spatial")


@dataclass
class VariantVal:
    """A variant in its binary encoding."""

    value: bytes
    metadata: bytes

    @classmethod
    def parseJson(cls, json_str: str) -> VariantVal:
        return cls(*variant.from_json(json_str))

    def toPython(self) -> Any:
        return variant.decode(self.value, self.metadata)

    def toJson(self) -> str:
        return variant.to_json(self.toPython())

    def __str__(self) -> str:
        return self.toJson()


@dataclass
class _Spatial:
    wkb: bytes
    srid: int

    @classmethod
    def fromWKB(cls: type[_Shape], wkb: bytes, srid: int) -> _Shape:
        return cls(wkb, srid)

    def getBytes(self) -> bytes:
        return self.wkb

    def getSrid(self) -> int:
        return self.srid


class Geometry(_Spatial):
    """A shape on a plane, as well-known binary."""


class Geography(_Spatial):
    """A shape on the globe, as well-known binary."""
