package org.apache.xtable.spark.table;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The tables that one Spark query may have changed, and those that it read. */
public final class QueryTables {
  private final Set<TableAddress> written = new LinkedHashSet<>();
  private final Set<TableAddress> read = new LinkedHashSet<>();
  private final Map<TableAddress, WrittenPartitions> partitions = new HashMap<>();
  private boolean redefinesTables;
  private boolean hasUnattributedWrite;
  private @Nullable UUID streamRun;

  public void wrote(TableAddress table) {
    written.add(table);
  }

  /** Says that the query has changed no other partitions of a table that it wrote. */
  public void narrow(TableAddress table, WrittenPartitions changed) {
    partitions.merge(table, changed, WrittenPartitions::and);
  }

  public WrittenPartitions partitionsOf(TableAddress table) {
    return partitions.getOrDefault(table, WrittenPartitions.ALL);
  }

  public void readFrom(TableAddress table) {
    read.add(table);
  }

  public void markRedefinition() {
    redefinesTables = true;
  }

  public void markUnattributedWrite() {
    hasUnattributedWrite = true;
  }

  public void markMicroBatchOf(UUID run) {
    streamRun = run;
  }

  public Set<TableAddress> written() {
    return written;
  }

  public Set<TableAddress> read() {
    return read;
  }

  /** Whether a table's existence, location or properties may have changed. */
  public boolean redefinesTables() {
    return redefinesTables;
  }

  public boolean hasUnattributedWrite() {
    return hasUnattributedWrite;
  }

  /** The run of the streaming query of which this query is a micro-batch. */
  public Optional<UUID> streamRun() {
    return Optional.ofNullable(streamRun);
  }
}
