package org.apache.xtable.engine.format.hudi.target;

import static java.util.stream.Collectors.toList;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.apache.xtable.engine.format.hudi.table.FolderValues;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.target.state.MirrorConfig;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.PartitionField.Transform;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.Value;
import org.jspecify.annotations.Nullable;

/**
 * Checks whether a source's files lie where a partitioned Hudi table has them. Hudi reads partition
 * values from folder names, and for an equality filter it opens only the one name that it expects
 * ({@code tryListByPartitionPathPrefix} in its Spark file index).
 */
final class FolderLayout {
  private static final Set<Kind> NOT_READ_FROM_FOLDERS =
      Set.of(Kind.TIMESTAMP, Kind.TIMESTAMP_NTZ, Kind.BINARY, Kind.FIXED);

  private final TableDefinition definition;
  private final List<PartitionField> identities;
  private @Nullable String firstMisplaced;
  private @Nullable String firstNeedingPartition;
  private boolean anyEscaped;

  FolderLayout(TableDefinition definition) {
    this.definition = definition;
    this.identities = identities(definition.partitioning());
  }

  private static List<PartitionField> identities(List<PartitionField> fields) {
    return fields.stream()
        .filter(field -> field.transform() == Transform.IDENTITY)
        .collect(toList());
  }

  /** The columns that a partitioned mirror would have. */
  List<String> columns() {
    return identities.stream()
        .map(field -> String.join(".", field.column().names()))
        .collect(toList());
  }

  void observe(String path, Partition partition) {
    List<PartitionField> notInFile =
        definition.filesHoldPartitionColumns() ? List.of() : identities(partition.fields());
    if (firstNeedingPartition == null && !notInFile.isEmpty()) {
      firstNeedingPartition = path;
    }
    String folder = TableLayout.folderOf(path);
    if (firstMisplaced == null
        && !(identities.containsAll(notInFile) && spells(folder, partition))) {
      firstMisplaced = path;
    }
    anyEscaped |= folder.contains("%");
  }

  /** Whether the observed files can be added to a mirror with this config. */
  boolean fits(MirrorConfig config) {
    return config.isPartitioned()
        ? firstMisplaced == null && (config.escapesValues() || !anyEscaped)
        : firstNeedingPartition == null;
  }

  /**
   * Chooses the config, once all of the source's files have been observed. A mirror keeps its
   * partitioning where it can, because changing that takes a rebuild.
   */
  MirrorConfig choose(MirrorConfig named, Optional<MirrorConfig> current, boolean hasFiles) {
    boolean wanted =
        !definition.filesHoldPartitionColumns()
            || current.map(MirrorConfig::isPartitioned).orElse(hasFiles);
    boolean possible =
        !identities.isEmpty()
            && firstMisplaced == null
            && identities.stream().allMatch(field -> field.column().isTopLevel());
    if (wanted && possible) {
      return named.partitionedBy(
          columns(), anyEscaped || current.filter(MirrorConfig::escapesValues).isPresent());
    }
    if (firstNeedingPartition != null) {
      throw misplaced(Objects.requireNonNullElse(firstMisplaced, firstNeedingPartition));
    }
    return named;
  }

  private HeldException misplaced(String path) {
    for (PartitionField field : identities) {
      if (NOT_READ_FROM_FOLDERS.contains(typeOf(field).kind())) {
        return HudiHolds.PARTITION_TYPE.held(field.column(), typeOf(field));
      }
    }
    return HudiHolds.PARTITION_FOLDERS.held(path);
  }

  private boolean spells(String folder, Partition partition) {
    String[] levels = folder.split("/", -1);
    if (levels.length != identities.size()) {
      return false;
    }
    for (int i = 0; i < levels.length; i++) {
      PartitionField field = identities.get(i);
      String prefix = field.column() + "=";
      if (!partition.has(field)
          || !levels[i].startsWith(prefix)
          || !spells(levels[i].substring(prefix.length()), typeOf(field), partition.value(field))) {
        return false;
      }
    }
    return true;
  }

  private static boolean spells(String text, DataType type, Optional<Value> value) {
    if (value.isEmpty() || text.equals(PartitionPathEncodeUtils.DEFAULT_PARTITION_PATH)) {
      return value.isEmpty() && text.equals(PartitionPathEncodeUtils.DEFAULT_PARTITION_PATH);
    }
    switch (type.kind()) {
      case STRING:
        return text.equals(PartitionPathEncodeUtils.escapePathName(value.get().asString()));
      case BOOLEAN:
      case BYTE:
      case SHORT:
      case INT:
      case LONG:
        return text.equals(value.get().toString());
      case DATE:
        return text.equals(LocalDate.ofEpochDay(value.get().asLong()).toString());
      default:
        return parsesAs(PartitionPathEncodeUtils.unescapePathName(text), type, value);
    }
  }

  private static boolean parsesAs(String text, DataType type, Optional<Value> value) {
    try {
      // Hudi keeps the scale of a decimal's text, and reads a timestamp in the reader's zone.
      return (type.kind() != Kind.DECIMAL || new BigDecimal(text).scale() == type.scale())
          && Stream.of(ZoneOffset.MIN, ZoneOffset.MAX)
              .allMatch(zone -> FolderValues.parse(text, type, zone).equals(value));
    } catch (IllegalArgumentException notAValue) {
      return false;
    }
  }

  private DataType typeOf(PartitionField field) {
    return definition.schema().field(field.column()).type();
  }
}
