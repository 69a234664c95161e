package org.apache.xtable.engine.contract;

import org.apache.xtable.engine.testing.Direction;

class ITHudiToDelta extends MirrorContract {
  ITHudiToDelta() {
    super(Direction.HUDI_TO_DELTA);
  }
}
