package org.apache.xtable.engine.contract;

import org.apache.xtable.engine.testing.Direction;

class ITDeltaToHudi extends MirrorContract {
  ITDeltaToHudi() {
    super(Direction.DELTA_TO_HUDI);
  }
}
