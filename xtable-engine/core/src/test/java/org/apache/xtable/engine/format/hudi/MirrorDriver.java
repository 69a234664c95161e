package org.apache.xtable.engine.format.hudi;

import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.format.hudi.target.HudiTarget;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.parquet.StoredColumns;
import org.apache.xtable.engine.spi.CommitOutcome;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.testing.Engines;

/** One process that keeps a Hudi mirror of a {@link FakeSource}. */
final class MirrorDriver {
  private final Location root;
  private final HudiTarget target;
  private final MemoryAccount memory;

  MirrorDriver(TableSpec.Builder spec) {
    this(spec, Engines.HADOOP);
  }

  MirrorDriver(TableSpec.Builder builder, Configuration hadoop) {
    TableSpec spec = builder.build();
    Storage storage = new Storage(hadoop, spec.basePath());
    this.root = storage.tableFolder();
    TableContext table = new TableContext(spec, storage, root, root);
    this.target = new HudiTarget(table);
    this.memory = table.memory();
  }

  MemoryAccount memory() {
    return memory;
  }

  HudiTarget target() {
    return target;
  }

  Location root() {
    return root;
  }

  MirrorSnapshot read() {
    return target.read(SyncMode.INCREMENTAL);
  }

  List<DataFile> files(List<String> paths) {
    return paths.stream().map(path -> withFooter(FakeSource.file(root, path))).toList();
  }

  /** Stands in for the footer of a file that does not exist. */
  DataFile withFooter(DataFile file) {
    file.remember(StoredColumns.of("optional int64 id; optional binary part (STRING);"));
    return file;
  }

  void sync(int version, TableDefinition definition, String... paths) {
    sync(SyncMode.INCREMENTAL, version, definition, files(List.of(paths)));
  }

  /** Goes again after a lost commit, and never goes backwards, as the engine does. */
  void sync(SyncMode mode, int version, TableDefinition definition, List<DataFile> files) {
    for (int attempt = 0; attempt < 100; attempt++) {
      MirrorSnapshot mirror = target.read(mode);
      boolean isThere =
          mode != SyncMode.FULL
              && mirror
                  .cursor()
                  .filter(at -> Integer.parseInt(at.position().version()) >= version)
                  .isPresent();
      if (isThere
          || isApplied(mirror.commit(FakeSource.change(mirror, version, definition, files)))) {
        target.maintain(SyncMode.INCREMENTAL, true);
        return;
      }
    }
    throw new AssertionError("Every commit was lost");
  }

  private static boolean isApplied(CommitOutcome outcome) {
    if (outcome.failure().isPresent()) {
      throw outcome.failure().get();
    }
    return outcome.status() == CommitOutcome.Status.APPLIED;
  }
}
