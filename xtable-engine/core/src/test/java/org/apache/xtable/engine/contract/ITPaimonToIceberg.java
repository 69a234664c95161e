package org.apache.xtable.engine.contract;

import org.apache.xtable.engine.testing.Direction;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
class ITPaimonToIceberg extends MirrorContract {
  ITPaimonToIceberg() {
    super(Direction.PAIMON_TO_ICEBERG);
  }
}
