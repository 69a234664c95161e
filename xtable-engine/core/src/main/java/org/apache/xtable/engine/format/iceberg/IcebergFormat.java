package org.apache.xtable.engine.format.iceberg;

import java.util.Optional;
import java.util.function.Function;
import org.apache.xtable.engine.format.iceberg.source.IcebergSource;
import org.apache.xtable.engine.format.iceberg.target.IcebergTarget;
import org.apache.xtable.engine.spi.FormatProvider;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;

/** Iceberg, as a source and as a mirror. */
public final class IcebergFormat implements FormatProvider {
  @Override
  public Source source(TableContext table) {
    return new IcebergSource(table);
  }

  @Override
  public Optional<Function<TableContext, Target>> target() {
    return Optional.of(IcebergTarget::new);
  }
}
