package org.apache.xtable.engine.format.hudi;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.RemovedFile;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.spi.Change;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.LimitedFiles;
import org.apache.xtable.engine.spi.MirrorSettings;
import org.apache.xtable.engine.spi.MirrorSnapshot;

/** Versions of a source that are lists of paths. Nothing reads the files. */
final class FakeSource {
  static final ColumnPath ID = ColumnPath.of("id");
  static final PartitionField PART = PartitionField.identity(ColumnPath.of("part"));
  static final List<Field> COLUMNS =
      List.of(
          Field.of("id", DataType.of(Kind.LONG), true),
          Field.of("part", DataType.of(Kind.STRING), true));

  /** As Delta lays a table out. */
  static final TableDefinition IN_FOLDERS = definition(COLUMNS, List.of(PART), false);

  /** As Iceberg does. */
  static final TableDefinition IN_FILES = definition(COLUMNS, List.of(PART), true);

  private FakeSource() {}

  static TableDefinition definition(
      List<Field> columns, List<PartitionField> partitioning, boolean inFiles) {
    return TableDefinition.of(
        new TableSchema(columns, TableSchema.Lookup.BY_NAME, Set.of()), partitioning, inFiles);
  }

  /** Partitioned by whatever follows {@code part=} in its path, with ids from 1 to 9. */
  static DataFile file(Location root, String path) {
    Matcher folder = Pattern.compile("part=([^/]*)").matcher(path);
    Partition partition =
        folder.find()
            ? Partition.of(
                List.of(PART),
                List.of(Optional.of(Value.ofString(folder.group(1).replace("%2F", "/")))))
            : Partition.NONE;
    ColumnStatistics ids =
        ColumnStatistics.of(DataType.of(Kind.LONG), Value.ofLong(1), Value.ofLong(9), 0L);
    return new DataFile(
        root.child(path), 100, 0, partition, null, () -> new FileMetrics(5, Map.of(ID, ids)));
  }

  static Cursor cursor(int version) {
    String text = Integer.toString(version);
    return new Cursor(TableFormat.DELTA, new Position("table", text, text), MirrorSettings.NONE);
  }

  /** The change from what a mirror holds to a list of files. */
  static Change change(
      MirrorSnapshot mirror, int version, TableDefinition definition, List<DataFile> files) {
    LimitedFiles limitedFiles = LimitedFiles.continuing(mirror.storedLimits(), definition.schema());
    return new Change() {
      @Override
      public LimitedFiles limitedFiles() {
        return limitedFiles;
      }

      @Override
      public Cursor cursor() {
        return FakeSource.cursor(version);
      }

      @Override
      public TableDefinition definition() {
        return definition;
      }

      @Override
      public ChangeKind kind() {
        return ChangeKind.OVERWRITE;
      }

      @Override
      public boolean skipsVersions() {
        return false;
      }

      @Override
      public boolean mustRestate() {
        return mirror.cursor().isEmpty();
      }

      @Override
      public void replay(FileChangeSink sink, Predicate<DataFile> needsFooter) {
        Set<Location> unmatched = new HashSet<>();
        mirror.forEachFile((file, deletes) -> unmatched.add(file));
        for (DataFile file : files) {
          if (!unmatched.remove(file.location())) {
            sink.add(file);
          } else if (file.deletes().isPresent()) {
            sink.changeDeletes(file);
          }
        }
        unmatched.forEach(file -> sink.remove(RemovedFile.at(file)));
      }

      @Override
      public void forEachFile(Consumer<DataFile> action, Predicate<DataFile> needsFooter) {
        files.forEach(action);
      }
    };
  }
}
