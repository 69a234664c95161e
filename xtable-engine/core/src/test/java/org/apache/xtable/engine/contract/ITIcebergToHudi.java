package org.apache.xtable.engine.contract;

import org.apache.xtable.engine.testing.Direction;

class ITIcebergToHudi extends MirrorContract {
  ITIcebergToHudi() {
    super(Direction.ICEBERG_TO_HUDI);
  }
}
