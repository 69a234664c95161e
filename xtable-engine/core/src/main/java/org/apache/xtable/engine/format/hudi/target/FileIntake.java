package org.apache.xtable.engine.format.hudi.target;

import static java.util.stream.Collectors.toList;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.format.hudi.target.index.FileIndex;
import org.apache.xtable.engine.format.hudi.target.index.MetadataRecords;
import org.apache.xtable.engine.format.hudi.target.state.MirrorConfig;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFile;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.memory.SpillList;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.parquet.FileCheck;
import org.apache.xtable.engine.parquet.StoredColumn;
import org.apache.xtable.engine.spi.Change;
import org.apache.xtable.engine.spi.LimitedFiles;
import org.apache.xtable.engine.spi.TableContext;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Checks that Hudi can read each of a source's files, and collects what the commit needs of it. */
final class FileIntake implements AutoCloseable {
  private final TableContext context;

  private final List<Field> columns;
  private final List<ColumnPath> columnPaths;
  private final FileCheck columnCheck;
  private final LimitedFiles limitedFiles;
  private final @Nullable FileIndex checked;
  private final FolderLayout layout;

  private final MetadataRecords records = new MetadataRecords();
  private final SpillList<MirrorFile> files;
  private final Set<String> boundedColumns = new HashSet<>();

  /** The places of the columns whose bounds may be given. */
  private final int[] bounded;

  /**
   * Whether the source does not vouch for the partition columns that the mirror reads from files.
   */
  private final boolean doubtsFiles;

  private boolean sawDoubtfulFile;

  /**
   * Makes an empty intake, and tells the change which files it can take.
   *
   * @param placement empty unless the mirror may have side files
   * @param checked has the live files whose columns an earlier commit has checked
   */
  FileIntake(
      TableContext context,
      Change change,
      Optional<Placement> placement,
      @Nullable FileIndex checked) {
    this(
        context,
        change,
        placement.map(Placement::asRead).orElse(change.definition()),
        checked,
        false);
    placement.ifPresent(present -> change.fitTo(() -> new HudiFit(context, present)));
  }

  /**
   * An intake for an unpartitioned mirror of an Iceberg table with imported files. Those may lack
   * their partition columns, but the files of Iceberg's own writers have them. Empty for any other
   * table, and where side files decide.
   */
  static Optional<FileIntake> ignoringFolders(TableContext context, Change change) {
    TableDefinition source = change.definition();
    if (context.spec().sideFiles()
        || source.filesHoldPartitionColumns()
        || source.schema().lookup().isSparks()) {
      return Optional.empty();
    }
    TableDefinition asRead = new Placement(context.mirrorRoot(), source, false).asRead();
    return Optional.of(new FileIntake(context, change, asRead, null, true));
  }

  private FileIntake(
      TableContext context,
      Change change,
      TableDefinition definition,
      @Nullable FileIndex checked,
      boolean doubtsFiles) {
    this.doubtsFiles = doubtsFiles;
    this.checked = checked;
    this.context = context;
    this.files = new SpillList<>(context.memory(), MirrorFile.CODEC);

    this.columns = definition.schema().fields();
    this.columnPaths = columns.stream().map(field -> ColumnPath.of(field.name())).collect(toList());
    this.limitedFiles = change.limitedFiles();
    this.columnCheck =
        new FileCheck(
            context.footers(), definition.schema(), new HudiReaderModel(definition), limitedFiles);
    this.layout = new FolderLayout(context.mirrorRoot(), definition);

    List<String> partitionColumns = FolderLayout.columnsOf(change.definition());
    boolean boundsAll = context.spec().hudiDataSkipping();
    this.bounded =
        IntStream.range(0, columns.size())
            .filter(i -> boundsAll || partitionColumns.contains(columns.get(i).name()))
            .toArray();
  }

  boolean needsFooter(DataFile file) {
    return checked == null || layout.livePath(checked, file.location(), file.partition()).isEmpty();
  }

  void add(DataFile file) {

    if (!isListed(file)) {
      return;
    }
    if (doubtsFiles && !holdsItsPartition(file)) {
      sawDoubtfulFile = true;
      return;
    }
    String path = layout.place(file);
    if (needsFooter(file)) {
      columnCheck.check(file);
    }

    FileMetrics metrics = file.metrics();
    boolean givesAllBounds = context.spec().hudiDataSkipping();
    byte[] @Nullable [] ranges = new byte[columns.size()][];
    for (int i : bounded) {
      Field column = columns.get(i);
      ColumnStatistics statistics = metrics.columns().get(columnPaths.get(i));
      if (statistics != null && (givesAllBounds || isSafeToSkipOn(column, statistics))) {
        ranges[i] = records.range(column.type(), statistics, metrics.recordCount()).orElse(null);
        // A file of only nulls does not make the column worth indexing.
        if (ranges[i] != null && statistics.lower().isPresent()) {
          boundedColumns.add(column.name());
        }
      }
    }
    files.add(MirrorFile.of(path, file.size(), metrics.recordCount(), ranges));
  }

  private boolean holdsItsPartition(DataFile file) {
    StoredColumn stored = context.footers().columnsOf(file);
    return FolderLayout.identities(file.partition().fields()).stream()
        .map(field -> columnPaths.indexOf(field.column()))
        .allMatch(
            i -> i >= 0 && !stored.childrenWithId(columns.get(i).id().orElseThrow()).isEmpty());
  }

  /** False if a file was left out, since only its folder could give its partition's values. */
  boolean tookEveryFile() {
    return !sawDoubtfulFile;
  }

  /**
   * Hudi's {@code DataSkippingUtils} applies a filter's functions to the bounds as if all kept
   * order, and treats a prefix as a whole string. So only a single non-string value is safe.
   */
  private static boolean isSafeToSkipOn(Field column, ColumnStatistics statistics) {
    return column.type().kind() != DataType.Kind.STRING
        && statistics.lower().equals(statistics.upper());
  }

  /**
   * Hudi reads all rows of a file or none, so a file whose rows are all deleted is left out.
   *
   * @throws HeldException if some of its rows are deleted and others are not
   */
  boolean isListed(DataFile file) {
    if (file.deletes().isEmpty()) {
      return true;
    }
    Roaring64NavigableMap deleted = file.deletes().orElseThrow().readPositions();
    if (!file.hasRowsBeside(Optional.of(deleted))) {
      limitedFiles.remove(file.location());
      return false;
    }
    if (deleted.rankLong(file.metrics().recordCount() - 1) > 0) {
      throw HudiHolds.ROW_DELETES.held(file.location().name());
    }
    return true;
  }

  SpillList<MirrorFile> files() {
    return files;
  }

  FolderLayout layout() {
    return layout;
  }

  List<String> columnNames() {
    return columns.stream().map(Field::name).collect(toList());
  }

  /** The columns that some file has bounds for, and that the mirror reads from the files. */
  Set<String> boundedColumns(MirrorConfig config) {
    Set<String> names = new HashSet<>(boundedColumns);
    config.partitionColumns().forEach(names::remove);
    return names;
  }

  @Override
  public void close() {
    files.close();
  }
}
