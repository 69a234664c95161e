package org.apache.xtable.engine.contract;

import org.apache.xtable.engine.testing.Direction;

class ITHudiToIceberg extends MirrorContract {
  ITHudiToIceberg() {
    super(Direction.HUDI_TO_ICEBERG);
  }
}
