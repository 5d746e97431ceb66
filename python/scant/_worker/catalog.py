"""Loads the user's code and finds its data sources."""

import importlib
import importlib.util
import os
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType

from scant import DataSource
from scant._worker.errors import SourceError, show


class Catalog:
    """The DataSource classes of one module, by their table names."""

    def __init__(self) -> None:
        self._classes: dict[str, list[type[DataSource]]] = {}

    def load(self, file: str | None, module_name: str, folder: str | None) -> None:
        module = _import_file(file) if file else _import_module(module_name, folder)
        members = (member for member in list(vars(module).values()) if isinstance(member, type))
        for member in dict.fromkeys(members):
            if issubclass(member, DataSource) and member is not DataSource:
                self._classes.setdefault(_table_name(member), []).append(member)
        if not self._classes:
            raise SourceError(
                f"{file or module_name} has no tables: define a subclass of DataSource"
                " at its top level"
            )

    def names(self) -> list[str]:
        return sorted(self._classes)

    def find(self, name: str) -> type[DataSource]:
        """Of classes that share a name, a subclass replaces the one that it extends."""
        classes = self._classes[name]
        for candidate in classes:
            if all(issubclass(candidate, other) for other in classes):
                return candidate
        rivals = " and ".join(rival.__name__ for rival in classes)
        raise SourceError(f"{rivals} have the same name(): give each its own")


def defines(source_class: type[DataSource], *methods: str) -> bool:
    return all(
        getattr(source_class, method, None) is not getattr(DataSource, method, None)
        for method in methods
    )


def lacks(source_class: type[DataSource], method: str) -> SourceError:
    """Returns the error for a class without reader() or writer()."""
    complaint = f"{source_class.__name__} has no {method}()"
    for streaming in f"stream{method.title()}", f"simpleStream{method.title()}":
        if defines(source_class, streaming):
            return SourceError(f"{complaint}, only {streaming}(): Scant runs batches, not streams")
    if method == "reader" and defines(source_class, "writer"):
        return SourceError(f"{complaint}: it can only be written, by COPY … TO or INSERT INTO")
    return SourceError(f"{complaint}: define one, or use another table")


def _table_name(source_class: type[DataSource]) -> str:
    advice = f"{source_class.__name__}.name() must be a @classmethod that returns a str"
    try:
        name = source_class.name()
    except TypeError as error:
        raise SourceError(f"{advice}: {error}") from None
    if not isinstance(name, str) or not name:
        raise SourceError(f"{advice}, not {show(name)}")
    return name


def _import_file(path: str) -> ModuleType:
    if not os.path.isfile(path):
        raise SourceError(f"there is no Python file {path}: check the path after python:")
    folder, file = os.path.split(path)
    name = file.removesuffix(".py")
    # Under its own name, the file's neighbours can import it without running it again.
    if not name.isidentifier() or name in sys.modules or name in sys.stdlib_module_names:
        name = "_scant_source"
        sys.path.append(folder)
    else:
        sys.path.insert(0, folder)
    loader = SourceFileLoader(name, path)
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec  # There is always one when the loader is given.
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    # Cached bytecode would litter the user's folder, and miss an edit within the second.
    exec(loader.source_to_code(loader.get_data(path), path), vars(module))
    return module


def _import_module(name: str, folder: str | None) -> ModuleType:
    if not all(part.isidentifier() for part in name.split(".")):
        raise SourceError(f"{name!r} is neither a module's name nor a file that ends in .py")
    sys.path.insert(0, folder or os.getcwd())
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise SourceError(
            f"there is no Python module {name}: install it with `{sys.executable} -m pip install`,"
            " or attach a file that ends in .py"
        ) from None
