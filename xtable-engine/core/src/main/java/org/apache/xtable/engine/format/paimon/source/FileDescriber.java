package org.apache.xtable.engine.format.paimon.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;
import org.apache.xtable.engine.format.paimon.rows.ConvertedRows;
import org.apache.xtable.engine.format.paimon.rows.Evolution;
import org.apache.xtable.engine.format.paimon.rows.MergeRule;
import org.apache.xtable.engine.format.paimon.rows.MergedRows;
import org.apache.xtable.engine.format.paimon.rows.NameCheck;
import org.apache.xtable.engine.format.paimon.rows.StoredFile;
import org.apache.xtable.engine.format.paimon.rows.TableColumns;
import org.apache.xtable.engine.format.paimon.table.FileEntry;
import org.apache.xtable.engine.format.paimon.table.FilePaths;
import org.apache.xtable.engine.format.paimon.table.PaimonHolds;
import org.apache.xtable.engine.format.paimon.table.PaimonSchema;
import org.apache.xtable.engine.format.paimon.table.Snapshot;
import org.apache.xtable.engine.format.paimon.table.Vector;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.RemovedFile;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.parquet.Footer;
import org.apache.xtable.engine.parquet.copy.RowReader;
import org.apache.xtable.engine.spi.TableContext;
import org.jspecify.annotations.Nullable;

/** Turns manifest entries into the model's files, under one schema. */
final class FileDescriber {
  private final TableContext table;
  private final PaimonSchema schema;
  private final TableDefinition definition;
  private final LongFunction<PaimonSchema> schemas;
  private final FilePaths paths;
  private final TableColumns columns;
  private final Map<Long, Evolution> evolutions = new HashMap<>();

  /**
   * The schema id and columns of the last footer that passed. Mirrors' threads read footers too.
   */
  private volatile List<Object> lastChecked = List.of();

  FileDescriber(
      TableContext table,
      PaimonSchema schema,
      TableDefinition definition,
      LongFunction<PaimonSchema> schemas) {
    this.table = table;
    this.schema = schema;
    this.definition = definition;
    this.schemas = schemas;
    this.paths = new FilePaths(table.storage(), table.basePath(), schema);
    this.columns = TableColumns.of(schema);
  }

  TableDefinition definition() {
    return definition;
  }

  Location locate(FileEntry entry) {
    return paths.of(entry);
  }

  RemovedFile removed(FileEntry entry) {
    return RemovedFile.of(locate(entry), partitionOf(entry), entry.size());
  }

  /** For a file whose rows depend on no other. */
  DataFile describe(FileEntry entry, Map<List<Object>, Vector> vectors, Snapshot snapshot) {
    StoredFile stored = stored(entry, vectors);
    Optional<RowDeletes> deletes =
        Optional.ofNullable(vectors.get(entry.fileKey()))
            .map(
                vector ->
                    new RowDeletes(
                        vector.indexName() + "@" + vector.offset(),
                        () -> stored.readDeleted(table.storage())));
    return toFile(
        entry,
        stored,
        deletes,
        snapshot,
        needsCopy(entry, stored) ? new ConvertedRows(stored, columns) : null);
  }

  /** For all files that Paimon shows of one bucket of a primary-key table. */
  void describeBucket(
      List<FileEntry> entries,
      Map<List<Object>, Vector> vectors,
      Snapshot snapshot,
      BiConsumer<FileEntry, DataFile> action) {
    // The test by which Paimon's MergeTreeSplitGenerator reads files as they are.
    boolean isRaw =
        entries.stream().noneMatch(entry -> entry.level() == 0 || entry.mayRetract())
            && (schema.skipsLevel0()
                || entries.stream().map(FileEntry::level).distinct().count() == 1);
    Map<String, List<FileEntry>> overlaps =
        isRaw ? Map.of() : Overlaps.among(entries, schema.sortKey());
    for (FileEntry entry : entries) {
      List<FileEntry> others = overlaps.getOrDefault(entry.name(), List.of());
      action.accept(
          entry,
          others.isEmpty() && !entry.mayRetract()
              ? describe(entry, vectors, snapshot)
              : merged(entry, others, vectors, snapshot));
    }
  }

