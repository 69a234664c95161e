"""Writes Delta tables. The arguments are a key of WRITERS, and the folder for the tables."""

import sys
from pathlib import Path

import polars as pl
from deltalake import DeltaTable, write_deltalake

import samples


def delta_rs_types(path: Path) -> None:
    write_deltalake(path, samples.scalars())


def delta_rs_not_a_number(path: Path) -> None:
    write_deltalake(path, samples.not_a_number())


def delta_rs_nesting(path: Path) -> None:
    write_deltalake(path, samples.nested().append_column("keyed", samples.maps()))


def delta_rs_partitions(path: Path) -> None:
    write_deltalake(path, samples.partitions(), partition_by=["part", "n", "day"])


def delta_rs_time_partitions(path: Path) -> None:
    rows = samples.scalars().select(["id", "flag", "ts"])
    write_deltalake(path, rows, partition_by=["flag", "ts"])


def delta_rs_history(path: Path) -> None:
    """Only delta-rs's own checkpoint has the first versions."""
    properties = {
        "delta.enableChangeDataFeed": "true",
        "delta.logRetentionDuration": "interval 0 seconds",
    }
    write_deltalake(path, samples.rows(1, 2, 3), partition_by=["part"], configuration=properties)
    write_deltalake(path, samples.rows(4, 5), mode="append")
    table = DeltaTable(path)
    table.optimize.compact()
    table.delete("id = 1")
    changes = samples.rows(2, 6, name="b")
    merge = table.merge(changes, "s.id = t.id", source_alias="s", target_alias="t")
    merge.when_matched_update_all().when_not_matched_insert_all().execute()
    table.create_checkpoint()
    table.cleanup_metadata()
    wider = samples.rows(7).append_column("score", [[1.5]])
    write_deltalake(path, wider, mode="append", schema_mode="merge")


def polars_types(path: Path) -> None:
    pl.DataFrame(samples.scalars()).write_delta(path)


def polars_nesting(path: Path) -> None:
    """With the types that Delta lacks, and that the writer converts."""
    pl.DataFrame(samples.nested()).with_columns(
        unsigned=pl.col("id").cast(pl.UInt32),
        nanos=pl.lit(samples.LATE).cast(pl.Datetime("ns", "UTC")),
        millis=pl.lit(samples.LATE).cast(pl.Datetime("ms", "UTC")),
        pair=pl.concat_arr("id", "id"),
    ).write_delta(path)


WRITERS = {
    "delta-rs": {
        "types": delta_rs_types,
        "not_a_number": delta_rs_not_a_number,
        "nesting": delta_rs_nesting,
        "partitions": delta_rs_partitions,
        "time_partitions": delta_rs_time_partitions,
        "history": delta_rs_history,
    },
    "polars": {"types": polars_types, "nesting": polars_nesting},
}

for name, write in WRITERS[sys.argv[1]].items():
    write(Path(sys.argv[2], name))
