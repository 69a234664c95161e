package org.apache.xtable.it.exactness.files;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.Versions;
import org.apache.xtable.it.exactness.fixture.SourceTable;
import org.apache.xtable.it.exactness.fixture.Sources;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.Format;

/** A table that someone else wrote is never taken for a mirror. */
class ITForeignTables {
  @Sources
  void realTableInTheMirrorsFolderIsLeftAlone(SourceTable real) {
    real.create("id INT");
    Format sourceFormat = real.format() == ICEBERG ? DELTA : ICEBERG;
    SourceTable source = real.another(sourceFormat);
    if (sourceFormat == ICEBERG) {
      source.property("write.data.path", real.path().toString());
    }
    source.create("id INT").insert("(1)");

    assertRefused(source, real.format(), real.path());
  }

  @Sources(DELTA)
  void uniFormMetadataIsLeftAlone(SourceTable table) throws IOException {
    table.create("id INT").insert("(1)");
    Path written = Versions.newestCommit(ICEBERG, table.another(ICEBERG).create("id INT").path());
    // UniForm commits through a metastore, so its folder has no version hint.
    Path metadata = Files.createDirectory(table.path().resolve("metadata"));
    Files.copy(written, metadata.resolve("00000-" + UUID.randomUUID() + ".metadata.json"));

    assertRefused(table, ICEBERG, table.path());
  }

  private static void assertRefused(SourceTable source, Format target, Path folder) {
    Map<Path, Long> before = TableFiles.checksums(folder);
    String dataPath = folder.toString();
    String sourceFormat = source.format().name();
    BundleSync.Result result =
        new BundleSync(
                source.spark(),
                source.path().toString(),
                List.of(target),
                spec -> spec.dataPath(dataPath).sourceFormat(TableFormat.valueOf(sourceFormat)))
            .run()
            .get(target);

    assertThat(result.code()).as("%s", result).isEqualTo("FOREIGN_TABLE");
    assertThat(result.problem()).contains(folder.getFileName().toString());
    assertThat(TableFiles.checksums(folder)).isEqualTo(before);
  }
}
