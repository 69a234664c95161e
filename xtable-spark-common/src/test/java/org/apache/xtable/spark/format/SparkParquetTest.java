package org.apache.xtable.spark.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class SparkParquetTest {
  @Test
  void ofATablesPropertiesOnlyHivesMarkOfTransactionsReachesTheEngine() {
    assertThat(
            SparkParquet.optionsAmong(
                Map.of("mergeSchema", "true"), Map.of("TRANSACTIONAL", "true", "timezone", "UTC")))
        .isEqualTo(Map.of("mergeschema", "true", "transactional", "true"));
  }
}
