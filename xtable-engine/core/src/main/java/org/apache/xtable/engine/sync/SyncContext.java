package org.apache.xtable.engine.sync;

import java.util.List;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.TableContext;

/** What stays the same through one pass over a table's mirrors. */
final class SyncContext {
  private final TableContext table;
  private final SyncRequest request;
  private final TableFormat sourceFormat;
  private final Source source;
  private final List<KeptMirror> mirrors;

  SyncContext(
      TableContext table,
      SyncRequest request,
      TableFormat sourceFormat,
      Source source,
      List<KeptMirror> mirrors) {
    this.table = table;
    this.request = request;
    this.sourceFormat = sourceFormat;
    this.source = source;
    this.mirrors = List.copyOf(mirrors);
  }

  TableContext table() {
    return table;
  }

  SyncRequest request() {
    return request;
  }

  TableFormat sourceFormat() {
    return sourceFormat;
  }

  Source source() {
    return source;
  }

  /** One for each target, but for the source's own format. */
  List<KeptMirror> mirrors() {
    return mirrors;
  }
}
