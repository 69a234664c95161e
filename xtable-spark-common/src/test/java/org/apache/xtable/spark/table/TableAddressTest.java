package org.apache.xtable.spark.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.spark.format.SparkFormats;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableAddressTest {
  private final Configuration hadoop = new Configuration(false);

  @ParameterizedTest
  @CsvSource({
    "/w/t, file:/w/t",
    "/w/t, file:///w/t/",
    "/w/t, FILE:/w//x/../t///",
    "/w/my t, file:/w/my t",
    "/w/t, /w/t/metadata/00003-ab.metadata.json",
    "s3://bucket/t, s3a://bucket/t/",
    "s3://bucket, s3a://bucket/",
    "abfss://c@a/t, abfs://c@a/t",
    "hdfs://nn/t, hdfs://NN:8020/t"
  })
  void spellingsOfOneFolderAreEqual(String one, String other) {
    assertThat(TableLocation.of(one, hadoop)).isEqualTo(TableLocation.of(other, hadoop));
  }

  @ParameterizedTest
  @CsvSource({"/w/t, /w/T", "/w/t, /w/t2", "s3a://a/t, s3a://b/t", "s3a://a/t, gs://a/t"})
  void otherFoldersDiffer(String one, String other) {
    assertThat(TableLocation.of(one, hadoop)).isNotEqualTo(TableLocation.of(other, hadoop));
  }

  @Test
  void aPathIsCompletedAsHadoopWould() {
    assertThat(TableLocation.of("w/t", hadoop))
        .hasToString("file:" + System.getProperty("user.dir") + "/w/t");
    hadoop.set("fs.defaultFS", "hdfs://nn:9000");
    assertThat(TableLocation.of("/w/t", hadoop)).hasToString("hdfs://nn:9000/w/t");
    assertThat(TableLocation.of("hdfs:///w/t", hadoop)).hasToString("hdfs://nn:9000/w/t");
    assertThat(TableLocation.of("file:/w/t", hadoop)).hasToString("file:/w/t");
  }

  @Test
  void s3IsOpenedAsS3aUnlessHadoopKnowsIt() {
    assertThat(TableLocation.of("s3://b/t", hadoop)).hasToString("s3a://b/t");
    hadoop.set("fs.s3.impl", "org.apache.hadoop.fs.LocalFileSystem");
    assertThat(TableLocation.of("s3://b/t", hadoop)).hasToString("s3://b/t");
  }

  @ParameterizedTest
  @CsvSource({
    "/w/*, /w/t, true",
    "/w/*/, /w/t, true",
    "/w/*, /w/db/t, false",
    "/w/*/t_*, /w/db/t_1, true",
    "/w/a.*, /w/ab, false"
  })
  void aStarStaysWithinOnePart(String pattern, String path, boolean matches) {
    assertThat(TableLocation.of(pattern, hadoop).matches(TableLocation.of(path, hadoop)))
        .isEqualTo(matches);
  }

  @Test
  void namesTakeBackticksAndSpaces() {
    assertThat(TableName.parse(" c . `d.b`.`t``1` ").orElseThrow().parts())
        .containsExactly("c", "d.b", "t`1");
    assertThat(TableAddress.parse("delta.`/w/my t`")).contains(TableAddress.ofPath("/w/my t"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "db.", ".t", "db..t", "db.t db.u", "`t"})
  void malformedNamesAreRefused(String text) {
    assertThat(TableAddress.parse(text)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "DeltaSink[file:/w/t [1]], file:/w/t [1]",
    "HoodieStreamingSink[/w/t], /w/t",
    "ice.db.t, ice.db.t",
    "s3a://b/t, s3a://b/t",
    "FileSink[file:/w/t], file:/w/t",
    "ForeachBatchSink,",
    "org.apache.spark.sql.kafka010.KafkaSourceProvider$KafkaTable@1f,"
  })
  void aSinkIsKnownByItsDescription(String description, String table) {
    assertThat(SparkFormats.tableOfSink(description).map(TableAddress::toString))
        .isEqualTo(Optional.ofNullable(table));
  }
}
