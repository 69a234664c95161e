package org.apache.xtable.engine.spi;

import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.HUDI;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Optional;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.sync.TableSync;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.SourceTable;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FormatsTest {
  /** The real formats, but with Delta as a source only, and as the last resort of detection. */
  private final Formats formats =
      new Formats(
          format ->
              format != DELTA
                  ? Formats.providerOf(format)
                  : new FormatProvider() {
                    @Override
                    public Source source(TableContext table) {
                      return Formats.providerOf(DELTA).source(table);
                    }

                    @Override
                    public int rank() {
                      return -1;
                    }
                  });

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void eachFormatHasAProviderThatAgreesWithItsConstant(TableFormat format) {
    assertThat(Formats.providerOf(format).target().isPresent()).isEqualTo(format.canBeMirror());
  }

  @Test
  void aLowerRankCountsOnlyIfNoHigherOneFindsATable() {
    assertThat(formats.detect(format -> format.canBeMirror())).containsExactly(HUDI, ICEBERG);
    assertThat(formats.detect(format -> format == ICEBERG || format == DELTA))
        .containsExactly(ICEBERG);
    assertThat(formats.detect(format -> format == DELTA)).containsExactly(DELTA);
    assertThat(formats.detect(format -> false)).isEmpty();
  }

  @Test
  void aFormatWithNoTargetIsDetectedAndMirrored() {
    SourceTable source = SourceTable.create(DELTA, folder);
    source.append("a", 1, 2);

    Engines.assertStatus(sync(ICEBERG), SyncStatus.SYNCED);

    assertThat(TableReader.rows(ICEBERG, folder.toString())).isEqualTo(source.rows());
  }

  @Test
  void aFormatWithNoTargetIsRefusedAsOne() {
    SourceTable.create(ICEBERG, folder).append("a", 1);

    assertThat(Engines.assertStatus(sync(DELTA), SyncStatus.FAILED).problem().orElseThrow())
        .contains("Table orders", "DELTA can only be a source");
  }

  private SyncResult sync(TableFormat target) {
    return new TableSync(
            Engines.spec(folder, target).build(), Engines.HADOOP, formats, Optional.empty())
        .sync(SyncRequest.INCREMENTAL)
        .get(0);
  }
}
