package org.apache.xtable.spark.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableName;
import org.apache.xtable.spark.table.WrittenFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class SparkFormatsTest {
  @ParameterizedTest
  @EnumSource
  void eachConstantGetsItsOwnFormat(TableFormat format) {
    assertThat(SparkFormats.of(format).format()).isEqualTo(format);
  }

  /** The write guard would not see a mirror whose format has only the default. */
  @ParameterizedTest
  @MethodSource("org.apache.xtable.spark.settings.Settings#mirrorFormats")
  void aFormatThatCanBeAMirrorIsKnownByItsProvider(TableFormat format) {
    assertThat(SparkFormats.ofProvider(format.title()).map(SparkFormat::format)).contains(format);
  }

  @Test
  void anotherProviderIsTakenForNoFormat() {
    TableName name = TableName.of(List.of("db", "t"));

    assertThat(SparkFormats.entry(name, "/t", "csv", Map.of()).format()).isEmpty();
    assertThat(SparkFormats.ofPackage(name)).isEmpty();
  }

  @Test
  void hiveMarksAnIcebergTableByItsProperties() {
    CatalogEntry entry =
        SparkFormats.entry(
            TableName.of(List.of("db", "t")),
            "/t",
            "hive",
            Map.of("table_type", "iceberg", "metadata_location", "/t/metadata/7.json"));

    assertThat(entry.format()).contains(TableFormat.ICEBERG);
    assertThat(entry.icebergMetadataFile()).contains("/t/metadata/7.json");
  }

  @Test
  void onlyTheHomeOfAnIcebergMirrorIsGuarded() {
    SparkFormat iceberg = SparkFormats.of(TableFormat.ICEBERG);

    assertThat(iceberg.writtenFolder("/t/_iceberg/", false).map(WrittenFolder::folder))
        .contains("/t");
    assertThat(iceberg.writtenFolder("/t", false)).isEmpty();
  }

  @Test
  void theDefaultDoesNotGuessHowToReadAVersion() {
    assertThatThrownBy(new SparkFormat(TableFormat.DELTA)::versionOption)
        .hasMessageContaining("a given Delta version");
  }
}
