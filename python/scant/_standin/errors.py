"""The exceptions of pyspark.errors that data sources raise."""

from collections.abc import Mapping


class PySparkException(Exception):
    """Carries a message, or the name of a kind of error and its details."""

    def __init__(
        self,
        message: str | None = None,
        errorClass: str | None = None,
        messageParameters: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message or f"[{errorClass}] {dict(messageParameters or {})}")


class PySparkNotImplementedError(PySparkException, NotImplementedError):
    pass


class PySparkRuntimeError(PySparkException, RuntimeError):
    pass


class PySparkTypeError(PySparkException, TypeError):
    pass


class PySparkValueError(PySparkException, ValueError):
    pass
