"""A tuple whose values have names."""

from __future__ import annotations

from typing import Any


class Row(tuple[Any, ...]):
    """Row(id=1) is a named row. Row("id") is a factory, which Row("id")(1) calls."""

    __fields__: list[str]

    def __new__(cls, *values: Any, **named: Any) -> Row:
        if values and named:
            raise ValueError("a Row takes either values or names with values, not both")
        row = super().__new__(cls, named.values() if named else values)
        if named:
            row.__fields__ = list(named)
        return row

    def __call__(self, *values: Any) -> Row:
        if len(values) > len(self):
            raise ValueError(f"{len(values)} values are too many for the fields {tuple(self)}")
        return _restore(values, list(self))

    def asDict(self, recursive: bool = False) -> dict[str, Any]:
        if not self._names():
            raise TypeError("a Row without names cannot become a dict")
        values = map(_plain, self) if recursive else self
        return dict(zip(self._names(), values, strict=False))

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            if key not in self._names():
                raise ValueError(f"the Row has no field {key!r}")
            key = self._names().index(key)
        return super().__getitem__(key)

    def __getattr__(self, name: str) -> Any:
        if name not in self._names():
            raise AttributeError(name)
        return self[name]

    def __contains__(self, item: object) -> bool:
        return item in (self._names() or tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (tuple(self), self._names())

    def __repr__(self) -> str:
        if not self._names():
            return f"<Row({', '.join(map(repr, self))})>"
        return f"Row({', '.join(f'{name}={value!r}' for name, value in self.asDict().items())})"

    def _names(self) -> list[str]:
        names: list[str] = self.__dict__.get("__fields__", [])
        return names


def _restore(values: tuple[Any, ...], names: list[str]) -> Row:
    row = Row(*values)
    if names:
        row.__fields__ = names
    return row


def _plain(value: Any) -> Any:
    if isinstance(value, Row):
        return value.asDict(recursive=True)
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value
