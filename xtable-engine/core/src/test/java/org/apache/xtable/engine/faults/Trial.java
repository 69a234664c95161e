package org.apache.xtable.engine.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.SimulatedStore;
import org.apache.xtable.engine.testing.StoreCall;
import org.apache.xtable.engine.testing.StoreKind;
import org.jspecify.annotations.Nullable;

/** One scene, with one fault at one of its storage calls. */
final class Trial implements StoreCall.Hook {
  enum Fault {
    FAILS,
    SUCCEEDS_THEN_FAILS,
    /** Meanwhile the source moves on, and another driver takes over. */
    HANGS
  }

  /** Enough for upkeep to delete the version that the hung driver is building upon. */
  static final int COMMITS_IN_LONG_HANG = 13;

  private final Scene scene;
  private final Subject subject;
  private final StoreKind store;
  private final Fault fault;
  private final int index;
  private final Random random;
  private final List<Driver> drivers = new ArrayList<>();
  private int callsSeen;
  private @Nullable StoreCall struck;
  private @Nullable Throwable failureDuringHang;
  private boolean lostLease;

  /** The index counts the calls that the fault applies to. */
  Trial(Scene scene, StoreKind store, Fault fault, int index, long seed) {
    this.scene = scene;
    this.subject = scene.subject();
    this.store = store;
    this.fault = fault;
    this.index = index;
    this.random = new Random(seed);
  }

  static boolean appliesTo(Fault fault, StoreCall call) {
    return fault != Fault.SUCCEEDS_THEN_FAILS || call.changesStore();
  }

  /** Returns whether the fault struck, as the number of calls may vary a little between runs. */
  boolean run() throws Throwable {
    Driver driver = scene.setUp(store);
    drivers.addAll(List.of(driver, new Driver(subject, store)));
    SyncResult result = driver.syncWith(scene.mode(), this);
    if (failureDuringHang != null) {
      throw failureDuringHang;
    }
    if (fault == Fault.HANGS || Driver.isCurrent(result)) {
      Driver.assertCurrent(result);
    } else {
      Engines.assertStatus(result, SyncStatus.FAILED);
      assertThat(result.problem().orElseThrow()).contains("Table orders", "injected");
    }
    // A writer that has outlived its lease can do harm, which the next sync has to undo.
    if (!lostLease) {
      assertThat(subject.mirrorVersion())
          .as("the mirror's version after %s", result)
          .isBetween(
              Driver.isCurrent(result) ? subject.sourceVersion() : scene.mirrorVersion(),
              subject.sourceVersion());
    }
    assertNextSyncRecovers();
    return struck != null;
  }

  private void assertNextSyncRecovers() throws IOException {
    SimulatedStore.expireLeases(subject.folder());

    drivers.get(random.nextInt(drivers.size())).recover();
    subject.assertCurrent();
    subject.assertSourceUnchanged();
    if (!lostLease && scene.mode() != SyncMode.FULL) {
      assertThat(Cursors.of(subject)).as("the mirror's history").doesNotHaveDuplicates();
    }
  }

  /** Synchronized, so that a hang stops the driver's other threads too. */
  @Override
  public synchronized void before(StoreCall call) throws IOException {
    if (fault == Fault.SUCCEEDS_THEN_FAILS || !strikes(call)) {
      return;
    }
    if (fault == Fault.FAILS) {
      fail();
    }
    try {
      takeOver(call);
    } catch (RuntimeException | Error failure) {
      failureDuringHang = failure;
    }
  }

  @Override
  public synchronized void after(StoreCall call) throws IOException {
    if (fault == Fault.SUCCEEDS_THEN_FAILS && strikes(call)) {
      fail();
    }
  }

  private boolean strikes(StoreCall call) {
    if (!appliesTo(fault, call) || callsSeen++ != index) {
      return false;
    }
    struck = call;
    return true;
  }

  /** A broken connection may look like the end of a file, or like a parser's complaint. */
  private void fail() throws IOException {
    switch (random.nextInt(3)) {
      case 0 -> throw new IOException("injected");
      case 1 -> throw new EOFException("injected");
      default -> throw new IllegalStateException("injected");
    }
  }

  private void takeOver(StoreCall call) {
    assertThat(subject.mirrorVersion())
        .as("the mirror's version during the hang")
        .isBetween(scene.mirrorVersion(), scene.sourceVersion());
    lostLease = SimulatedStore.expireLeases(subject.folder());
    Driver rival = new Driver(subject, store);
    drivers.add(rival);
    int commits = call.changesStore() && random.nextInt(4) == 0 ? COMMITS_IN_LONG_HANG : 1;
    for (int commit = 1; commit <= commits; commit++) {
      subject.setSourceTo(scene.sourceVersion() + commit);
      rival.sync(SyncStatus.SYNCED);
    }
  }

  @Override
  public String toString() {
    return "%s on %s: call %d (%s) %s, source at %d"
        .formatted(scene.name(), store, index, struck, fault, subject.sourceVersion());
  }
}
