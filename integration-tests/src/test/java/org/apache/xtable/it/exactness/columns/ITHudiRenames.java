package org.apache.xtable.it.exactness.columns;

import static org.apache.xtable.it.exactness.fixture.Expectation.held;
import static org.apache.xtable.it.harness.Format.HUDI;
import static org.apache.xtable.it.harness.Format.ICEBERG;

import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;

/** Hudi finds columns by name, so it reads null for a renamed column of an older file. */
class ITHudiRenames {
  @Sources(value = ICEBERG, needs = HUDI)
  void aColumnMayBeRenamedUntilItHasAValue(SourceTable table) {
    table.withHudiBounds().create("id INT, coment STRING").insert("(1, NULL), (2, NULL)");
    table.sql("ALTER TABLE $t RENAME COLUMN coment TO note").insert("(3, 'new')").assertMirrors();

    table.sql("ALTER TABLE $t RENAME COLUMN note TO remark");
    table.assertMirrors(held(HUDI, "HUDI_COLUMN_RENAMED"));
  }
}
