package org.apache.xtable.engine.sync;

import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.TableContext;

/** What stays the same through one pass over a table's mirrors. */
@AutoValue
public abstract class SyncContext {

  static SyncContext of(
      TableContext table,
      SyncRequest request,
      TableFormat sourceFormat,
      Source source,
      List<KeptMirror> mirrors) {
    return new AutoValue_SyncContext(table, request, sourceFormat, source, List.copyOf(mirrors));
  }

  public abstract TableContext table();

  public abstract SyncRequest request();

  public abstract TableFormat sourceFormat();

  public abstract Source source();

  /** One for each target, except the source's own format. */
  abstract List<KeptMirror> mirrors();

  /** The cursor's position. Empty if it belongs to another table, such as a dropped one. */
  public Optional<Position> positionOf(Cursor cursor, Position head) {
    return Optional.of(cursor.position())
        .filter(
            at -> cursor.sourceFormat() == sourceFormat() && at.identity().equals(head.identity()));
  }
}
