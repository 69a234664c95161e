package org.apache.xtable.engine.contract;

import org.apache.xtable.engine.testing.Direction;

class ITParquetToDelta extends ParquetContract {
  ITParquetToDelta() {
    super(Direction.PARQUET_TO_DELTA);
  }
}
