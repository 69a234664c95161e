package org.apache.xtable.engine.format.hudi.target;

import org.apache.xtable.engine.format.hudi.target.index.StatisticsRecords;
import org.apache.xtable.engine.format.hudi.target.state.MirrorConfig;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFile;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.memory.SpillList;

/** The files that a commit adds and removes, and those whose statistics it writes. */
final class ChangedFiles implements AutoCloseable {
  private final MemoryAccount memory;
  private final SpillList<MirrorFile> added;
  private final SpillList<String> removed;
  private final StatisticsRecords statistics;

  ChangedFiles(MemoryAccount memory) {
    this.memory = memory;
    this.added = new SpillList<>(memory, MirrorFile.CODEC);
    this.removed = new SpillList<>(memory, Codec.TEXT);
    this.statistics = new StatisticsRecords(memory);
  }

  MemoryAccount memory() {
    return memory;
  }

  SpillList<MirrorFile> added() {
    return added;
  }

  SpillList<String> removed() {
    return removed;
  }

  void describe(MirrorFile file, MirrorConfig config) {
    statistics.add(file, config);
  }

  StatisticsRecords statistics() {
    return statistics;
  }

  @Override
  public void close() {
    added.close();
    removed.close();
    statistics.close();
  }
}
