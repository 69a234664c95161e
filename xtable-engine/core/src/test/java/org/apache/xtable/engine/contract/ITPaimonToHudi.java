package org.apache.xtable.engine.contract;

import org.apache.xtable.engine.testing.Direction;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
class ITPaimonToHudi extends MirrorContract {
  ITPaimonToHudi() {
    super(Direction.PAIMON_TO_HUDI);
  }
}
