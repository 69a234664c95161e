package org.apache.xtable.engine.format.parquet;

import org.apache.xtable.engine.spi.FormatProvider;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.TableContext;

/** Plain Parquet, which is only a source. */
public final class ParquetFormat implements FormatProvider {
  @Override
  public Source source(TableContext table) {
    return new ParquetSource(table);
  }

  /** Every other format keeps Parquet files in its folder too. */
  @Override
  public int rank() {
    return -1;
  }
}
