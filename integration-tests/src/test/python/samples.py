"""Rows for the writers. Every table has a column id."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa

EARLY = datetime(1969, 12, 31, 23, 59, 59, 1)
LATE = datetime(2024, 2, 29, 12, 0, 0, 123499)


def decimals(precision: int, scale: int, least: str, greatest: str) -> pa.Array:
    return pa.array([Decimal(least), Decimal(greatest), None], pa.decimal128(precision, scale))


def scalars() -> pa.Table:
    """Extremes that statistics cut short or cannot hold, and a row of nulls."""
    return pa.table(
        {
            "id": pa.array([1, 2, 3], pa.int32()),
            "flag": [False, True, None],
            "big": [-(2**63) + 1, 2**63 - 1, None],
            "single": pa.array([-1.1, 3.3, None], pa.float32()),
            "wide": [float("-inf"), 0.1, None],
            "price": decimals(5, 2, "-999.99", "0.07"),
            "total": decimals(18, 4, "-1.5", "12345678901234.5679"),
            "vast": decimals(38, 10, "-0.1", "9" * 27 + ".0123456789"),
            "name": ["", "ü" * 80, None],
            "bytes": [b"\x00", b"\xff" * 80, None],
            "day": [date(1969, 12, 31), date(2999, 12, 31), None],
            "ts": [EARLY.replace(tzinfo=UTC), LATE.replace(tzinfo=UTC), None],
            "wall": [EARLY, LATE, None],
        }
    )


def not_a_number() -> pa.Table:
    """These writers leave NaN out of a footer's bounds, by which Spark skips rows."""
    numbers = [-1.5, float("nan"), 2.5, None]
    return pa.table(
        {"id": [1, 2, 3, 4], "single": pa.array(numbers, pa.float32()), "wide": numbers}
    )


def nested() -> pa.Table:
    return pa.table(
        {
            "id": [1, 2, 3],
            "box": [{"n": 1, "deep": {"s": "a"}}, {"n": 9, "deep": None}, None],
            "numbers": [[1, None], [], None],
            "items": [[{"n": 2, "s": "b"}, None], [], None],
        }
    )


def maps() -> pa.Array:
    return pa.array([[("k", 1), ("l", None)], [], None], pa.map_(pa.string(), pa.int64()))


def partitions() -> pa.Table:
    return pa.table(
        {
            "id": [1, 2, 3, 4, 5],
            "part": ["a b", "a+b", "k=50%", "ü", None],
            "n": [0, -7, 0, 7, None],
            "day": [date(1969, 12, 31), *[date(2024, 2, 29)] * 3, None],
        }
    )


def rows(*ids: int, name: str = "a") -> pa.Table:
    return pa.table({"id": ids, "name": [name] * len(ids), "part": [f"p{n % 2}" for n in ids]})
