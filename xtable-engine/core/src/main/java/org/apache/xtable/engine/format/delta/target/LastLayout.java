package org.apache.xtable.engine.format.delta.target;

import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.spi.TableContext;
import org.jspecify.annotations.Nullable;

/** Passes a prepared layout from one commit of a mirror to the next. */
final class LastLayout {
  private final TableContext table;
  private List<Object> inputs = List.of();
  private @Nullable PreparedLayout kept;

  LastLayout(TableContext table) {
    this.table = table;
  }

  /** As {@link DeltaLayout#continuing}. The result serves again only if it is given back. */
  Optional<PreparedLayout> take(DeltaSnapshot mirror, TableDefinition definition) {
    List<Object> wanted = List.of(mirror.protocol(), mirror.metadata(), definition);
    PreparedLayout earlier = wanted.equals(inputs) ? kept : null;
    inputs = wanted;
    kept = null;
    return earlier != null
        ? Optional.of(earlier)
        : DeltaLayout.continuing(mirror, definition)
            .map(layout -> new PreparedLayout(table, layout));
  }

  /** For a layout whose check has seen nothing that the mirror does not state already. */
  void giveBack(PreparedLayout prepared) {
    kept = prepared;
  }
}
