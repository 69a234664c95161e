package org.apache.xtable.spark.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IcebergPropertiesTest {
  @TempDir Path folder;

  private Map<String, String> read(String name) {
    return IcebergProperties.read(
        new org.apache.hadoop.fs.Path(folder.resolve(name).toUri()), new Configuration(false));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.metadata.json", "1.gz.metadata.json", "1.metadata.json.gz"})
  void readsTheTablesOwnPropertiesAndNothingAfterThem(String name) throws IOException {
    String json =
        """
        {"location":"properties","schemas":[{"properties":{"a":"b"}}],"properties":{"xtable.targets":"DELTA"},"snapshots":[cut""";
    OutputStream file = Files.newOutputStream(folder.resolve(name));
    try (OutputStream output = name.contains("gz") ? new GZIPOutputStream(file) : file) {
      output.write(json.getBytes(UTF_8));
    }

    assertThat(read(name)).isEqualTo(Map.of("xtable.targets", "DELTA"));
  }

  @Test
  void namesAFileThatIsGone() {
    assertThatThrownBy(() -> read("gone.metadata.json"))
        .hasMessageContainingAll("gone.metadata.json", "Check that the file exists");
  }
}
