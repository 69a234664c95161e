package org.apache.xtable.engine.format.paimon;

import static org.apache.xtable.paimon.PaimonTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.DataTypes;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.paimon.PaimonTable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Random histories that {@code -Dxtable.seed} picks, judged against Paimon's own reader. */
class ITPaimonHistories {
  private static final long SEED = Long.getLong("xtable.seed", 1);
  private static final boolean EXHAUSTIVE = Boolean.getBoolean("xtable.exhaustive");
  private static final int CHANGES = Integer.getInteger("xtable.changes", EXHAUSTIVE ? 25 : 12);
  private static final List<String> PARTS = List.of("a", "b");
  private static final List<String> NAMES = List.of("v", "w", "x", "y");

  /** The holds that a history may cause without side files. */
  private static final Set<String> CODES =
      Set.of(
          "PAIMON_NEEDS_MERGE",
          "PAIMON_TYPE_CHANGED",
          "HUDI_ROW_DELETES",
          "HUDI_COLUMN_RENAMED",
          "STORED_TYPE",
          "DELTA_NO_MAPPING_FITS");

  private enum Kind {
    APPEND(false, true, "deletion-vectors.enabled=true"),
    APPEND_AVRO(
        false,
        true,
        "deletion-vectors.enabled=true",
        "deletion-vectors.bitmap64=true",
        "file.format=avro"),
    VECTORS(true, true, "deletion-vectors.enabled=true", "num-sorted-run.compaction-trigger=10"),
    DEDUPLICATE(true, true, "num-sorted-run.compaction-trigger=3"),
    THIN_BY_SEQUENCE(true, true, "data-file.thin-mode=true", "sequence.field=n"),
    ORC_ON_LEVEL_0(true, true, "file.format.per.level=0:orc"),
    FIRST_ROW(true, false, "merge-engine=first-row"),
    PARTIAL_UPDATE(true, false, "merge-engine=partial-update"),
    AGGREGATION(true, false, "merge-engine=aggregation", "fields.n.aggregate-function=sum"),
    LOOKUP(
        true,
        false,
        "merge-engine=aggregation",
        "fields.n.aggregate-function=sum",
        "changelog-producer=lookup");

    final boolean hasKey;
    final boolean deletes;
    final ImmutableList<String> options;

    Kind(boolean hasKey, boolean deletes, String... options) {
      this.hasKey = hasKey;
      this.deletes = deletes;
      this.options = ImmutableList.copyOf(options);
    }
  }

  private PaimonTable table;
  private Random random;

