"""What every result of the library can do."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from typing import Any

from kibitz._core.version import __version__

JSON_FORMAT = 1


class Result(ABC):
    """The outcome of one library call, which is also the outcome of one command."""

    __slots__ = ()

    @abstractmethod
    def _fields(self) -> dict[str, Any]:
        """This result's own JSON keys. Values are plain: no NaN, no arrays, exact numbers as strings."""

    def to_json(self) -> dict[str, Any]:
        """The object that ``--json`` prints, stamped with its format and the version of Kibitz."""
        return {"format": JSON_FORMAT, "version": __version__, **self._fields()}

    def _repr_html_(self) -> str:
        from kibitz import reports

        return reports.to_html(self, embedded=True)


def json_text(result: Result) -> str:
    """A result as strict, ASCII-only JSON."""
    return json.dumps(result.to_json(), indent=1, allow_nan=False) + "\n"
