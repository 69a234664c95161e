package org.apache.xtable.engine.format.delta;

import java.util.Optional;
import java.util.function.Function;
import org.apache.xtable.engine.format.delta.source.DeltaSource;
import org.apache.xtable.engine.format.delta.target.DeltaTarget;
import org.apache.xtable.engine.spi.FormatProvider;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;

/** Delta, as a source and as a mirror. */
public final class DeltaFormat implements FormatProvider {
  @Override
  public Source source(TableContext table) {
    return new DeltaSource(table);
  }

  @Override
  public Optional<Function<TableContext, Target>> target() {
    return Optional.of(DeltaTarget::new);
  }
}
