package org.apache.xtable.engine.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.catalog.metastore.Metastore;
import org.apache.xtable.engine.catalog.metastore.MetastoreCatalog;
import org.apache.xtable.engine.catalog.metastore.TableContent;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParquetEntryTest {
  /** Answers each method by its name, and any other with false. */
  private static <T> T answering(Class<T> type, Map<String, Object> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> answers.getOrDefault(method.getName(), false)));
  }

  @ParameterizedTest
  @CsvSource({"hive, file:/location", "parquet, file:/path"})
  void onlyATableOfSparksLiesAtItsPathProperty(String provider, String folder) {
    TableContent content =
        TableContent.of(
            "file:/location",
            Map.of("spark.sql.sources.provider", provider),
            Map.of("path", "file:/path"),
            List.of(),
            List.of());
    Object stored =
        answering(
            Metastore.StoredTable.class,
            Map.of(
                "content",
                content,
                "inputFormat",
                "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat"));
    Catalog catalog =
        new MetastoreCatalog(() -> answering(Metastore.class, Map.of("find", Optional.of(stored))));

    assertThat(catalog.findTable(List.of("db"), "orders").orElseThrow().location())
        .isEqualTo(folder);
  }
}
