package org.apache.xtable.it.exactness.columns;

import static org.apache.xtable.it.exactness.fixture.Expectation.limited;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.judge.Read;

/** Bytes and shorts in the lists and maps of a Delta table. */
class ITHudiSmallIntegers {
  private static final String NESTED_VECTORS =
      "spark.sql.parquet.enableNestedColumnVectorizedReader";

  @Sources(value = DELTA, needs = HUDI)
  void theyFailLoudlyUnlessReadRowByRow(SourceTable table) {
    table.create("id INT, bytes ARRAY<TINYINT>, grid MAP<STRING, ARRAY<SMALLINT>>");
    table.insert(
        "(1, array(-128, NULL, 127), map('a', array(-32768, 7), 'b', NULL)), (2, array(), map()), (3, NULL, NULL)");
    table.assertMirrors(limited(HUDI, "HUDI_SMALL_INTEGER_ELEMENTS", "bytes", "grid"));

    // Spark's default, which the tests otherwise turn off. Only then does Hudi read in batches.
    Read usual = table.read(HUDI).setting("spark.sql.codegen.wholeStage", "true");
    Read offHeap = usual.setting("spark.sql.columnVector.offheap.enabled", "true");
    for (Read read : List.of(usual, offHeap)) {
      if (!table.spark().line().isAtLeast("3.5")) {
        // Hudi 0.14 reads all nested columns row by row.
        table.judge().assertExact(table.contents(), read);
        continue;
      }
      for (String other : List.of("bytes", "grid")) {
        assertThatThrownBy(() -> table.judge().contents(read.without(List.of(other))))
            .hasMessageContaining("cannot be read in vectorized mode");
      }
    }
    table.judge().assertExact(table.contents(), usual.setting(NESTED_VECTORS, "false"));
  }
}
