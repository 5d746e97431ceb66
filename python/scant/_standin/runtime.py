"""What a data source can ask about where it runs."""

from __future__ import annotations

from typing import ClassVar


class TaskContext:
    """Describes the running read() or write(). The private names are those that pyspark has."""

    _taskContext: ClassVar[TaskContext | None] = None
    _partitionId: int
    _attemptNumber: int
    _taskAttemptId: int
    _stageId: int
    _localProperties: dict[str, str]

    @classmethod
    def get(cls) -> TaskContext | None:
        """Returns None outside read() and write()."""
        return cls._taskContext

    def partitionId(self) -> int:
        return self._partitionId

    def attemptNumber(self) -> int:
        return self._attemptNumber

    def taskAttemptId(self) -> int:
        return self._taskAttemptId

    def stageId(self) -> int:
        return self._stageId

    def getLocalProperty(self, key: str) -> str | None:
        return self._localProperties.get(key)


class SparkSession:
    """A worker has no session, in Scant as in Spark."""

    @classmethod
    def getActiveSession(cls) -> None:
        return None
