package org.apache.xtable.engine.faults;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;

/** A sync that is about to happen, which can be set up again and again. */
record Scene(
    String name,
    Subject subject,
    Map<Path, byte[]> mirror,
    int mirrorVersion,
    int sourceVersion,
    SyncMode mode,
    boolean isWarm) {

  /** Far enough for every target's upkeep to have run once. */
  static final int LAST_SCENE_VERSION = 15;

  static Scene first(Subject subject) {
    return new Scene("first sync", subject, Map.of(), -1, 2, SyncMode.INCREMENTAL, false);
  }

  /** Two commits: a new column, then deleted rows or, for a Hudi mirror, a replaced file. */
  static Scene change(Subject subject) throws IOException {
    int before = SourceHistory.SCHEMA_CHANGE - 1;
    return new Scene(
        "change",
        subject,
        mirrorAt(subject, before),
        before,
        before + 2,
        SyncMode.INCREMENTAL,
        true);
  }

  static Scene full(Subject subject) throws IOException {
    return new Scene("full sync", subject, mirrorAt(subject, 3), 3, 4, SyncMode.FULL, false);
  }

  /** The routine commit that takes the most calls, which is the one that upkeep follows. */
  static Scene upkeep(Subject subject) throws IOException {
    int start = SourceHistory.SCHEMA_CHANGE + 1;
    mirrorAt(subject, start);
    Driver driver = new Driver(subject, StoreKind.HDFS);
    driver.sync(UP_TO_DATE);
    TreeMap<Integer, Scene> byCalls = new TreeMap<>();
    for (int version = start + 1; version <= LAST_SCENE_VERSION; version++) {
      Scene scene =
          new Scene(
              "upkeep",
              subject,
              subject.saveMirror(),
              version - 1,
              version,
              SyncMode.INCREMENTAL,
              true);
      subject.setSourceTo(version);
      AtomicInteger calls = new AtomicInteger();
      Engines.assertStatus(driver.syncWith(call -> calls.incrementAndGet()), SYNCED);
      byCalls.put(calls.get(), scene);
    }
    return byCalls.lastEntry().getValue();
  }

  /** Leaves the mirror with one commit for each source version so far. */
  static Map<Path, byte[]> mirrorAt(Subject subject, int lastVersion) throws IOException {
    subject.restoreMirror(Map.of());
    Driver driver = new Driver(subject, StoreKind.HDFS);
    for (int version = 0; version <= lastVersion; version++) {
      subject.setSourceTo(version);
      driver.sync(SYNCED);
    }
    return subject.saveMirror();
  }

  /** Returns the driver whose next sync is the scene's. */
  Driver setUp(StoreKind store) throws IOException {
    subject.restoreMirror(mirror);
    Driver driver = new Driver(subject, store);
    if (isWarm) {
      subject.setSourceTo(mirrorVersion);
      driver.sync(UP_TO_DATE);
    }
    subject.setSourceTo(sourceVersion);
    return driver;
  }

  List<StoreCall> calls(StoreKind store) throws IOException {
    List<StoreCall> calls = Collections.synchronizedList(new ArrayList<>());
    Engines.assertStatus(setUp(store).syncWith(mode, calls::add), SYNCED);
    return calls;
  }
}
