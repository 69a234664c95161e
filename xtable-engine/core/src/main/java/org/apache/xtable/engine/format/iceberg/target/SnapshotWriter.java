package org.apache.xtable.engine.format.iceberg.target;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotIdGeneratorUtil;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.XTableAccess;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.xtable.engine.format.iceberg.manifest.ListedManifest;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestList;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestWriter;
import org.apache.xtable.engine.format.iceberg.metadata.HiddenElements;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;
import org.apache.xtable.engine.format.iceberg.target.form.IcebergReaderModel;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.memory.SpillSet;
import org.apache.xtable.engine.mirror.CheckedColumns;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.RemovedFile;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.parallel.Batch;
import org.apache.xtable.engine.parquet.FileCheck;
import org.apache.xtable.engine.side.SideTotals;
import org.apache.xtable.engine.spi.Change;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.LimitedFiles;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;

/** Writes the manifests and the manifest list of one snapshot. */
final class SnapshotWriter implements FileChangeSink {
  /** With more partitions than this, a removal looks into manifests in any order. */
  private static final int MOST_PARTITIONS = 1000;

  private final long snapshotId = SnapshotIdGeneratorUtil.generateSnapshotID();
  private final Storage storage;
  private final MemoryAccount memory;
  private final MirrorPlan plan;
  private final TableMetadata table;
  private final Change change;
  private final CommitFiles files;
  private final Manifests manifests;
  private final KnownManifests known;
  private final long sequenceNumber;
  private final IcebergReaderModel reader;
  private final FileCheck check;
  private final CheckedColumns checked;
  private final EntryWriter entries;
  private final DeleteWriter deleteWriter;
  private final ManifestGroup data;
  private final ManifestGroup deletes;
  private final Batch deleteFiles;
  private final SpillSet removedFiles;
  private final SpillSet filesLosingDeletes;
  private final Set<Partition> touchedPartitions = new HashSet<>();

  private boolean sawNullPartition;

  /** Present once a file has spanned two values of a time field. */
  private Optional<CoarseSpec> coarse = Optional.empty();

  SnapshotWriter(
      TableContext context,
      MirrorPlan plan,
      PreparedSchema prepared,
      Change change,
      CommitFiles files,
      KnownManifests known,
      long sequenceNumber) {
    this.known = known;
    this.sequenceNumber = sequenceNumber;
    this.storage = context.storage();
    this.deleteFiles = new Batch(context.memory());
    this.memory = context.memory();
    this.removedFiles = new SpillSet(memory);
    this.filesLosingDeletes = new SpillSet(memory);
    this.plan = plan;
    this.table = plan.table();
    this.change = change;
    this.files = files;
    this.manifests = new Manifests(storage, table, known.lists);
    this.reader = prepared.reader;
    this.check = prepared.checkReportingTo(change.limitedFiles());
    change.fitTo(() -> reader.fit(context.footers()));
    this.checked = plan.checked().copy();
    this.entries = prepared.entries;
    this.deleteWriter = new DeleteWriter(table, files, memory);
    this.data = group(ManifestContent.DATA, ManifestEntry::location);
    this.deletes = group(ManifestContent.DELETES, SnapshotWriter::dataFileOf);
  }

  private ManifestGroup group(ManifestContent content, Function<ManifestEntry, String> dataPath) {
    return new ManifestGroup(
        manifests.of(table.currentSnapshot(), content),
        known.index,
        memory,
        dataPath,
        manifests,
        specId -> newManifest(specId, content));
  }

  private ManifestWriter newManifest(int specId, ManifestContent content) {
    PartitionSpec spec = coarse.map(CoarseSpec::table).orElse(table).spec(specId);
    return new ManifestWriter(
        known.formats.of(table.formatVersion(), spec, content),
        files.manifest(),
        snapshotId,
        sequenceNumber);
  }

  /** Each delete file of ours has the deletes of one data file. */
  private static String dataFileOf(ManifestEntry deleteFile) {
    return requireNonNull(deleteFile.referencedDataFile());
  }

