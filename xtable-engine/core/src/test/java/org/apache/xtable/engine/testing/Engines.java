package org.apache.xtable.engine.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.DefaultEngine;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.HoldReason;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Opens tables in the engine, as a job would. */
public final class Engines {
  /** Knows {@link CountingFileSystem}, and spares local writes their checksums and chmod calls. */
  public static final Configuration HADOOP = configuration();

  private Engines() {}

  /** Every format that can be a target. */
  public static TableFormat[] mirrorFormats() {
    return Arrays.stream(TableFormat.values())
        .filter(TableFormat::canBeMirror)
        .toArray(TableFormat[]::new);
  }

  /** Has the default settings. A test that is about another setting adds it. */
  public static TableSpec.Builder spec(Object folder, TableFormat... targets) {
    return TableSpec.builder("orders", folder.toString(), List.of(targets));
  }

  public static MirroredTable open(TableSpec.Builder spec) {
    return open(spec, HADOOP);
  }

  /** Opens a table on a {@link SimulatedStore}. */
  public static MirroredTable open(TableSpec.Builder spec, StoreKind store, StoreCall.Hook hook) {
    return open(spec, SimulatedStore.configuration(store, hook));
  }

  public static MirroredTable open(TableSpec.Builder spec, Configuration hadoop) {
    return new DefaultEngine().open(spec.build(), hadoop, Engines.class.getClassLoader());
  }

  /** Syncs a table that has one target. */
  public static SyncResult sync(MirroredTable table) {
    return sync(table, SyncRequest.INCREMENTAL);
  }

  public static SyncResult sync(MirroredTable table, SyncRequest request) {
    List<SyncResult> results = table.sync(request);
    assertThat(results).hasSize(1);
    return results.get(0);
  }

  public static SyncResult assertStatus(SyncResult result, SyncStatus status) {
    if (result.status() != status) {
      throw new AssertionError(
          "Expected " + status + " but was " + result, result.cause().orElse(null));
    }
    return result;
  }

  /** Checks that the mirror is held, and for this reason. */
  public static SyncResult assertHeld(SyncResult result, HoldReason reason) {
    assertThat(assertStatus(result, SyncStatus.HELD).code())
        .as("%s", result)
        .contains(reason.code());
    return result;
  }

  /** Checks that a part of the engine, called on its own, throws the hold that has this code. */
  public static AbstractThrowableAssert<?, ?> assertThrowsHold(String code, ThrowingCallable call) {
    return assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            HeldException.class, held -> assertThat(held.code()).as("%s", held).isEqualTo(code));
  }

  private static Configuration configuration() {
    Configuration configuration = new Configuration();
    configuration.set(
        "fs." + CountingFileSystem.SCHEME + ".impl", CountingFileSystem.class.getName());
    configuration.setBoolean("xtable.rename.exclusive", true);
    configuration.set("fs.file.impl", PlainLocalFileSystem.class.getName());
    for (String scheme : List.of("file", CountingFileSystem.SCHEME)) {
      configuration.set(
          "fs.AbstractFileSystem." + scheme + ".impl", TestFileContext.class.getName());
    }
    return configuration;
  }
}
