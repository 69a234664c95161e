package org.apache.xtable.engine.format.hudi;

import java.util.Optional;
import java.util.function.Function;
import org.apache.xtable.engine.format.hudi.source.HudiSource;
import org.apache.xtable.engine.format.hudi.target.HudiTarget;
import org.apache.xtable.engine.spi.FormatProvider;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;

/** Hudi, as a source and as a mirror. */
public final class HudiFormat implements FormatProvider {
  @Override
  public Source source(TableContext table) {
    return new HudiSource(table);
  }

  @Override
  public Optional<Function<TableContext, Target>> target() {
    return Optional.of(HudiTarget::new);
  }
}
