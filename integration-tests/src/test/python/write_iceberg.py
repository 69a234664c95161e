"""Writes Iceberg tables. The arguments are a key of WRITERS, and the folder for the tables."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import Table
from pyiceberg.types import DoubleType

import samples

Create = Callable[[pa.Schema], Table]


def pyiceberg_types(create: Create) -> None:
    create(samples.scalars().schema).append(samples.scalars())


def pyiceberg_not_a_number(create: Create) -> None:
    create(samples.not_a_number().schema).append(samples.not_a_number())


def pyiceberg_nesting(create: Create) -> None:
    rows = samples.nested().append_column("keyed", samples.maps())
    create(rows.schema).append(rows)


def pyiceberg_partitions(create: Create) -> None:
    table = create(samples.partitions().schema)
    table.update_spec().add_identity("part").add_identity("n").add_identity("day").commit()
    table.append(samples.partitions())


def pyiceberg_history(create: Create) -> None:
    """One file is imported, and so has no field ids. The partitioning changes after it."""
    table = create(samples.rows(1).schema)
    table.append(samples.rows(1, 2, 3))
    imported = f"{table.location()}/imported.parquet"
    pq.write_table(samples.rows(4, 5), imported)
    table.add_files([imported])
    table.update_spec().add_identity("part").commit()
    table.delete("id = 1")
    table.upsert(samples.rows(2, 6, name="b"), ["id"])
    table.update_schema().add_column("score", DoubleType()).commit()
    table.append(samples.rows(7).append_column("score", [[1.5]]))


def polars_sink_types(create: Create) -> None:
    """Unlike write_iceberg, a sink uses Polars's own Parquet writer."""
    pl.LazyFrame(samples.scalars()).sink_iceberg(create(samples.scalars().schema), mode="append")


def polars_sink_not_a_number(create: Create) -> None:
    rows = samples.not_a_number()
    pl.LazyFrame(rows).sink_iceberg(create(rows.schema), mode="append")


def polars_sink_nesting(create: Create) -> None:
    pl.LazyFrame(samples.nested()).sink_iceberg(create(samples.nested().schema), mode="append")


WRITERS = {
    "pyiceberg": {
        "types": pyiceberg_types,
        "not_a_number": pyiceberg_not_a_number,
        "nesting": pyiceberg_nesting,
        "partitions": pyiceberg_partitions,
        "history": pyiceberg_history,
    },
    "polars": {
        "types": polars_sink_types,
        "not_a_number": polars_sink_not_a_number,
        "nesting": polars_sink_nesting,
    },
}

folder = Path(sys.argv[2])
catalog = SqlCatalog("local", uri=f"sqlite:///{folder}/catalog.db")
catalog.create_namespace("db")
for name, write in WRITERS[sys.argv[1]].items():
    write(partial(catalog.create_table, ("db", name), location=(folder / name).as_uri()))
