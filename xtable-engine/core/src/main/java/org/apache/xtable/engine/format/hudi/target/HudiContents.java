package org.apache.xtable.engine.format.hudi.target;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.VersionPair.TableVersion;
import org.apache.xtable.engine.format.hudi.table.FolderValues;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.format.hudi.target.index.FileIndex;
import org.apache.xtable.engine.format.hudi.target.index.IndexedStatistics;
import org.apache.xtable.engine.format.hudi.target.index.NullPartitions;
import org.apache.xtable.engine.format.hudi.target.state.FileLinks;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.spi.MirrorContents;
import org.apache.xtable.engine.spi.TableContext;

/** A Hudi mirror, as its newest commit, its folders' names and its metadata table describe it. */
final class HudiContents implements MirrorContents {
  private final TableContext table;
  private final MirrorFolder folder;
  private final MirrorCommit head;
  private final TableSchema schema;
  private final FileIndex index;
  private final Optional<String> damage;

  /** The damage is any fault that was found when the mirror was read. */
  HudiContents(
      TableContext table, MirrorFolder folder, MirrorCommit head, Optional<String> damage) {
    this.damage = damage;
    this.table = table;
    this.folder = folder;
    this.head = head;
    this.schema = new TableSchema(head.fields(), TableSchema.Lookup.BY_NAME, Set.of());
    this.index = FileIndex.open(folder, head, null);
    index.readAll();
  }

  @Override
  public TableVersion address() {
    return TableVersion.of(TableFormat.HUDI, table.mirrorRoot().toString(), head.time());
  }

  @Override
  public TableSchema schema() {
    return schema;
  }

  @Override
  public void forEachFile(Predicate<Location> wanted, Consumer<DataFile> action) {
    Map<String, Long> sizes = new HashMap<>();
    index.forEachLive(
        (path, size) -> {
          if (wanted.test(FileLinks.locationOf(table.mirrorRoot(), path))) {
            sizes.put(path, size);
          }
        });
    IndexedStatistics statistics = new IndexedStatistics(folder, head, schema, sizes.keySet());
    for (Map.Entry<String, Long> file : sizes.entrySet()) {
      String path = file.getKey();
      long size = file.getValue();
      Location location = FileLinks.locationOf(table.mirrorRoot(), path);
      LongSupplier rows = () -> table.footers().of(location, size).recordCount();
      action.accept(
          new DataFile(location, size, 0, partition(path), null, () -> statistics.of(path, rows)));
    }
  }

  private Partition partition(String path) {
    List<String> names = head.config().partitionColumns();
    String[] levels = FileLinks.partitionOf(path).split("/", -1);
    List<PartitionField> fields = new ArrayList<>();
    List<Optional<Value>> values = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      ColumnPath column = ColumnPath.of(names.get(i));
      DataType type = schema.field(column).type();
      fields.add(PartitionField.identity(column));
      values.add(
          FolderValues.decode(levels[i])
              .flatMap(text -> FolderValues.parse(text, type, table.partitionZone())));
    }
    return Partition.of(fields, values);
  }

  @Override
  public void forEachFault(Consumer<String> action) {
    damage.ifPresent(action);
    if (folder.isUnfinished()) {
      action.accept(
          folder.location().child(TableProperties.FILE_NAME)
              + " is missing, cut or being rebuilt.");
    }
    // For an equality filter, Hudi takes a partition whose folder does not exist for an empty one.
    index.foldersWithLinks().stream()
        .filter(partition -> !partition.isEmpty())
        .map(partition -> GuardFiles.guardIn(table.mirrorRoot().child(partition)))
        .filter(guard -> !table.storage().exists(guard))
        .map(guard -> guard + " is missing.")
        .forEach(action);
    if (head.sizes().isPresent()) {
      index.foldersWithFiles().stream()
          .filter(new NullPartitions(head)::includes)
          .map(table.mirrorRoot()::child)
          .filter(partition -> !NullPartitions.hasEmptyFile(table.storage(), partition))
          .map(partition -> partition.child(NullPartitions.EMPTY_FILE) + " is missing or cut.")
          .forEach(action);
    }
  }
}