  /** By default the seed picks one of them. */
  static List<Arguments> histories() {
    List<Arguments> all = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      all.add(Arguments.of(kind, true));
      if (kind.options.stream().noneMatch(option -> option.startsWith("file.format"))) {
        all.add(Arguments.of(kind, false));
      }
    }
    return EXHAUSTIVE ? all : List.of(all.get(Math.floorMod(SEED, all.size())));
  }

  @ParameterizedTest
  @MethodSource("histories")
  void eachMirrorIsExactOrHeldForAKnownCause(
      Kind kind, boolean hasSideFiles, @TempDir Path folder) {
    random =
        new Random(new Random(SEED).nextLong() + kind.name().hashCode() + (hasSideFiles ? 1 : 0));
    Schema.Builder schema =
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT())
            .column("part", DataTypes.STRING())
            .column("n", DataTypes.INT())
            .column("v", DataTypes.INT())
            .partitionKeys("part");
    if (kind.hasKey) {
      schema.primaryKey("part", "id").option("bucket", "2");
    }
    table = PaimonTable.create(folder, schema, kind.options.toArray(String[]::new));
    PaimonMirrors mirrors = new PaimonMirrors(table, hasSideFiles);
    MirroredTable driver = mirrors.open();
    for (int step = 0; step < CHANGES; step++) {
      System.out.printf("%s, seed %d, step %d: %s%n", kind, SEED, step, change(kind));
      if (random.nextBoolean()) {
        driver = random.nextBoolean() ? driver : mirrors.open();
        for (SyncResult result : driver.sync(SyncRequest.INCREMENTAL)) {
          if (hasSideFiles || result.status() != SyncStatus.HELD) {
            mirrors.assertCurrent(result);
          } else {
            assertThat(result.code().orElseThrow()).as("%s", result).isIn(CODES);
          }
        }
      }
    }
    if (!hasSideFiles) {
      // One rewrite ends every hold.
      table.overwrite(
          Stream.concat(table.rows().stream(), PARTS.stream().map(part -> row(99L, part)))
              .toList());
      compact(kind);
    }
    mirrors.assertExact();
  }

  private String change(Kind kind) {
    FileStoreTable loaded = table.load();
    switch (random.nextInt(16)) {
      case 0 -> {
        table.overwrite(List.of(rows(2)));
        return "overwrite";
      }
      case 1 -> {
        compact(kind);
        return "compaction";
      }
      case 2, 3, 4 -> {
        if (kind.deletes && kind.hasKey) {
          table.delete(rows(4));
        } else if (kind.deletes) {
          int remainder = random.nextInt(4);
          table.deleteWhere(row -> (Long) row[0] % 4 == remainder);
        }
        return "delete";
      }
      case 5, 6, 7 -> {
        SchemaChange change = schemaChange(loaded.rowType().getFields());
        table.alter(change);
        return "schema " + table.load().rowType();
      }
      case 8 -> {
        table.expire().cleanOrphans();
        return "expiry";
      }
      case 9 -> {
        long earlier = table.snapshotId() - 1 - random.nextInt(3);
        if (loaded.snapshotManager().snapshotExists(earlier)) {
          loaded.rollbackTo(earlier);
        }
        return "rollback to " + earlier;
      }
      case 10 -> {
        // A writer that leaves compaction to others, so that files stay on level 0.
        table
            .alter(SchemaChange.setOption("write-only", "true"))
            .insert(rows(5))
            .alter(SchemaChange.removeOption("write-only"));
        return "insert without compaction";
      }
      default -> {
        table.insert(rows(8));
        return "insert";
      }
    }
  }

  private void compact(Kind kind) {
    if (kind.hasKey) {
      table.compact();
    } else {
      table.compactAppended(partition -> true);
    }
  }

  /** Few names, so that one passes from column to column. */
  private SchemaChange schemaChange(List<DataField> fields) {
    List<String> free =
        NAMES.stream()
            .filter(name -> fields.stream().noneMatch(field -> field.name().equals(name)))
            .toList();
    DataField field = fields.size() > 3 ? pick(fields.subList(3, fields.size())) : null;
    int choice = random.nextInt(4);
    if (field == null || (choice == 0 && !free.isEmpty())) {
      return SchemaChange.addColumn(pick(free), DataTypes.INT());
    } else if (choice == 1 && !free.isEmpty()) {
      return SchemaChange.renameColumn(field.name(), pick(free));
    } else if (choice == 2 && field.type().is(DataTypeRoot.INTEGER)) {
      return SchemaChange.updateColumnType(
          field.name(),
          pick(
              List.of(
                  DataTypes.BIGINT(),
                  DataTypes.DOUBLE(),
                  DataTypes.VARCHAR(1),
                  DataTypes.DECIMAL(4, 1))));
    }
    return SchemaChange.dropColumn(field.name());
  }

  private Object[][] rows(int count) {
    List<DataField> fields = table.load().rowType().getFields();
    return Stream.generate(
            () ->
                Stream.concat(
                        Stream.of(random.nextLong(12), pick(PARTS)),
                        fields.stream().skip(2).map(this::value))
                    .toArray())
        .limit(count)
        .toArray(Object[][]::new);
  }

  private Object value(DataField field) {
    int number = random.nextInt(150);
    return random.nextInt(4) == 0
        ? null
        : switch (field.type().getTypeRoot()) {
          case INTEGER -> number;
          case BIGINT -> number * 10_000_000_000L;
          case DOUBLE -> number / 4.0;
          case DECIMAL -> BigDecimal.valueOf(number, 1);
          default -> "text" + number;
        };
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
