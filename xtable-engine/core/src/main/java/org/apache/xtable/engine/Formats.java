package org.apache.xtable.engine;

import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.delta.source.DeltaSource;
import org.apache.xtable.engine.format.delta.target.DeltaTarget;
import org.apache.xtable.engine.format.hudi.source.HudiSource;
import org.apache.xtable.engine.format.hudi.target.HudiTarget;
import org.apache.xtable.engine.format.iceberg.source.IcebergSource;
import org.apache.xtable.engine.format.iceberg.target.IcebergTarget;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;
import org.apache.xtable.engine.sync.FormatRegistry;

/** The only place that knows every format. */
final class Formats implements FormatRegistry {
  @Override
  public Source source(TableFormat format, TableContext table) {
    switch (format) {
      case DELTA:
        return new DeltaSource(table);
      case ICEBERG:
        return new IcebergSource(table);
      default:
        return new HudiSource(table);
    }
  }

  @Override
  public Target target(TableFormat format, TableContext table) {
    switch (format) {
      case DELTA:
        return new DeltaTarget(table);
      case ICEBERG:
        return new IcebergTarget(table);
      default:
        return new HudiTarget(table);
    }
  }
}
