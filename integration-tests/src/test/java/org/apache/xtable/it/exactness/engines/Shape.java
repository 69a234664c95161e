package org.apache.xtable.it.exactness.engines;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Locale;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.fixture.IcebergUpserts;
import org.apache.xtable.it.exactness.fixture.ListShapes;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.harness.Format;

/** The features of the set's tables, as Spark writes them. Each table has a column {@code id}. */
enum Shape {
  TYPES {
    @Override
    void write(SourceTable table) {
      table
          .create(
              """
              id INT, flag BOOLEAN, tiny TINYINT, small SMALLINT, big BIGINT, single FLOAT, wide DOUBLE,
              price DECIMAL(5, 2), total DECIMAL(18, 4), vast DECIMAL(38, 10), name STRING, bytes BINARY,
              day DATE, ts TIMESTAMP""")
          .insert(
              """
              (1, false, -128Y, -32768S, -9223372036854775807L, -1.1F, -1.0E300, -999.99, -12345678901234.5678,
                -1234567890123456789012345678.0123456789, '', X'00', DATE'1969-12-31',
                TIMESTAMP'1969-12-31 23:59:59.999'),
              (2, true, 127Y, 32767S, 9223372036854775807L, 3.3F, 0.1D, 999.99, 12345678901234.5678,
                1234567890123456789012345678.0123456789, 'Zürich, and more than thirty-two characters', X'FF00',
                DATE'2199-12-31', TIMESTAMP'2024-02-29 12:00:00.123')""")
          .insert("(3" + ", NULL".repeat(13) + ")");
    }
  },
  NOT_A_NUMBER(DELTA, ICEBERG) {
    @Override
    void write(SourceTable table) {
      table
          .create("id INT, wide DOUBLE")
          .insert("(1, -1.5D), (2, double('NaN')), (3, double('-Infinity')), (4, 2.5D)");
    }
  },
  /** As doubles, the least value is greater and the greatest is less. */
  LONG_DECIMALS(DELTA, ICEBERG) {
    @Override
    void write(SourceTable table) {
      table
          .create("id INT, vast DECIMAL(38, 10), nines DECIMAL(20, 2)")
          .insert(
              "(1, -123456789.0123456789, 0), (2, 123456789.0123456789, 1), (3, 0, 999999999999999999.99)");
    }
  },
  MICROSECONDS(DELTA, ICEBERG) {
    @Override
    void write(SourceTable table) {
      table
          .create("id INT, ts TIMESTAMP, wall TIMESTAMP_NTZ")
          .insert(
              """
              (1, TIMESTAMP'1969-12-31 23:59:59.000001', TIMESTAMP_NTZ'1969-12-31 23:59:59.000001'),
              (2, TIMESTAMP'2024-01-01 00:00:00.000499', TIMESTAMP_NTZ'2024-01-01 00:00:00.000499'),
              (3, NULL, NULL)""");
    }
  },
  NESTING {
    @Override
    void write(SourceTable table) {
      table
          .create(
              """
              id INT, box STRUCT<n: INT, deep: STRUCT<s: STRING>>, numbers ARRAY<INT>,
              items ARRAY<STRUCT<n: INT, s: STRING>>, keyed MAP<STRING, ARRAY<INT>>""")
          .insert(
              """
              (1, named_struct('n', 1, 'deep', named_struct('s', 'a')), array(1, NULL),
                array(named_struct('n', 2, 's', 'b'), NULL), map('k', array(3), 'l', NULL)),
              (2, named_struct('n', 9, 'deep', named_struct('s', 'z')), array(), array(), map()),
              (3, named_struct('n', NULL, 'deep', NULL), NULL, NULL, NULL), (4, NULL, NULL, NULL, NULL)""");
    }
  },
  ODD_PARTITIONS {
    @Override
    void write(SourceTable table) {
      table
          .partitionedBy("part")
          .create("id INT, part STRING")
          .insert("(2, 'a b'), (1, 'a+b'), (5, 'k=50%'), (3, 'ü'), (4, NULL)");
    }
  },
  TYPED_PARTITIONS(DELTA, ICEBERG) {
    @Override
    void write(SourceTable table) {
      table
          .partitionedBy("n, flag, day")
          .create("id INT, n INT, flag BOOLEAN, day DATE")
          .insert(
              "(1, 0, false, DATE'1969-12-31'), (2, 7, true, DATE'2024-02-29'), (3, NULL, NULL, NULL)");
    }
  },
  HIDDEN_PARTITIONS(ICEBERG) {
    @Override
    void write(SourceTable table) {
      table
          .partitionedBy("days(ts), bucket(4, id), truncate(2, name)")
          .create("id INT, ts TIMESTAMP, name STRING")
          .insert("(1, TIMESTAMP'1969-12-31 23:00:00', 'apple'), (2, NULL, NULL)")
          .sql("ALTER TABLE $t REPLACE PARTITION FIELD ts_day WITH months(ts)")
          .insert("(3, TIMESTAMP'2024-02-29 23:59:59', 'pear')");
    }
  },
  ODD_NAMES(DELTA, ICEBERG) {
    @Override
    void write(SourceTable table) {
      mapped(table)
          .create("id INT, `order id` INT, `Größe` STRING, box STRUCT<`a b`: INT>")
          .insert(
              "(1, 10, 'a', named_struct('a b', 1)), (2, 20, 'b', named_struct('a b', 2)), (3, NULL, NULL, NULL)");
    }
  },
  RENAMES(DELTA, ICEBERG) {
    @Override
    void write(SourceTable table) {
      mapped(table)
          .create("id INT, name STRING, box STRUCT<n: INT>")
          .insert("(1, 'a', named_struct('n', 1)), (2, 'b', named_struct('n', 2))")
          .mirrors()
          .sync();
      table.sql(
          "ALTER TABLE $t RENAME COLUMN name TO label", "ALTER TABLE $t RENAME COLUMN box.n TO m");
    }
  },
  /** Files disagree on what a name means. */
  REUSED_NAME(DELTA, ICEBERG) {
    @Override
    void write(SourceTable table) {
      mapped(table)
          .create("id INT, name STRING, box STRUCT<n: INT>")
          .insert("(1, 'a', named_struct('n', 1)), (2, 'b', NULL)")
          .sql("ALTER TABLE $t RENAME COLUMN name TO old", "ALTER TABLE $t ADD COLUMN name STRING")
          .insert("(3, 'c', named_struct('n', 3), 'x')");
    }
  },
  /** Files disagree on the name of a struct's field. */
  NESTED_RENAME(DELTA, ICEBERG) {
    @Override
    void write(SourceTable table) {
      mapped(table)
          .create("id INT, box STRUCT<n: INT, s: STRING>")
          .insert("(1, named_struct('n', 1, 's', 'a'))")
          .sql("ALTER TABLE $t RENAME COLUMN box.n TO m")
          .insert("(2, named_struct('m', 2, 's', 'b'))");
    }
  },
  ADDED_COLUMN(ICEBERG, HUDI) {
    @Override
    void write(SourceTable table) {
      table.create("id INT, name STRING").insert("(1, 'a')").sync();
      table
          .setting("hoodie.parquet.small.file.limit", "0")
          .sql("ALTER TABLE $t ADD COLUMNS (score INT)")
          .insert("(2, 'b', 7)");
    }
  },
  /** Deletion vectors and position deletes, of which the mirror has seen an earlier version. */
  ROW_DELETES(DELTA, ICEBERG) {
    @Override
    void write(SourceTable table) {
      deleteRows(table);
    }
  },
  VERSION_3_DELETES(DELTA, ICEBERG) {
    @Override
    void write(SourceTable table) {
      deleteRows(
          table.format() == ICEBERG
              ? table.property("format-version", "3")
              : table.syncedWith(spec -> spec.icebergFormatVersion(3)));
    }
  },
  /** The Delta mirror's vectors were lost, and its last sync restores them from their copies. */
  RESTORED_VECTORS(ICEBERG) {
    @Override
    void write(SourceTable table) {
      deleteRows(table.syncedWith(spec -> spec.deltaVectorCopies(true)));
      table.mirrors().sync();
      assertThat(TableFiles.list(table.path().resolve("xtableVectors"), "deletion_vector_.*"))
          .isNotEmpty()
          .allMatch(vector -> vector.toFile().delete());
    }
  },
  EQUALITY_DELETES(ICEBERG) {
    @Override
    void write(SourceTable table) {
      table.create("id INT, name STRING").insert("(1, 'a'), (2, 'b'), (3, 'z')");
      String name = table.name();
      table.call(
          spark -> {
            IcebergUpserts.upsert(
                Spark3Util.loadIcebergTable(spark, name),
                List.of("id"),
                List.<Object[]>of(new Object[] {3, "c"}));
            return true;
          });
    }
  },
  TWO_LEVEL_LISTS(DELTA, HUDI) {
    @Override
    void write(SourceTable table) {
      if (table.format() == HUDI) {
        ListShapes.asHudiWritesThem(table);
      } else {
        ListShapes.importFile(
            table.create("id INT, numbers ARRAY<INT>"),
            "required int32 id; optional group numbers (LIST) { repeated int32 array; }",
            1);
      }
    }
  },
  /** Side files hold the rows that logs change. */
  MERGED_LOGS(HUDI) {
    @Override
    void write(SourceTable table) {
      withSideFiles(table)
          .mergeOnRead()
          .partitionedBy("part")
          .create("id INT, name STRING, ts TIMESTAMP, part STRING")
          .insert(
              "(1, 'a', NULL, 'p'), (2, 'b', NULL, 'p'), (3, 'c', NULL, 'p'), (4, 'd', NULL, 'q')")
          .sql(
              "UPDATE $t SET name = 'z', ts = TIMESTAMP'2024-02-29 12:00:00' WHERE id = 2",
              "DELETE FROM $t WHERE id = 1");
    }
  },
  /** Side files stand for whole files. */
  ORC_FILES(ICEBERG) {
    @Override
    void write(SourceTable table) {
      withSideFiles(table)
          .property("write.format.default", "orc")
          .create("id INT, name STRING, numbers ARRAY<INT>")
          .insert("(1, 'a', array(1, NULL)), (2, 'z', array()), (3, NULL, NULL)");
    }
  },
  /** Side files have the source's pages under a new footer. */
  COPIED_LISTS(DELTA, HUDI) {
    @Override
    void write(SourceTable table) {
      TWO_LEVEL_LISTS.write(withSideFiles(table));
    }
  },
  /** Side files have the partition columns that Delta's files lack. */
  COPIED_PARTITIONS(DELTA) {
    @Override
    void write(SourceTable table) {
      TYPED_PARTITIONS.write(withSideFiles(table));
    }
  },
  /** The Delta table, source or mirror, has a checkpoint and commits after it. */
  CHECKPOINT(DELTA, ICEBERG) {
    @Override
    void write(SourceTable table) {
      boolean isDelta = table.format() == DELTA;
      (isDelta ? table.property("delta.checkpointInterval", "2") : table)
          .partitionedBy("part")
          .create("id INT, part STRING");
      for (int id = 1; id <= (isDelta ? 3 : 12); id++) {
        table.insert("(" + id + ", 'p" + id % 2 + "')").sync();
      }
    }
  };

