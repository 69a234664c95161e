package org.apache.xtable.engine.lifecycle;

import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
import static org.apache.xtable.engine.testing.MirroredSource.FULL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.xtable.engine.api.MirrorStatus;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.MirroredSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Mirrors whose cursors have another format than this release writes. */
class OtherReleasesTest {
  @TempDir Path folder;

  private MirroredSource mirrored(TableFormat target) {
    MirroredSource table = MirroredSource.create(target, folder);
    table.source().append("a", 1);
    table.sync(SYNCED);
    return table;
  }

  private static MirrorStatus.State stateOf(MirroredSource table) {
    return table.open().inspector(SyncRequest.INCREMENTAL).status().get(0).state();
  }

  /** Stands for a rule that the earlier release did not have. */
  private static void makeUnsupported(MirroredSource table, String column) throws IOException {

    table.editMetadata("(\"" + column + "\\\\?\",[^{}]*?\"type\\\\?\":\\\\?\")\\w+", "$1geometry");
    if (table.source().format() == TableFormat.ICEBERG) {
      table.editMetadata("\"required\":false(,\"type\":\"geometry)", "\"required\":true$1");
    }
  }

  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Engines#mirrorFormats")
  void aMirrorOfANewerReleaseIsHeldInEitherMode(TableFormat target) throws IOException {
    MirroredSource table = mirrored(target);
    table.relabelCursors(3);
    table.source().append("a", 2);
    Map<String, UUID> before = Folders.contents(folder);

    for (SyncRequest request : List.of(SyncRequest.INCREMENTAL, FULL)) {
      assertThat(table.assertHeld(request, Holds.NEWER_MIRROR).problem().orElseThrow())
          .contains("Table orders", "newer release (cursor format 3)", "Upgrade");
    }
    assertThat(Folders.contents(folder)).isEqualTo(before);
  }

  @Test
  void aNewerLogThatThisReleaseCannotLoadIsNotRebuilt() throws IOException {
    MirroredSource table = mirrored(TableFormat.DELTA);
    table.source().append("a", 2);
    table.sync(SYNCED);
    table.relabelCursors(3);
    Files.delete(folder.resolve("_delta_log/%020d.json".formatted(0)));

    assertThat(table.assertHeld(FULL, Holds.NEWER_MIRROR).problem().orElseThrow())
        .contains("newer release");
  }

  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Engines#mirrorFormats")
  void anEarlierMirrorIsRestatedOnce(TableFormat target) throws IOException {
    MirroredSource table = mirrored(target);
    table.relabelCursors(1);
    assertThat(stateOf(table)).isEqualTo(MirrorStatus.State.BEHIND);

    table.sync(SYNCED);

    table.assertExact();
    table.sync(UP_TO_DATE);
    assertThat(stateOf(table)).isEqualTo(MirrorStatus.State.CURRENT);
  }

  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Engines#mirrorFormats")
  void anEarlierMirrorGoesBackToTheNewestExactVersion(TableFormat target) throws IOException {
    MirroredSource table = mirrored(target);
    String exact = table.source().version();
    table.source().addColumn("note");
    table.source().append("a", 2);
    table.sync(SYNCED);
    table.relabelCursors(1);
    makeUnsupported(table, "note");

    assertThat(table.assertHeld(Holds.UNSUPPORTED_TYPE).sourceVersion()).contains(exact);
    assertThat(table.mirrorRows()).containsExactly("1|a");
  }

  @ParameterizedTest
  @MethodSource("org.apache.xtable.engine.testing.Engines#mirrorFormats")
  void anEarlierMirrorWithNoExactVersionIsWithdrawn(TableFormat target) throws IOException {
    MirroredSource table = mirrored(target);
    table.relabelCursors(1);
    makeUnsupported(table, "id");
    Map<String, UUID> before = Folders.contents(folder);
    assertThat(stateOf(table)).isEqualTo(MirrorStatus.State.HELD);
    assertThat(Folders.contents(folder)).isEqualTo(before);

    SyncResult result = table.assertHeld(Holds.UNSUPPORTED_TYPE);

    assertThat(result.sourceVersion()).isEmpty();
    assertThat(result.problem().orElseThrow()).contains("is withdrawn", "Column id");
    assertThatException().isThrownBy(table::mirrorRows);
    assertThat(table.assertHeld(Holds.UNSUPPORTED_TYPE).problem().orElseThrow())
        .contains("no version written");

    if (table.source().format() == TableFormat.ICEBERG) {
      table.editMetadata("true(,\"type\":\"geometry)", "false$1");
    }
    table.editMetadata("(\"type\\\\?\":\\\\?\")geometry", "$1long");
    table.sync(SYNCED);
    table.assertExact();
  }
}
