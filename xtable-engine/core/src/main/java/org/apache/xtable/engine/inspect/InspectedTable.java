package org.apache.xtable.engine.inspect;

import java.util.Optional;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Formats;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;
import org.apache.xtable.engine.sync.OpenTable;
import org.apache.xtable.engine.sync.SyncContext;

/** A table whose source format is known. */
final class InspectedTable {
  private final OpenTable table;
  private final SyncContext sync;

  InspectedTable(OpenTable table, SyncRequest request) {
    this.table = table;
    this.sync = table.prepare(request).orElseThrow();
  }

  OpenTable opened() {
    return table;
  }

  TableContext context() {
    return sync.table();
  }

  TableFormat sourceFormat() {
    return sync.sourceFormat();
  }

  /** How many bytes of heap a comparison may fill. */
  long memoryLimit() {
    return Math.min(sync.request().memoryLimit(), Runtime.getRuntime().maxMemory() / 4);
  }

  Stream<TableFormat> targets() {
    return OpenTable.targets(context().spec(), Optional.of(sourceFormat()));
  }

  Optional<SourceVersion> head() {
    return sync.source().head(sync.request());
  }

  Target target(TableFormat format) {
    return table.target(format);
  }

  /** Read this before the head, or a sync in between could leave it ahead of that head. */
  MirrorSnapshot mirror(TableFormat target) {
    return table.inspected(target);
  }

  /** Empty if the mirror was made from another table, such as one that was dropped since. */
  Optional<Position> positionOf(Cursor cursor, SourceVersion head) {
    return sync.positionOf(cursor, head.position());
  }

  /** The message for a folder that holds no table. */
  static String noSource(TableSpec table) {
    return table.basePath()
        + " holds no "
        + table.sourceFormat().map(TableFormat::name).orElseGet(Formats::anyOfAll)
        + " table. Check the path and the source format, or write the table first.";
  }
}
