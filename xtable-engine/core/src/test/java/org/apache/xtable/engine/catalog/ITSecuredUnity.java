package org.apache.xtable.engine.catalog;

import static org.apache.xtable.engine.api.CatalogSpec.Type.UNITY;
import static org.apache.xtable.engine.api.PublicationResult.Status.FAILED;
import static org.apache.xtable.engine.api.PublicationResult.Status.PUBLISHED;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.apache.xtable.engine.catalog.CatalogContract.publish;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.SourceTable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The open-source server with authorization on. A stub gives out the token of its user etl. */
@EnabledIfSystemProperty(named = "xtable.exhaustive", matches = "true")
final class ITSecuredUnity {
  private static Server unity;
  private static CatalogSpec catalog;
  @AutoClose private static Front identityProvider;

  @BeforeAll
  static void start() throws Exception {
    unity = Server.started("unity", "secured");
    String token = "{\"access_token\":\"%s\",\"expires_in\":3600}".formatted(tokenOf("etl"));
    identityProvider = new Front(call -> new Front.Answer(200, token));
    catalog =
        Clients.catalog(
            UNITY,
            unity.uri(),
            "warehouse",
            "main",
            "auth.type",
            "oauth",
            "auth.oauth.uri",
            identityProvider.uri() + "/token",
            "auth.oauth.clientId",
            "etl",
            "auth.oauth.clientSecret",
            "made-up-secret");
    asAdmin(
        "POST",
        "../../1.0/unity-control/scim2/Users",
        "{'displayName':'etl','emails':[{'primary':true,'value':'etl@example.com'}]}");
    grant("catalog/main", "USE CATALOG");
  }

  private static String tokenOf(String user) throws Exception {
    return Files.readString(unity.folder().resolve(user + ".token"));
  }

  private static JsonNode asAdmin(String method, String path, String body) throws Exception {
    String url = unity.uri().resolve("/api/2.1/unity-catalog/").resolve(path).toString();
    return Http.send(
            method, url, body.replace('\'', '"'), "Authorization", "Bearer " + tokenOf("admin"))
        .orElseThrow();
  }

  private static void grant(String securable, String privilege) throws Exception {
    asAdmin(
        "PATCH",
        "permissions/" + securable,
        "{'changes':[{'principal':'etl@example.com','add':['%s'],'remove':[]}]}"
            .formatted(privilege));
  }

  private static void createSchema(String name) throws Exception {
    asAdmin("POST", "schemas", "{'name':'%s','catalog_name':'main'}".formatted(name));
    grant("schema/main." + name, "USE SCHEMA");
  }

  @Test
  void refusesACallerWithoutAValidToken() {
    assertThat(Clients.connect(catalog).check()).isEmpty();
    assertThat(Clients.connect(Clients.catalog(UNITY, unity.uri())).check().orElseThrow())
        .contains("HTTP 401", "token or credential");
  }

  @Test
  void publishesOnceItsUserMayCreateTables(@TempDir Path folder) throws Exception {
    createSchema("sales");
    SourceTable source = SourceTable.create(ICEBERG, folder);
    source.append("a", 1);
    MirroredTable table = Clients.publishing(folder, DELTA, catalog, "sales", "orders");

    assertThat(publish(table, FAILED)).contains("HTTP 403", "what it is allowed to do");
    assertThat(table.checkEntries(catalog))
        .singleElement()
        .asString()
        .contains("may not create the entry", "CREATE TABLE");
    grant("schema/main.sales", "CREATE TABLE");
    assertThat(table.checkEntries(catalog)).isEmpty();
    publish(table, PUBLISHED);
    source.addColumn("note");
    publish(table, PUBLISHED);

    assertThat(table.checkEntries(catalog)).isEmpty();
    JsonNode entry = asAdmin("GET", "tables/main.sales.orders", "");
    assertThat(entry.get("owner").asText()).isEqualTo("etl@example.com");
    assertThat(entry.get("columns").findValuesAsText("name")).contains("note");
    assertThat(table.removeMirrors().get(0).entries()).containsExactly("lake.sales.orders");
  }

  @Test
  void theDoctorFindsThatAnotherOwnersEntryMayOnlyBeRead(@TempDir Path folder) throws Exception {
    createSchema("shared");
    SourceTable.create(ICEBERG, folder).append("a", 1);
    CatalogSpec ofAdmin =
        Clients.catalog(UNITY, unity.uri(), "warehouse", "main", "token", tokenOf("admin"));
    publish(Clients.publishing(folder, DELTA, ofAdmin, "shared", "orders"), PUBLISHED);
    MirroredTable table = Clients.publishing(folder, DELTA, catalog, "shared", "orders");

    grant("table/main.shared.orders", "SELECT");
    assertThat(table.checkEntries(catalog))
        .singleElement()
        .asString()
        .contains("may not change the entry", "MODIFY");
    grant("table/main.shared.orders", "MODIFY");
    assertThat(table.checkEntries(catalog)).isEmpty();
  }

  @Test
  void vendsForWritingOnlyToAUserWhoMayModifyTheTable(@TempDir Path folder) throws Exception {
    createSchema("raw");
    SourceTable.create(DELTA, folder).append("a", 1);
    asAdmin(
        "POST",
        "tables",
        ("{'name':'events','catalog_name':'main','schema_name':'raw','table_type':'EXTERNAL',"
                + "'data_source_format':'DELTA','columns':[],'storage_location':'s3://lake%s'}")
            .formatted(folder));
    grant("table/main.raw.events", "SELECT");
    MirroredTable table =
        Engines.open(
            Engines.spec("s3a://lake" + folder, ICEBERG)
                .sourceFormat(DELTA)
                .catalogs(Clients.vending(catalog, "raw", "events")),
            KeyedBucket.job("none"));
    // The server vends one fixed token, so the bucket's rights follow the catalog's by hand.
    KeyedBucket.RIGHTS.put("made-up-token", new KeyedBucket.Rights(folder, false, Instant.MAX));

    assertThat(Engines.sync(table).problem().orElseThrow())
        .contains("can write the mirror's folder", "lets the job only read");

    grant("table/main.raw.events", "MODIFY");
    KeyedBucket.RIGHTS.put("made-up-token", new KeyedBucket.Rights(folder, true, Instant.MAX));
    Engines.assertStatus(Engines.sync(table, SyncRequest.INCREMENTAL), SYNCED);
  }
}