  private final boolean inDelta;
  private final boolean inIceberg;
  private final boolean inHudi;

  /** With no format named, every format has the shape. */
  Shape(Format... sources) {
    List<Format> formats = List.of(sources.length == 0 ? Format.values() : sources);
    inDelta = formats.contains(DELTA);
    inIceberg = formats.contains(ICEBERG);
    inHudi = formats.contains(HUDI);
  }

  abstract void write(SourceTable table);

  boolean isWrittenIn(Format format) {
    return switch (format) {
      case DELTA -> inDelta;
      case ICEBERG -> inIceberg;
      case HUDI -> inHudi;
    };
  }

  String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  private static SourceTable mapped(SourceTable table) {
    // Delta 3.3 would choose writer version 7, a pairing that Trino 449 refuses.
    return table.format() == DELTA
        ? table
            .property("delta.columnMapping.mode", "name")
            .property("delta.minReaderVersion", "2")
            .property("delta.minWriterVersion", "5")
        : table;
  }

  private static SourceTable withSideFiles(SourceTable table) {
    return table.syncedWith(spec -> spec.sideFiles(true));
  }

  private static void deleteRows(SourceTable table) {
    table
        .mergeOnRead()
        .partitionedBy("part")
        .create("id INT, name STRING, part STRING")
        .insert(
            "(1, 'a', 'p'), (2, 'b', 'p'), (3, NULL, 'p'), (4, 'd', 'q'), (5, 'z', 'q'), (6, 'f', 'p')")
        .sql("DELETE FROM $t WHERE id IN (1, 5)")
        .mirrors()
        .sync();
    table.sql("DELETE FROM $t WHERE id = 6");
  }
}
