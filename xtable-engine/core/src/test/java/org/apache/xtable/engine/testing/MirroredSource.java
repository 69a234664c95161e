package org.apache.xtable.engine.testing;

import static org.apache.xtable.engine.testing.Engines.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.hold.HoldReason;

/** A source with one mirror, which a new driver takes up for each sync. */
public record MirroredSource(SourceTable source, TableFormat target) {
  public static final SyncRequest FULL = SyncRequest.INCREMENTAL.withMode(SyncMode.FULL);

  public static MirroredSource create(TableFormat target, Path folder) {
    TableFormat format = target == TableFormat.DELTA ? TableFormat.ICEBERG : TableFormat.DELTA;
    return new MirroredSource(SourceTable.create(format, folder), target);
  }

  public TableSpec.Builder spec() {
    return Engines.spec(source.folder(), target);
  }

  public MirroredTable open() {
    return Engines.open(spec());
  }

  public SyncResult sync(SyncStatus expected) {
    return sync(SyncRequest.INCREMENTAL, expected);
  }

  public SyncResult sync(SyncRequest request, SyncStatus expected) {
    return assertStatus(Engines.sync(open(), request), expected);
  }

  public SyncResult assertHeld(HoldReason reason) {
    return assertHeld(SyncRequest.INCREMENTAL, reason);
  }

  public SyncResult assertHeld(SyncRequest request, HoldReason reason) {
    return Engines.assertHeld(Engines.sync(open(), request), reason);
  }

  public List<String> mirrorRows() {
    return TableReader.rows(target, source.folder().toString());
  }

  public void assertExact() {
    assertThat(mirrorRows()).isEqualTo(source.rows());
  }

  /** Makes every stored cursor claim another format. */
  public void relabelCursors(int format) throws IOException {
    editMetadata("(\\\\\"formatVersion\\\\\":)2", "$1" + format);
  }

  /** Replaces a pattern in the text files of the source and the mirror. */
  public void editMetadata(String pattern, String replacement) throws IOException {
    int edited = 0;
    try (Stream<Path> files = Files.walk(source.folder())) {
      for (Path file :
          files.filter(path -> path.toString().matches(".*(\\.json|commit)")).toList()) {
        String before = Files.readString(file, StandardCharsets.ISO_8859_1);
        String after = before.replaceAll(pattern, replacement);
        if (!after.equals(before)) {
          Files.writeString(file, after, StandardCharsets.ISO_8859_1);
          edited++;
        }
      }
    }
    assertThat(edited).as("files with %s", pattern).isPositive();
  }
}
