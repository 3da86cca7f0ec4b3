"""A batch's records as a journal holds them: JSON, with each array's bytes in base 64."""

from __future__ import annotations

import base64
import dataclasses
import json
from typing import Any

import numpy as np

from kibitz.playtest._experiments.records import LeadHistory, Records

_TYPES = {"b": "|b1", "i": "<i8", "f": "<f8"}


def encode_records(records: Records) -> bytes:
    arrays = {
        name: [
            array.dtype.kind,
            array.shape,
            base64.b64encode(array.astype(_TYPES[array.dtype.kind]).tobytes()).decode(),
        ]
        for name, array in vars(records).items()
        if name != "histories"
    }
    return json.dumps({"arrays": arrays, "histories": list(map(vars, records.histories))}).encode()


def decode_records(text: bytes) -> Records:
    fields = json.loads(text)
    arrays: dict[str, Any] = {
        name: np.frombuffer(base64.b64decode(content), _TYPES[kind]).reshape(shape)
        for name, (kind, shape, content) in fields["arrays"].items()
    }
    names = [field.name for field in dataclasses.fields(LeadHistory)]
    histories = tuple(LeadHistory(*(_frozen(history[name]) for name in names)) for history in fields["histories"])
    return Records(**arrays, histories=histories)


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _frozen(item) for name, item in value.items()}
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
