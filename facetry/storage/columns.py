"""What every table is declared with. Each type behaves alike on SQLite and PostgreSQL."""

import json
import re
import secrets
from typing import Any

from sqlalchemy import BigInteger, Double, Integer, MetaData, Text, TypeDecorator
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.expression import FunctionElement

metadata = MetaData()

# SQLite counts up by itself only in a column declared exactly INTEGER.
Serial = BigInteger().with_variant(Integer, "sqlite")

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def new_id(prefix: str) -> str:
    return prefix + secrets.token_hex(8)


class String(TypeDecorator[str]):
    """Text, with U+FFFD for the characters that a database refuses: NUL and lone surrogates."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Any) -> str | None:
        return None if value is None else _UNSTORABLE.sub("\ufffd", value)


class Json(TypeDecorator[Any]):
    """Any JSON value. None is NULL, numpy values become plain ones, and NaN comes back as None."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Any) -> str | None:
        if value is None:
            return None
        return json.dumps(value, separators=(",", ":"), default=lambda array: array.tolist())

    def process_result_value(self, value: str | None, dialect: Any) -> Any:
        return None if value is None else json.loads(value, parse_constant=lambda _: None)


class now(FunctionElement[float]):
    """Seconds since 1970 on the database's clock, the one clock that all machines share."""

    type = Double()
    inherit_cache = True


@compiles(now, "sqlite")
def _now_on_sqlite(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(now, "postgresql")
def _now_on_postgresql(*_: Any, **__: Any) -> str:
    return "CAST(extract(epoch FROM clock_timestamp()) AS double precision)"
