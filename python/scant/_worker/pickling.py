"""Pickles readers for other workers, lambdas and local classes included.

Every worker runs the same interpreter and has loaded the same file. So bytecode
can travel as it is, and whatever a module holds can travel by name.
"""

import dataclasses
import enum
import functools
import importlib
import io
import marshal
import os
import pickle
import sys
import types
import weakref
from collections.abc import Iterator
from typing import Any

from scant._worker.errors import SourceError

loads = pickle.loads

# A local class that arrives twice, in a reader and in its partition, must be one class.
_class_by_id: weakref.WeakValueDictionary[bytes, type] = weakref.WeakValueDictionary()
_id_by_class: weakref.WeakKeyDictionary[type, bytes] = weakref.WeakKeyDictionary()
_unfinished_classes: weakref.WeakSet[type] = weakref.WeakSet()

_CLASS_INTERNALS = "_abc_impl", "__annotate_func__"
_FUNCTION_ATTRIBUTES = "__defaults__", "__kwdefaults__", "__qualname__", "__module__", "__dict__"


def dumps(value: object, owner: str) -> bytes:
    buffer = io.BytesIO()
    try:
        _Pickler(buffer, pickle.HIGHEST_PROTOCOL).dump(value)
    except (pickle.PicklingError, TypeError, AttributeError, RecursionError) as error:
        raise SourceError(
            f"{owner} cannot be sent to a worker ({error}):"
            " open files, connections and locks inside read()"
        ) from None
    return buffer.getvalue()


class _Pickler(pickle.Pickler):
    """Functions and classes are made empty and filled in later, as they may hold themselves."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, types.FunctionType) and not _has_global_name(value):
            return _reduce_function(value)
        if isinstance(value, type) and not _has_global_name(value):
            return _reduce_class(value)
        if isinstance(value, types.CellType):
            return _reduce_cell(value)
        if isinstance(value, types.ModuleType):
            return importlib.import_module, (value.__name__,)
        if isinstance(value, types.MappingProxyType):
            return _new_mapping_proxy, (dict(value),)
        if isinstance(value, classmethod | staticmethod):
            return type(value), (value.__func__,)
        if isinstance(value, property):
            return property, (value.fget, value.fset, value.fdel)
        if isinstance(value, functools.cached_property):
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        if type(value).__module__ == "dataclasses":
            return _reduce_dataclass_marker(value)
        return NotImplemented


def _has_global_name(value: Any) -> bool:
    if isinstance(value, type) and value.__module__ == "builtins":
        return True  # pickle has its own ways with NoneType and the like.
    found: Any = sys.modules.get(value.__module__)
    for name in value.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is value


def _reduce_function(function: types.FunctionType) -> Any:
    namespace = function.__globals__
    module = sys.modules.get(namespace.get("__name__", ""))
    used = {}
    if module is None or vars(module) is not namespace:  # exec() made it, as for a namedtuple.
        module = None
        used = {name: namespace[name] for name in _names(function.__code__) if name in namespace}
    attributes = {name: getattr(function, name) for name in _FUNCTION_ATTRIBUTES}
    arguments = marshal.dumps(function.__code__), module, function.__closure__
    return _new_function, arguments, (attributes, used), None, None, _fill_function


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)


def _new_function(code: bytes, module: types.ModuleType | None, closure: Any) -> Any:
    return types.FunctionType(marshal.loads(code), vars(module) if module else {}, closure=closure)


def _fill_function(function: Any, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
    attributes, used_globals = state
    function.__globals__.update(used_globals)
    for name, value in attributes.items():
        setattr(function, name, value)


def _reduce_cell(cell: types.CellType) -> Any:
    try:
        return _new_cell, (), [cell.cell_contents], None, None, _fill_cell
    except ValueError:  # The variable is not assigned.
        return _new_cell, ()


def _new_cell() -> types.CellType:
    return types.CellType()


def _fill_cell(cell: types.CellType, contents: list[Any]) -> None:
    cell.cell_contents = contents[0]


def _reduce_class(cls: type) -> Any:
    class_id = _id_by_class.setdefault(cls, os.urandom(16))
    _class_by_id[class_id] = cls
    body = {"__module__": cls.__module__, "__qualname__": cls.__qualname__}
    members = {
        name: member
        for name, member in vars(cls).items()
        if name not in _CLASS_INTERNALS
        and not isinstance(member, types.MemberDescriptorType | types.GetSetDescriptorType)
    }
    # These take effect only while the class is being made.
    body |= {name: members.pop(name) for name in ("__slots__", "__orig_bases__") if name in members}
    if isinstance(cls, enum.EnumMeta):
        constants: dict[str, Any] = dict(cls.__members__)
        body |= {name: constant.value for name, constant in constants.items()}
        members = {k: v for k, v in members.items() if k not in constants and k[0] != "_"}
    arguments = class_id, type(cls), cls.__name__, cls.__bases__, body
    return _new_class, arguments, members, None, None, _fill_class


def _new_class(
    class_id: bytes, metaclass: type, name: str, bases: tuple[type, ...], body: dict[str, Any]
) -> type:
    def fill(namespace: dict[str, Any]) -> None:
        for key, value in body.items():  # An Enum's namespace watches each assignment.
            namespace[key] = value

    cls = _class_by_id.get(class_id)
    if cls is None:
        cls = _class_by_id[class_id] = types.new_class(name, bases, {"metaclass": metaclass}, fill)
        _id_by_class[cls] = class_id
        _unfinished_classes.add(cls)
    return cls


def _fill_class(cls: type, members: dict[str, Any]) -> None:
    if cls in _unfinished_classes:
        _unfinished_classes.remove(cls)
        for name, member in members.items():
            setattr(cls, name, member)


def _new_mapping_proxy(mapping: dict[Any, Any]) -> Any:
    return types.MappingProxyType(mapping)


def _reduce_dataclass_marker(value: object) -> Any:
    """The module dataclasses knows markers such as MISSING by their identity."""
    for name, member in vars(dataclasses).items():
        if member is value:
            return getattr, (dataclasses, name)
    return NotImplemented
