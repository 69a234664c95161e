package org.apache.xtable.spark.table;

import static java.util.stream.Collectors.toList;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import java.util.Set;

/** What a command does to a table of plain Parquet files, as far as its plan tells. */
@AutoValue
public abstract class FileWrite {
  /** What a reader of the table finds while the command runs. */
  public enum Effect {
    /** The old version, until the command's tasks have all finished. */
    ADDS_AT_END,
    /** The same, and then whole partitions are replaced. */
    REPLACES_AT_END,
    /** Possibly neither the old version nor the new one. */
    CHANGES_IN_STEPS,
    /** The same, and the first step deletes partitions, or the whole folder with its mirrors. */
    DELETES_FIRST;

    public boolean showsOnlyAtEnd() {
      return this == ADDS_AT_END || this == REPLACES_AT_END;
    }
  }

  public static FileWrite of(
      TableAddress table, Optional<String> folder, Effect effect, WrittenPartitions atMost) {
    return new AutoValue_FileWrite(table, folder, effect, atMost, Optional.empty());
  }

  /** For a command that changes only the partitions that its tasks write. */
  public FileWrite narrowedByTasks(String leadingLevels) {
    return new AutoValue_FileWrite(
        table(), folder(), effect(), atMost(), Optional.of(leadingLevels));
  }

  public abstract TableAddress table();

  /** Empty if the plan has only the table's name. */
  public abstract Optional<String> folder();

  public abstract Effect effect();

  public abstract WrittenPartitions atMost();

  /** The levels that the tasks leave out of their partitions' names. */
  abstract Optional<String> levelsAboveTasks();

  /** The partitions that the command changed, given those that its tasks reported. */
  public WrittenPartitions partitions(Set<String> ofTasks) {
    return levelsAboveTasks()
        .map(above -> above.isEmpty() ? "" : above + "/")
        .map(above -> ofTasks.stream().map(name -> above + name).collect(toList()))
        .map(WrittenPartitions::of)
        .orElse(atMost());
  }
}
