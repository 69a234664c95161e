package org.apache.xtable.engine.inspect;

import java.util.Optional;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Formats;
import org.apache.xtable.engine.spi.MirrorSettings;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;

/** A table whose source format is known. */
final class InspectedTable {
  private final TableContext context;
  private final Formats formats;
  private final TableFormat sourceFormat;
  private final Source source;
  private final SyncRequest request;

  InspectedTable(
      TableContext context, Formats formats, TableFormat sourceFormat, SyncRequest request) {
    this.context = context;
    this.formats = formats;
    this.sourceFormat = sourceFormat;
    this.source = formats.source(sourceFormat, context);
    this.request = request;
  }

  TableContext context() {
    return context;
  }

  TableFormat sourceFormat() {
    return sourceFormat;
  }

  /** How many bytes of heap a comparison may fill. */
  long memoryLimit() {
    return Math.min(request.memoryLimit(), Runtime.getRuntime().maxMemory() / 4);
  }

  Stream<TableFormat> targets() {
    return context.spec().targets().stream().filter(target -> target != sourceFormat);
  }

  Optional<SourceVersion> head() {
    return source.head(request);
  }

  Target target(TableFormat format) {
    return formats.target(format, context);
  }

  /** Read this before the head, or a sync in between could leave it ahead of that head. */
  MirrorSnapshot mirror(TableFormat target) {
    return target(target).read(SyncMode.INCREMENTAL);
  }

  /** Empty if the mirror was made from another table, such as one that was dropped since. */
  Optional<Position> positionOf(Cursor cursor, SourceVersion head) {
    return Optional.of(cursor)
        .filter(new Cursor(sourceFormat, head.position(), MirrorSettings.NONE)::hasSourceOf)
        .map(Cursor::position);
  }

  /** The sentences for a folder that holds no table. */
  static String noSource(TableSpec table) {
    return table.basePath()
        + " holds no "
        + table.sourceFormat().map(TableFormat::name).orElseGet(Formats::anyOfAll)
        + " table. Check the path and the source format, or write the table first.";
  }
}
