package org.apache.xtable.spark.sync;

import static org.apache.xtable.engine.api.SyncRequest.INCREMENTAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.xtable.engine.api.Finding;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.spark.fake.CapturedLog;
import org.apache.xtable.spark.fake.FakeEngine;
import org.apache.xtable.spark.fake.FakeSession;
import org.apache.xtable.spark.settings.Parsers;
import org.apache.xtable.spark.settings.SettingValues;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PublishSettingsTest {
  private final FakeEngine engine = new FakeEngine();
  private final FakeSession session =
      new FakeSession("targets=ICEBERG,DELTA", "catalog.aws.type=glue", "catalog.lake.type=rest");

  private RequestedTable table(String address) {
    return new RequestedTable(
        session, engine.mirrors, Parsers.address(address), SettingValues.NONE, Purpose.SYNC);
  }

  private List<String> entriesOf(String address) {
    table(address).trySync(INCREMENTAL);
    return engine.lastSync().table().publications().stream()
        .map(entry -> entry.format() + " " + entry)
        .toList();
  }

  @Test
  void aDefaultTakesTheTablesDatabaseAndName() {
    session
        .set("publish.iceberg=lake.{db}.{Table}_ice", "publish.hudi=aws.not.target")
        .table("main.hr.staff", "/w/x", TableFormat.HUDI);

    assertThat(entriesOf("/w/sales.db/orders")).containsExactly("ICEBERG lake.sales.orders_ice");
    assertThat(entriesOf("hr.staff")).containsExactly("ICEBERG lake.hr.staff_ice");
  }

  @Test
  void aTablesOwnListReplacesTheDefault() {
    session.set(
        "tables=/w/orders",
        "publish.iceberg=lake.{db}.{table}",
        "orders.publish.iceberg=None",
        "orders.PUBLISH.Delta= aws.a.b ,\n aws.`c.d`.e, aws.a.b,");

    assertThat(session.settings().problems()).isEmpty();
    assertThat(entriesOf("/w/orders")).containsExactly("DELTA aws.a.b", "DELTA aws.c.d.e");
    assertThat(engine.lastSync().table().publications().get(1).namespace()).containsExactly("c.d");
  }

  @Test
  void aMisspelledSettingGetsASuggestion() {
    session.set("tables=/w/orders", "orders.publish.icberg=lake.a.b");

    assertThat(session.settings().problems())
        .singleElement()
        .asString()
        .contains("Did you mean spark.xtable.orders.publish.iceberg?");
  }

  @Test
  void anEntryForAFormatThatIsNoTargetIsReported() {
    session.set("tables=/w/orders", "orders.publish.hudi=aws.a.b", "orders.publish.delta=aws.a.c");

    assertThat(session.settings().problems())
        .singleElement()
        .asString()
        .contains("orders.publish.hudi has no effect", "Add HUDI to spark.xtable.orders.targets");
  }

  @Test
  void aChangedDefinitionReachesTheNextSync() {
    session.set("publish.iceberg=lake.a.b", "catalog.lake.token=old");
    entriesOf("/w/orders");
    session.set("catalog.lake.token=new");
    entriesOf("/w/orders");

    assertThat(engine.lastSync().table().publications().get(0).catalog().option("token"))
        .contains("new");
  }

  @ParameterizedTest
  @CsvSource({
    "sales.orders, not a name like catalog.database.table",
    "lake.sales.orders, cannot hold DELTA",
    "pond.sales.orders, No catalog named pond",
    "aws.{schema}.orders, no placeholder {schema}"
  })
  void aWrongEntryFailsAloneAndMakesTheCallThrow(String entry, String cause) {
    session.set("publish.delta=" + entry + ",aws.sales.orders");

    assertThatThrownBy(() -> table("/w/orders").sync(INCREMENTAL))
        .hasMessageContainingAll("/w/orders", entry, cause)
        .isInstanceOfSatisfying(
            SyncException.class,
            thrown ->
                assertThat(thrown.results())
                    .extracting(SyncResult::status)
                    .containsOnly(SyncStatus.SYNCED));
    assertThat(engine.lastSync().table().publications())
        .extracting(Publication::toString)
        .containsExactly("aws.sales.orders");
  }

  @Test
  void aFailureThatGoesOnIsLoggedOnce() {
    session.set("publish.delta=pond.sales.orders");
    SourceTable table =
        new TableResolver(session, engine.mirrors)
            .requested(Parsers.address("/w/orders"), SettingValues.NONE, Reach.NAMED, Purpose.SYNC)
            .orElseThrow();
    SyncLog syncLog = new SyncLog();

    try (CapturedLog log = new CapturedLog()) {
      for (int i = 0; i < 3; i++) {
        syncLog.record(table, engine.mirrors.sync(table, INCREMENTAL));
      }
      assertThat(log.errors())
          .singleElement()
          .asString()
          .contains("not published as pond.sales.orders");
    }
  }

  @Test
  void aHudiEntrysDangerIsAcceptedTableByTable() {
    session.set(
        "tables=/w/a,/w/b",
        "targets=HUDI",
        "publish.hudi=aws.db.{table}",
        "b.hudiEntryMayDeleteSource=true");

    entriesOf("/w/a");
    assertThat(engine.lastSync().table().publications().get(0).endangersSourceUnasked()).isTrue();
    entriesOf("/w/b");
    assertThat(engine.lastSync().table().publications().get(0).endangersSourceUnasked()).isFalse();
  }

  @Test
  void theDoctorReportsAnEntryThatIsAnotherTables() {
    session.set("publish.iceberg=lake.a.free,lake.a.taken");
    SourceTable table =
        new TableResolver(session, engine.mirrors)
            .requested(Parsers.address("/w/orders"), SettingValues.NONE, Reach.NAMED, Purpose.SYNC)
            .orElseThrow();

    assertThat(engine.mirrors.checkCatalogs(table, new CatalogChecks()))
        .filteredOn(finding -> finding.severity() == Finding.Severity.ERROR)
        .extracting(Finding::detail)
        .containsExactly("lake.a.taken is taken.");
  }
}