  private DataFile merged(
      FileEntry entry,
      List<FileEntry> overlapping,
      Map<List<Object>, Vector> vectors,
      Snapshot snapshot) {
    StoredFile stored = stored(entry, vectors);
    boolean mayRetract = entry.mayRetract() || overlapping.stream().anyMatch(FileEntry::mayRetract);
    Optional<MergeRule> rule =
        MergeRule.of(schema).filter(known -> known.takesRetractions() || !mayRetract);
    requireSideFiles(
        PaimonHolds.NEEDS_MERGE
            .held(
                stored.location(),
                overlapping.isEmpty()
                    ? "may have rows that delete"
                    : "shares a range of keys with " + overlapping.get(0).name())
            .endedBySideFiles(rule.isPresent()));
    List<StoredFile> others = new ArrayList<>();
    for (FileEntry other : overlapping) {
      if (rule.orElseThrow().isAffected(entry, other)) {
        StoredFile rival = stored(other, vectors);
        needsCopy(other, rival);
        others.add(rival);
      }
    }
    return others.isEmpty() && !entry.mayRetract()
        ? describe(entry, vectors, snapshot)
        : toFile(
            entry,
            stored,
            Optional.empty(),
            snapshot,
            new MergedRows(stored, others, columns, rule.orElseThrow(), needsCopy(entry, stored)));
  }

  private StoredFile stored(FileEntry entry, Map<List<Object>, Vector> vectors) {
    return StoredFile.of(
        entry,
        locate(entry),
        schemas.apply(entry.schemaId()),
        paths,
        Optional.ofNullable(vectors.get(entry.fileKey())));
  }

  /** Throws the hold if the file needs a copy and cannot have one. */
  private boolean needsCopy(FileEntry entry, StoredFile stored) {
    Optional<HeldException> hold =
        stored.holdUnder(
            evolutions.computeIfAbsent(
                entry.schemaId(),
                id -> new Evolution(schemas.apply(id).columns(), columns.fromFiles())));
    hold.ifPresent(this::requireSideFiles);
    return hold.isPresent();
  }

  private void requireSideFiles(HeldException hold) {
    if (!table.spec().sideFiles() || !hold.isEndedBySideFiles()) {
      throw hold;
    }
  }

  /**
   * Statistics come from the footer, which every target reads anyway, and not from the manifest.
   */
  private DataFile toFile(
      FileEntry entry,
      StoredFile stored,
      Optional<RowDeletes> deletes,
      Snapshot snapshot,
      @Nullable RowReader rows) {
    Location location = stored.location();
    Partition partition = partitionOf(entry);
    long size = entry.size();
    // As for a Hudi slice of logs alone, 0 stands for a count that only merging can tell.
    long rowCount = rows instanceof MergedRows ? 0 : entry.rowCount();
    PaimonSchema written = schemas.apply(entry.schemaId());
    DataFile file =
        rows != null && rows.replaceTheFile()
            ? new DataFile(
                location,
                size,
                snapshot.timeMillis(),
                partition,
                deletes.orElse(null),
                () -> new FileMetrics(rowCount, Map.of()))
            : DataFile.describedByFooter(
                location,
                size,
                snapshot.timeMillis(),
                () -> partition,
                deletes.orElse(null),
                () -> metricsOf(location, size, written));
    return rows == null ? file : file.withOtherRows(Optional.of(rows));
  }

  private FileMetrics metricsOf(Location file, long size, PaimonSchema written) {
    Footer footer = table.footers().of(file, size);
    List<Object> layout = List.of(written.id(), footer.columns());
    if (!layout.equals(lastChecked)) {
      NameCheck.require(file, footer.columns(), written.columns(), definition.schema());
      lastChecked = layout;
    }
    return footer.metrics(definition.schema());
  }

  private Partition partitionOf(FileEntry entry) {
    List<Optional<Value>> values = new ArrayList<>();
    for (Object value : entry.bucket().partition().values(schema.partitionColumns())) {
      values.add(Optional.ofNullable(value).map(FileDescriber::toValue));
    }
    return Partition.of(definition.partitioning(), values);
  }

  private static Value toValue(Object value) {
    if (value instanceof byte[]) {
      return Value.ofString(new String((byte[]) value, UTF_8));
    }
    if (value instanceof BigDecimal) {
      return Value.ofDecimal((BigDecimal) value);
    }
    if (value instanceof Float || value instanceof Double) {
      return Value.ofDouble(((Number) value).doubleValue());
    }
    return value instanceof Boolean
        ? Value.ofBoolean((Boolean) value)
        : Value.ofLong(((Number) value).longValue());
  }
}
