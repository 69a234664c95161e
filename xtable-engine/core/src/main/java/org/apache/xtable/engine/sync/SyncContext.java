package org.apache.xtable.engine.sync;

import com.google.auto.value.AutoValue;
import java.util.List;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.TableContext;

/** What stays the same through one pass over a table's mirrors. */
@AutoValue
abstract class SyncContext {

  static SyncContext of(
      TableContext table,
      SyncRequest request,
      TableFormat sourceFormat,
      Source source,
      List<KeptMirror> mirrors) {
    return new AutoValue_SyncContext(table, request, sourceFormat, source, List.copyOf(mirrors));
  }

  abstract TableContext table();

  abstract SyncRequest request();

  abstract TableFormat sourceFormat();

  abstract Source source();

  /** One for each target, but for the source's own format. */
  abstract List<KeptMirror> mirrors();
}