  Snapshot write() {
    try (removedFiles;
        filesLosingDeletes;
        data;
        deletes) {
      if (plan.keepsEntries()) {
        if (!checked.carryOnFrom(Optional.ofNullable(table.properties().get(CheckedColumns.KEY)))) {
          change.forEachFile(check::check, file -> true);
        }
        change.replay(this, file -> true);
        removeEntries();
      } else {
        takeEntriesOut();
        change.forEachFile(this::add, file -> true);
      }
      deleteFiles.flush();
      List<ListedManifest> dataManifests = data.finish();
      List<ListedManifest> deleteManifests = deletes.finish();
      // Time travel needs increasing times, which a restatement or a rollback does not bring.
      Snapshot last = table.currentSnapshot();
      long time =
          Math.max(
              change.commitTime().toEpochMilli(), last == null ? 0 : last.timestampMillis() + 1);
      List<ListedManifest> all =
          Stream.concat(dataManifests.stream(), deleteManifests.stream()).collect(toList());
      known.index.retain(all.stream().map(ListedManifest::path).collect(toSet()));
      ManifestList list = new ManifestList(all);
      boolean numbersRows = table.formatVersion() >= ManifestList.VERSION_WITH_ROW_IDS;
      OutputFile listFile = files.manifestList();
      Snapshot snapshot =
          XTableAccess.snapshot(
              table,
              snapshotId,
              parentId(),
              sequenceNumber,
              time,
              operation(),
              summary(dataManifests, deleteManifests),
              listFile.location(),
              numbersRows ? list.rowsWithoutIds() : null);
      list = numbersRows ? list.numberingRowsFrom(table.nextRowId()) : list;
      try (OutputStream output = listFile.create()) {
        list.writeTo(output, table.formatVersion(), snapshot);
      }
      known.lists.put(snapshot, list);
      return snapshot;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The table with the properties and specs that the new files need. Later commits keep them. */
  TableMetadata.Builder tableForFiles() {
    TableMetadata.Builder builder =
        TableMetadata.buildFrom(table)
            .setProperties(
                Map.of(
                    CheckedColumns.KEY,
                    checked.toJson(check.sawOtherColumns()),
                    TableProperties.DEFAULT_NAME_MAPPING,
                    reader.nameMapping(hiddenElements())));
    change
        .limitedFiles()
        .toJson()
        .ifPresentOrElse(
            json -> builder.setProperties(Map.of(LimitedFiles.KEY, json)),
            () -> builder.removeProperties(Set.of(LimitedFiles.KEY)));
    change
        .sideTotals()
        .ifPresentOrElse(
            totals -> builder.setProperties(Map.of(SideTotals.KEY, totals.toText())),
            () -> builder.removeProperties(Set.of(SideTotals.KEY)));
    if (reader.needsRowReader()) {
      builder.setProperties(Map.of(TableProperties.PARQUET_VECTORIZATION_ENABLED, "false"));
    }
    coarse.map(CoarseSpec::spec).ifPresent(builder::addPartitionSpec);
    if (sawNullPartition) {
      // Iceberg lets a null partition pass "a != 1". Spark filters the rows again only if some spec
      // cannot decide the filter (ExpressionUtil.selectsPartitions), so we add one with no fields.
      builder.addPartitionSpec(PartitionSpec.unpartitioned());
    }
    return builder;
  }

  /** Known once the snapshot is written. */
  HiddenElements hiddenElements() {
    return HiddenElements.of(table.schema(), change.limitedFiles().toJson());
  }

  private void takeEntriesOut() {
    if (plan.keepsRows()) {
      data.restate(new EarlierEntries(this::rowsOf, memory));
      deletes.restate(new EarlierEntries(this::deletedRowsOf, memory));
    } else {
      data.removeAll();
      deletes.removeAll();
    }
  }

  private String rowsOf(ManifestEntry file) {
    return storage.locate(file.location()) + "\n" + file.recordCount();
  }

  private String deletedRowsOf(ManifestEntry file) {
    String deletesId = CommitFiles.deletesIdOf(storage.locate(file.location()));
    return storage.locate(dataFileOf(file)) + "\n" + deletesId;
  }

  @Override
  public void add(DataFile file) {
    ManifestEntry entry = entriesFor(file).write(file, files.spell(file.location()));
    check.check(file);
    sawNullPartition |= file.partition().hasNull();
    data.add(entry);
    addDeletes(file);
  }

  /** Goes by the file alone, since deletes that a later commit adds must have the same spec. */
  private EntryWriter entriesFor(DataFile file) {
    List<PartitionField> partitioning = change.definition().partitioning();
    if (file.partition().fields().containsAll(partitioning)) {
      return entries;
    }
    if (coarse.isEmpty()) {
      coarse = Optional.of(new CoarseSpec(plan, partitioning));
    }
    return coarse.orElseThrow().entries();
  }

  @Override
  public void changeDeletes(DataFile file) {
    dropDeletes(file.location(), file.partition());
    addDeletes(file);
  }

  @Override
  public void remove(RemovedFile file) {
    removedFiles.add(file.location().toString());
    dropDeletes(file.location(), file.partition());
  }

  private void dropDeletes(Location file, Partition partition) {
    filesLosingDeletes.add(file.toString());
    touchedPartitions.add(touchedPartitions.size() < MOST_PARTITIONS ? partition : Partition.NONE);
  }

  private void addDeletes(DataFile file) {
    RowDeletes rows = file.deletes().orElse(null);
    if (rows != null) {
      EntryWriter writer = entriesFor(file);
      StructLike partition = writer.partitionOf(file);
      long bytes = file.heapBytes() + file.mostBytesOfDeletes();
      deleteFiles.add(
          bytes,
          () -> deleteWriter.write(file.location(), writer.spec(), partition, rows),
          deletes::add);
    }
  }

  private void removeEntries() {
    List<Optional<StructLike>> partitions =
        touchedPartitions.stream().map(entries::partition).collect(toList());
    int specId = table.defaultSpecId();
    Predicate<ListedManifest> isLikely =
        manifest ->
            partitions.stream()
                .anyMatch(
                    each -> each.isEmpty() || manifests.mayHold(manifest, specId, each.get()));
    data.remove(removedFiles, storage::locate, isLikely);
    deletes.remove(filesLosingDeletes, storage::locate, isLikely);
  }

  private String operation() {
    boolean onlyAddsRows = data.removed.files + deletes.removed.files + deletes.added.files == 0;
    if (onlyAddsRows && (change.kind() != ChangeKind.REWRITE || table.currentSnapshot() == null)) {
      return DataOperations.APPEND;
    }
    return change.kind() == ChangeKind.REWRITE ? DataOperations.REPLACE : DataOperations.OVERWRITE;
  }

  /**
   * An incremental scan skips an overwrite in silence, but refuses a start that is no ancestor. So
   * an overwrite that may bring inserted rows names a parent that does not exist. With none at all,
   * readers would take it for the table's beginning.
   */
  private @Nullable Long parentId() {
    Snapshot last = table.currentSnapshot();
    if (last == null) {
      return null;
    }
    boolean hidesInserts =
        operation().equals(DataOperations.OVERWRITE)
            && data.added.files + deletes.removed.files > 0
            && change.mayInsertRows();
    return hidesInserts ? SnapshotIdGeneratorUtil.generateSnapshotID() : last.snapshotId();
  }

  private Map<String, String> summary(
      List<ListedManifest> dataManifests, List<ListedManifest> deleteManifests) {

    long addedBytes = data.added.bytes + deletes.added.bytes;
    long removedBytes = data.removed.bytes + deletes.removed.bytes;
    Map<String, String> before =
        table.currentSnapshot() == null ? Map.of() : table.currentSnapshot().summary();
    long bytesBefore = PropertyUtil.propertyAsLong(before, SnapshotSummary.TOTAL_FILE_SIZE_PROP, 0);
    Map<String, Long> counts = new LinkedHashMap<>();
    counts.put(SnapshotSummary.ADDED_FILES_PROP, data.added.files);
    counts.put(SnapshotSummary.ADDED_RECORDS_PROP, data.added.records);
    counts.put(SnapshotSummary.DELETED_FILES_PROP, data.removed.files);
    counts.put(SnapshotSummary.DELETED_RECORDS_PROP, data.removed.records);
    counts.put(SnapshotSummary.ADDED_DELETE_FILES_PROP, deletes.added.files);
    counts.put(SnapshotSummary.REMOVED_DELETE_FILES_PROP, deletes.removed.files);
    counts.values().removeIf(count -> count == 0);
    counts.put(SnapshotSummary.TOTAL_DATA_FILES_PROP, Manifests.liveFiles(dataManifests));
    counts.put(SnapshotSummary.TOTAL_RECORDS_PROP, liveRows(dataManifests));
    counts.put(SnapshotSummary.TOTAL_DELETE_FILES_PROP, Manifests.liveFiles(deleteManifests));
    counts.put(SnapshotSummary.TOTAL_POS_DELETES_PROP, liveRows(deleteManifests));
    counts.put(SnapshotSummary.TOTAL_EQ_DELETES_PROP, 0L);
    long keptBytes =
        plan.keepsEntries()
            ? bytesBefore - removedBytes
            : data.carried.bytes + deletes.carried.bytes;
    counts.put(SnapshotSummary.TOTAL_FILE_SIZE_PROP, keptBytes + addedBytes);
    Map<String, String> summary = new LinkedHashMap<>();
    counts.forEach((key, count) -> summary.put(key, count.toString()));
    summary.put(Cursor.SOURCE_VERSION_KEY, change.cursor().position().version());
    summary.put(Cursor.KEY, change.cursor().toJson());
    return summary;
  }

  private static long liveRows(List<ListedManifest> manifests) {
    return manifests.stream().mapToLong(ListedManifest::liveRows).sum();
  }
}
