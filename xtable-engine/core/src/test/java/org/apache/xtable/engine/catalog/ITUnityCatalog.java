package org.apache.xtable.engine.catalog;

import static org.apache.xtable.engine.api.PublicationResult.Status.FAILED;
import static org.apache.xtable.engine.api.PublicationResult.Status.PUBLISHED;
import static org.apache.xtable.engine.api.PublicationResult.Status.UP_TO_DATE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.api.CatalogConnection;
import org.apache.xtable.engine.api.CatalogConnection.CatalogTable;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.testing.IcebergSourceTable;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.Test;

final class ITUnityCatalog extends CatalogContract<UnityEntries> {
  ITUnityCatalog() {
    super(new UnityEntries(), TableFormat.DELTA);
  }

  private JsonNode stored() throws Exception {
    return entries.table(database, "orders").orElseThrow();
  }

  @Test
  void declaresAVariantColumn() throws Exception {
    Table iceberg = TableReader.iceberg(folder.toString());
    iceberg.updateProperties().set("format-version", "3").commit();
    iceberg.updateSchema().addColumn("v", Types.VariantType.get()).commit();

    publish(table, PUBLISHED);

    assertThat(entries.table(database, "orders").orElseThrow().at("/columns/2").toString())
        .contains("\"type_name\":\"VARIANT\"", "\"type_text\":\"variant\"");
    publish(table, UP_TO_DATE);
  }

  @Test
  void addsColumnsOfEveryKindInPlace() throws Exception {
    publish(table, PUBLISHED);
    JsonNode id = stored().get("table_id");
    ((IcebergSourceTable) source)
        .table()
        .updateSchema()
        .addColumn("price", Types.DecimalType.of(10, 2), "In euros")
        .addColumn("local", Types.TimestampType.withoutZone())
        .addColumn(
            "tags",
            Types.MapType.ofOptional(
                1,
                2,
                Types.StringType.get(),
                Types.ListType.ofRequired(3, Types.IntegerType.get())))
        .addColumn(
            "to",
            Types.StructType.of(
                Types.NestedField.optional(4, "zip code", Types.StringType.get(), "Postal")))
        .commit();

    publish(table, PUBLISHED);

    assertThat(stored().get("table_id")).isEqualTo(id);
    publish(table, UP_TO_DATE);
    entries.drop(database, "orders");
    publish(table, PUBLISHED);
    publish(table, UP_TO_DATE);
    assertThat(entry().columns())
        .containsExactly("id", "part", "price: In euros", "local", "tags", "to");
  }

  @Test
  void makesTheEntryAnewOnAServerWithoutTheDeltaApi() throws Exception {
    gate.rewriteRequests("/delta/v1/", "/unknown/");
    evolve("b");
    publish(table, PUBLISHED);
    entries.annotate(database, "orders");
    JsonNode id = stored().get("table_id");
    ((IcebergSourceTable) source).table().updateSchema().deleteColumn("b").commit();

    publish(table, PUBLISHED);

    assertThat(stored().get("table_id")).isNotEqualTo(id);
    assertThat(stored().get("comment").asText()).isEqualTo("All orders");
    assertThat(entry().columns()).containsExactly("id: The key", "part");
    assertThat(entry().properties()).containsEntry("team", "sales");
  }

  @Test
  void putsTheEntryBackWhenTheServerRefusesItsSuccessor() throws Exception {
    publish(table, PUBLISHED);
    entries.annotate(database, "orders");
    gate.rewriteRequests("/delta/v1/", "/unknown_/");
    gate.alsoRewriteRequests("\"position\":2", "\"position\":x");
    evolve("b");

    assertThat(publish(table, FAILED)).contains("/tables was answered with HTTP");

    assertThat(entry().columns()).containsExactly("id: The key", "part");
    assertThat(entry().properties()).containsEntry("team", "sales");
  }

  @Test
  void findsATableByEitherFormOfItsName() {
    publish(table, PUBLISHED);
    CatalogConnection connection = connect(Map.of());

    CatalogTable found = connection.findTable(List.of("main", database), "orders").orElseThrow();

    assertThat(found.location()).isEqualTo("file:" + folder);
    assertThat(found.provider()).isEqualTo("DELTA");
    assertThat(connection.findTable(List.of(database), "orders")).isPresent();
    assertThat(connection.findTable(List.of(database), "none")).isEmpty();
  }

  @Test
  void listsPageByPageUnderEitherFormOfAName() {
    for (String name : List.of("a", "b", "c")) {
      publish(open(catalog(entries.uri(), Map.of()), name), PUBLISHED);
    }
    gate.rewriteRequests("max_results=0", "max_results=2");
    CatalogConnection connection = connect(Map.of());

    assertThat(connection.listNamespaces(List.of(), 2)).contains("main");
    assertThat(connection.listNamespaces(List.of("main"), 2)).contains(database);
    assertThat(connection.listNamespaces(List.of("none"), 2)).isEmpty();
    assertThat(connection.listTables(List.of("main", database), false))
        .containsExactly("a", "b", "c");
  }
}
