package org.apache.xtable.engine.catalog;

import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Spark's client for Hive 2.3 meets a metastore that has dropped some of its requests. */
@EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
final class ITHive4 extends MetastoreContract<HiveEntries> {
  @Override
  HiveEntries entries() {
    return new HiveEntries("hive4");
  }
}
