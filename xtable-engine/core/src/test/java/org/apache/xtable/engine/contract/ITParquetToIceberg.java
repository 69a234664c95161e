package org.apache.xtable.engine.contract;

import org.apache.xtable.engine.testing.Direction;

class ITParquetToIceberg extends ParquetContract {
  ITParquetToIceberg() {
    super(Direction.PARQUET_TO_ICEBERG);
  }
}
