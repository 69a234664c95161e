package org.apache.xtable.engine.format.paimon;

import org.apache.xtable.engine.format.paimon.source.PaimonSource;
import org.apache.xtable.engine.spi.FormatProvider;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.TableContext;

/** Paimon, which can only be a source. */
public final class PaimonFormat implements FormatProvider {
  @Override
  public Source source(TableContext table) {
    return new PaimonSource(table);
  }
}
