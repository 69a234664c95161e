package org.apache.xtable.engine.inspect;

import static org.apache.xtable.engine.api.TableFormat.DELTA;
import static org.apache.xtable.engine.api.TableFormat.HUDI;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.xtable.engine.api.Finding;
import org.apache.xtable.engine.api.Inspector;
import org.apache.xtable.engine.api.MirrorStatus;
import org.apache.xtable.engine.api.MirrorStatus.State;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.format.hudi.HudiWriter;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.testing.DeltaSourceTable;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.Folders;
import org.apache.xtable.engine.testing.ForeignDeltaTable;
import org.apache.xtable.engine.testing.IcebergSourceTable;
import org.apache.xtable.engine.testing.SourceTable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanAndBreakageTest {
  @TempDir Path folder;

  private Inspector inspector(TableFormat target) {
    return Engines.open(Engines.spec(folder, target)).inspector(SyncRequest.INCREMENTAL);
  }

  private SyncResult sync(TableFormat target) {
    return Engines.sync(Engines.open(Engines.spec(folder, target)));
  }

  private List<String> codesForLater(TableFormat target) {
    return inspector(target).plan().get(0).later().stream()
        .map(text -> text.split(":", 2)[0])
        .toList();
  }

  @Test
  void aPlanWarnsOfRowDeletesUntilTheyHoldTheMirrorAndWritesNothing() {
    IcebergSourceTable source = new IcebergSourceTable(folder);
    source.append("a", 1, 2);
    source.append("b", 3);
    assertThat(codesForLater(HUDI)).isEmpty();
    source.table().updateProperties().set("write.delete.mode", "merge-on-read").commit();
    assertThat(codesForLater(HUDI)).containsExactly("HUDI_ROW_DELETES");
    assertThat(codesForLater(DELTA)).isEmpty();

    source.deleteRows(1);
    Map<String, UUID> before = Folders.contents(folder);
    Inspector.Plan plan = inspector(HUDI).plan().get(0);

    assertThat(plan.dryRun().code()).contains("HUDI_ROW_DELETES");
    assertThat(plan.files()).contains(2L);
    assertThat(plan.statements()).anyMatch(statement -> statement.contains("rewrite_data_files"));
    assertThat(plan.later()).isEmpty();
    assertThat(Folders.contents(folder)).isEqualTo(before);
  }

  @Test
  void aPlanWarnsOfLogFilesUntilTheyHoldTheMirror() throws IOException {
    try (HudiWriter writer = new HudiWriter(folder, 9, HoodieTableType.MERGE_ON_READ)) {
      writer.upsert("a", 1);
      assertThat(codesForLater(DELTA)).containsExactly("HUDI_LOG_FILES");

      writer.upsert("a", 1);
      assertThat(sync(DELTA).code()).contains("HUDI_LOG_FILES");
      assertThat(codesForLater(DELTA)).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "'string' | false | ICEBERG_PARTIAL_FIELD_IDS",
        "'string' | true |",
        "{'type':'struct','fields':[{'name':'n','type':'long','nullable':true,'metadata':{'delta.columnMapping.id':2,'delta.columnMapping.physicalName':'n'}}]} | false |"
      },
      quoteCharacter = '`')
  void aPlanWarnsOfColumnMappingAndOfAnArrayOfPrimitivesUnderIt(
      String element, boolean numbersElements, @Nullable String code) {
    String schema =
        """
        {'type':'struct','fields':[{'name':'tags','nullable':true,
         'type':{'type':'array','elementType':%s,'containsNull':true},
         'metadata':{'delta.columnMapping.id':1,'delta.columnMapping.physicalName':'col-1'}}]}"""
            .formatted(element);
    ObjectNode metadata =
        Json.object().put("id", "mapped").put("schemaString", schema.replace('\'', '"'));
    metadata.putObject("format").put("provider", "parquet");
    metadata.putArray("partitionColumns");
    metadata
        .putObject("configuration")
        .put("delta.columnMapping.mode", "name")
        .put("delta.enableIcebergCompatV2", "" + numbersElements);
    new ForeignDeltaTable(folder, "long", "string")
        .commit(
            "{\"protocol\":{\"minReaderVersion\":2,\"minWriterVersion\":5}}",
            "{\"metaData\":" + metadata + "}");

    assertThat(codesForLater(ICEBERG)).isEqualTo(Stream.ofNullable(code).toList());
    assertThat(codesForLater(HUDI)).containsExactly("HUDI_COLUMN_RENAMED");
  }

  @Test
  void aPlanWarnsOfATypeOrAFileFormatThatNoFileHasYet(@TempDir Path other) {
    new DeltaSourceTable(folder).setColumn("small", "short");
    assertThat(codesForLater(HUDI)).containsExactly("HUDI_SMALL_INTEGER");

    folder = other;
    new IcebergSourceTable(folder)
        .table()
        .updateProperties()
        .set("write.format.default", "orc")
        .commit();
    assertThat(codesForLater(DELTA)).containsExactly("NOT_PARQUET");
  }

  @ParameterizedTest
  @CsvSource({"DELTA,HUDI,false", "DELTA,ICEBERG,true", "ICEBERG,DELTA,true", "HUDI,ICEBERG,false"})
  void aMirrorIsBrokenOnceTheSourceDeletesAFileThatItNames(
      TableFormat from, TableFormat to, boolean isHeld) throws IOException {
    SourceTable source = SourceTable.create(from, folder);
    source.append("a", 1);
    List<Path> mirrored;
    try (Stream<Path> files = Files.walk(folder)) {
      mirrored =
          files
              .filter(file -> file.toString().matches(".*/(part=)?a/[^./][^/]*\\.parquet"))
              .toList();
    }
    source.append("b", 2);
    sync(to);
    if (isHeld) {
      source.setUnsupportedColumn(true);
    }
    source.overwrite("a", 3);
    assertThat(inspector(to).status().get(0).state()).isEqualTo(isHeld ? State.HELD : State.BEHIND);

    assertThat(mirrored).hasSize(1);
    Files.delete(mirrored.get(0));
    MirrorStatus status = inspector(to).status().get(0);

    assertThat(status.state()).isEqualTo(State.BROKEN);
    assertThat(status.reason().orElseThrow())
        .contains("1 of its data files", mirrored.get(0).getFileName().toString());
    assertThat(status.code().isPresent()).isEqualTo(isHeld);
    assertThat(inspector(to).diagnose()).last().returns(Finding.Severity.ERROR, Finding::severity);
  }

  @ParameterizedTest
  @CsvSource({
    "ICEBERG, DELTA, _delta_log/00000000000000000000.json",
    "DELTA, ICEBERG, _iceberg/metadata/v1.metadata.json"
  })
  void aMirrorWithDamagedMetadataIsBroken(TableFormat from, TableFormat to, String file)
      throws IOException {
    SourceTable.create(from, folder).append("a", 1);
    sync(to);
    Files.writeString(folder.resolve(file), "{ cut");

    assertThat(
            Engines.open(Engines.spec(folder, to).sourceFormat(from))
                .inspector(SyncRequest.INCREMENTAL)
                .status()
                .get(0)
                .state())
        .isEqualTo(State.BROKEN);
  }

  @ParameterizedTest
  @CsvSource({"DELTA,HUDI", "ICEBERG,DELTA", "HUDI,ICEBERG"})
  void aSurveyTellsTheSourceFromItsMirrors(TableFormat from, TableFormat to) {
    MirroredTable table = Engines.open(Engines.spec(folder));
    assertThat(table.survey().source()).isEmpty();
    SourceTable.create(from, folder).append("a", 1);
    assertThat(table.survey().mirrors()).isEmpty();

    sync(to);

    assertThat(table.survey().source()).contains(from);
    assertThat(table.survey().mirrors()).containsExactly(to);
  }
}
