"""Dataclasses as JSON values and back, led by their type hints. A file never names a class to build."""

import math
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeAlias, Union, get_args, get_origin, get_type_hints

import msgspec
import numpy as np
import pandas as pd

Bulk: TypeAlias = np.ndarray | pd.DataFrame  # kept beside the JSON, which holds only its name


def pack(value: Any, store: Callable[[Bulk, str], str], place: str = "") -> Any:
    """`store` takes an array or table and its place, such as "analysis/test_rows", and returns its name."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)  # JSON has no such numbers
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Bulk):
        return store(value, place.lstrip("/"))
    if is_dataclass(value):
        return {f.name: pack(getattr(value, f.name), store, f"{place}/{f.name}") for f in fields(value)}
    if isinstance(value, dict):
        return {key: pack(item, store, f"{place}/{i}") for i, (key, item) in enumerate(value.items())}
    items = sorted(value) if isinstance(value, frozenset) else value
    return [pack(item, store, f"{place}/{i}") for i, item in enumerate(items)]


def unpack(data: Any, hint: Any, fetch: Callable[[str, type], Bulk]) -> Any:
    """Raises ValueError, TypeError or LookupError where the data does not fit the hint."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return unpack(data, _member_for(data, arguments), fetch)
    if hint in (np.ndarray, pd.DataFrame):
        return fetch(msgspec.convert(data, str), hint)
    if isinstance(hint, type) and is_dataclass(hint):
        hints, given = _hints(hint), msgspec.convert(data, dict)
        return hint(**{name: unpack(item, hints[name], fetch) for name, item in given.items()})
    if origin is dict:
        return {key: unpack(item, arguments[1], fetch) for key, item in msgspec.convert(data, dict).items()}
    if origin in (tuple, frozenset):
        items = msgspec.convert(data, list)
        parts = arguments if origin is tuple and ... not in arguments else arguments[:1] * len(items)
        return origin(unpack(item, part, fetch) for item, part in zip(items, parts, strict=True))
    return msgspec.convert(data, hint, strict=False)


def _member_for(data: Any, members: tuple[Any, ...]) -> Any:
    """Dataclasses in a union are told apart by their fields."""
    if data is None and NoneType in members:
        return NoneType
    members = tuple(member for member in members if member is not NoneType)
    return members[0] if len(members) == 1 else {frozenset(_hints(m)): m for m in members}[frozenset(data)]


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)
