package org.apache.xtable.engine.faults;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;

import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.SimulatedStore;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;

/** One job's handle on a table, through a simulated store whose hook can be changed. */
final class Driver {
  /** So few that upkeep has files to delete. */
  private static final int RETAINED_VERSIONS = 2;

  private final MirroredTable table;
  private volatile StoreCall.Hook hook = call -> {};

  Driver(Subject subject, StoreKind store) {
    this(subject, store, Map.of());
  }

  Driver(Subject subject, StoreKind store, Map<String, String> hadoopSettings) {
    Configuration configuration =
        SimulatedStore.configuration(
            store,
            new StoreCall.Hook() {
              @Override
              public void before(StoreCall call) throws IOException {
                hook.before(call);
              }

              @Override
              public void after(StoreCall call) throws IOException {
                hook.after(call);
              }
            });
    hadoopSettings.forEach(configuration::set);
    this.table =
        Engines.open(subject.backlog().spec().retainedVersions(RETAINED_VERSIONS), configuration);
  }

  static boolean isCurrent(SyncResult result) {
    return result.status() == SYNCED || result.status() == UP_TO_DATE;
  }

  /** For a sync that follows a fault or has a rival, either of which may have done its work. */
  static SyncResult assertCurrent(SyncResult result) {
    return isCurrent(result) ? result : Engines.assertStatus(result, SYNCED);
  }

  void sync(SyncStatus expected) {
    Engines.assertStatus(Engines.sync(table), expected);
  }

  /** Syncs a mirror that a fault has left either current or behind. */
  void recover() {
    assertCurrent(Engines.sync(table));
  }

  SyncResult syncWith(StoreCall.Hook during) {
    return syncWith(SyncMode.INCREMENTAL, during);
  }

  SyncResult syncWith(SyncMode mode, StoreCall.Hook during) {
    hook = during;
    try {
      return Engines.sync(table, SyncRequest.INCREMENTAL.withMode(mode));
    } finally {
      hook = call -> {};
    }
  }
}
