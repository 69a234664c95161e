package org.apache.xtable.engine.format.iceberg.target;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.nio.file.Path;
import java.util.List;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.ReaderLimit;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.SourceTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReservedNameTest {
  @TempDir Path folder;

  @Test
  void aColumnThatGainsAReservedNameIsALimitThoughNoFileChanges() {
    SourceTable source = SourceTable.create(TableFormat.DELTA, folder);
    source.append("a", 1);
    MirroredTable table = Engines.open(Engines.spec(folder, TableFormat.ICEBERG));
    assertThat(Engines.sync(table).readerLimits()).isEmpty();

    source.addColumn("_spec_id");

    assertThat(Engines.sync(table).readerLimits())
        .extracting(ReaderLimit::code, ReaderLimit::columns)
        .containsExactly(tuple("ICEBERG_RESERVED_NAME", List.of("_spec_id")));
  }
}
