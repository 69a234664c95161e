package org.apache.xtable.engine.parquet;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.DictionaryPageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parquet.ValueProbe.Unit;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.task.FileTask;

/** Runs probes on one file: on a row group's dictionary where that tells, and else on its rows. */
final class ValueScan implements Serializable {
  /** Its result is the probes that found a value. */
  static final FileTask<ValueScan, HashSet<ValueProbe>> TASK =
      (scan, storage) -> new HashSet<>(scan.run(storage));

  private static final long serialVersionUID = 1L;

  private final String location;
  private final long size;
  private final ArrayList<ValueProbe> probes;

  ValueScan(DataFile file, Set<ValueProbe> probes) {
    this.location = file.location().toString();
    this.size = file.size();
    this.probes = new ArrayList<>(probes);
  }

  /** Leaves each probe's answer with the file, where both mirrors find it. */
  void record(Set<ValueProbe> found, DataFile file) {
    probes.forEach(probe -> file.remember(probe, found.contains(probe)));
  }

  Set<ValueProbe> run(Storage storage) {
    Location file = new Location(location);
    Set<ValueProbe> found = new HashSet<>();
    try (ParquetFileReader reader =
        MalformedException.parsing(file, () -> ParquetFiles.open(storage, file, size))) {
      MessageType stored = reader.getFileMetaData().getSchema();
      for (int rowGroup = 0; rowGroup < reader.getRowGroups().size(); rowGroup++) {
        BlockMetaData block = reader.getRowGroups().get(rowGroup);
        List<ValueProbe> open =
            probes.stream()
                .filter(probe -> !found.contains(probe))
                .filter(
                    probe ->
                        !MalformedException.parsing(file, () -> isRuledOut(probe, reader, block)))
                .collect(toList());
        if (!open.isEmpty()) {
          List<List<String>> paths = open.stream().map(ValueProbe::parquetPath).collect(toList());
          MessageType wanted = new MessageType(stored.getName(), fieldsOn(paths, stored, 0));
          ParquetRows.readRowGroup(
              reader,
              file,
              rowGroup,
              wanted,
              storage.memory(),
              row -> open.stream().filter(probe -> holds(row, probe, 0)).forEach(found::add));
        }
      }
    } catch (IOException e) {
      throw MalformedException.reading(file, e);
    }
    return found;
  }

  /** A dictionary may have entries that no row uses, so it can only show that nothing is there. */
  private static boolean isRuledOut(ValueProbe probe, ParquetFileReader reader, BlockMetaData block)
      throws IOException {
    ColumnChunkMetaData chunk =
        block.getColumns().stream()
            .filter(column -> List.of(column.getPath().toArray()).equals(probe.parquetPath()))
            .findFirst()
            .orElseThrow();
    if (probe.unit() == Unit.LEVELS) {
      return chunk.getStatistics().getNumNulls() == 0;
    }
    if (probe.unit() == Unit.GROUP) {
      // A null in the column may stand for the struct or for its field.
      return false;
    }
    if (chunk.getStatistics().getNumNulls() == chunk.getValueCount()) {
      return true;
    }
    if (probe.sought() == ValueProbe.Sought.HIDDEN_NAN
        && !chunk.getStatistics().hasNonNullValue()
        && chunk.getColumnIndexReference() == null) {
      // No bounds, of the row group or its pages, hide anything.
      return true;
    }
    EncodingStats encodings = chunk.getEncodingStats();
    if (encodings == null
        || !encodings.hasDictionaryPages()
        || encodings.hasNonDictionaryEncodedPages()) {
      return false;
    }
    ColumnDescriptor column =
        reader.getFileMetaData().getSchema().getColumnDescription(chunk.getPath().toArray());
    try (DictionaryPageReadStore pages = reader.getDictionaryReader(block)) {
      DictionaryPage page = pages.readDictionaryPage(column);
      if (page == null) {
        return false;
      }
      Dictionary entries = page.getEncoding().initDictionary(column, page);
      return IntStream.rangeClosed(0, entries.getMaxId())
          .noneMatch(id -> matches(probe, entries, id));
    }
  }

  private static boolean matches(ValueProbe probe, Dictionary entries, int id) {
    switch (probe.unit()) {
      case TEXT:
      case INT96:
        return probe.matches(entries.decodeToBinary(id));
      case FLOAT:
        return probe.matchesFloat(entries.decodeToFloat(id));
      case DOUBLE:
        return Double.isNaN(entries.decodeToDouble(id));
      case DAYS:
        return probe.matches(entries.decodeToInt(id));
      default:
        return probe.matches(entries.decodeToLong(id));
    }
  }

  private static boolean holds(Group group, ValueProbe probe, int depth) {
    int field = group.getType().getFieldIndex(probe.parquetPath().get(depth));
    if (probe.unit() == Unit.LEVELS) {
      // The last two names of the path are the variant and its metadata.
      boolean isVariant = depth == probe.parquetPath().size() - 2;
      if (isVariant || group.getFieldRepetitionCount(field) == 0) {
        return !isVariant;
      }
    }
    if (probe.unit() == Unit.GROUP && depth == probe.width() - 1) {
      return group.getFieldRepetitionCount(field) > 0;
    }
    boolean isLeaf = depth == probe.parquetPath().size() - 1;
    for (int i = 0; i < group.getFieldRepetitionCount(field); i++) {
      if (isLeaf
          ? matches(probe, group, field, i)
          : holds(group.getGroup(field, i), probe, depth + 1)) {
        return true;
      }
    }
    return false;
  }

  private static boolean matches(ValueProbe probe, Group group, int field, int index) {
    switch (probe.unit()) {
      case TEXT:
        return probe.matches(group.getBinary(field, index));
      case INT96:
        return probe.matches(group.getInt96(field, index));
      case FLOAT:
        return probe.matchesFloat(group.getFloat(field, index));
      case DOUBLE:
        return Double.isNaN(group.getDouble(field, index));
      case DAYS:
        return probe.matches(group.getInteger(field, index));
      default:
        return probe.matches(group.getLong(field, index));
    }
  }

  /** The group's fields that lie on any of the paths, each cut down to those paths. */
  private static List<Type> fieldsOn(List<List<String>> paths, GroupType group, int depth) {
    List<Type> fields = new ArrayList<>();
    for (Type field : group.getFields()) {
      List<List<String>> through =
          paths.stream().filter(path -> path.get(depth).equals(field.getName())).collect(toList());
      if (!through.isEmpty()) {
        fields.add(
            field.isPrimitive()
                ? field
                : field
                    .asGroupType()
                    .withNewFields(fieldsOn(through, field.asGroupType(), depth + 1)));
      }
    }
    return fields;
  }
}
