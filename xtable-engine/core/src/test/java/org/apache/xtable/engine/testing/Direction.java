package org.apache.xtable.engine.testing;

import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.HUDI;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.apache.xtable.engine.api.TableFormat.PAIMON;
import static org.apache.xtable.engine.api.TableFormat.PARQUET;

import org.apache.xtable.engine.api.TableFormat;

/** A source's format with the format of one of its mirrors. */
public enum Direction {
  DELTA_TO_HUDI(DELTA, HUDI),
  DELTA_TO_ICEBERG(DELTA, ICEBERG),
  PARQUET_TO_DELTA(PARQUET, DELTA),
  PARQUET_TO_HUDI(PARQUET, HUDI),
  PARQUET_TO_ICEBERG(PARQUET, ICEBERG),
  HUDI_TO_DELTA(HUDI, DELTA),
  HUDI_TO_ICEBERG(HUDI, ICEBERG),
  ICEBERG_TO_DELTA(ICEBERG, DELTA),
  ICEBERG_TO_HUDI(ICEBERG, HUDI),
  PAIMON_TO_DELTA(PAIMON, DELTA),
  PAIMON_TO_HUDI(PAIMON, HUDI),
  PAIMON_TO_ICEBERG(PAIMON, ICEBERG);

  private final TableFormat source;
  private final TableFormat target;

  Direction(TableFormat source, TableFormat target) {
    this.source = source;
    this.target = target;
  }

  public TableFormat source() {
    return source;
  }

  public TableFormat target() {
    return target;
  }
}
