package org.apache.xtable.engine.catalog.glue;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.xtable.engine.api.ContextLoader;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.metastore.Metastore;
import org.apache.xtable.engine.catalog.metastore.MetastoreColumn;
import org.apache.xtable.engine.catalog.metastore.TableContent;
import org.apache.xtable.engine.model.Location;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.BatchUpdatePartitionRequestEntry;
import software.amazon.awssdk.services.glue.model.ConcurrentModificationException;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.Partition;
import software.amazon.awssdk.services.glue.model.PartitionError;
import software.amazon.awssdk.services.glue.model.PartitionInput;
import software.amazon.awssdk.services.glue.model.PartitionValueList;
import software.amazon.awssdk.services.glue.model.SerDeInfo;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.TableInput;

/** One table of Glue, as it was read. */
final class GlueTable implements Metastore.StoredTable {
  private static final String EXTERNAL = "EXTERNAL_TABLE";
  private static final int DELETE_BATCH_SIZE = 25;

  private final ContextLoader sdk;
  private final GlueClient glue;
  private final @Nullable String catalogId;
  private final Table table;

  GlueTable(ContextLoader sdk, GlueClient glue, @Nullable String catalogId, Table table) {
    this.sdk = sdk;
    this.glue = glue;
    this.catalogId = catalogId;
    this.table = table;
  }

  /** An update replaces the whole definition, so all that is not ours is repeated. */
  static TableInput withContent(Table table, TableContent content) {
    StorageDescriptor.Builder storage =
        storageOf(table).toBuilder()
            .location(content.location())
            .columns(toGlue(content.columns(), storageOf(table).columns()))
            .serdeInfo(serdeOf(table).toBuilder().parameters(content.serdeParameters()).build());
    if (content.parameter(TableContent.METADATA_LOCATION).isPresent()) {
      // An Iceberg mirror's data is one level above its location, and credentials must cover it.
      storage.additionalLocations(new Location(content.location()).parent().toString());
    }
    return TableInput.builder()
        .name(table.name())
        .description(table.description())
        .owner(table.owner())
        .retention(table.retention())
        .tableType(EXTERNAL)
        .parameters(content.parameters())
        .partitionKeys(toGlue(content.partitionKeys(), table.partitionKeys()))
        .storageDescriptor(storage.build())
        .build();
  }

  private static List<software.amazon.awssdk.services.glue.model.Column> toGlue(
      List<MetastoreColumn> columns,
      List<software.amazon.awssdk.services.glue.model.Column> before) {
    return columns.stream()
        .map(
            column ->
                before.stream()
                    .filter(old -> old.name().equalsIgnoreCase(column.name()))
                    .findFirst()
                    .map(old -> old.toBuilder())
                    .orElseGet(software.amazon.awssdk.services.glue.model.Column::builder)
                    .name(column.name())
                    .type(column.type())
                    .comment(column.comment())
                    .build())
        .collect(toList());
  }

  private static List<MetastoreColumn> fromGlue(
      List<software.amazon.awssdk.services.glue.model.Column> columns) {
    return columns.stream()
        .map(
            column ->
                new MetastoreColumn(
                    column.name(), Objects.toString(column.type(), ""), column.comment()))
        .collect(toList());
  }

  private static StorageDescriptor storageOf(Table table) {
    return Objects.requireNonNullElse(
        table.storageDescriptor(), StorageDescriptor.builder().build());
  }

  private static SerDeInfo serdeOf(Table table) {
    return Objects.requireNonNullElse(storageOf(table).serdeInfo(), SerDeInfo.builder().build());
  }

  @Override
  public TableContent content() {
    return new TableContent(
        Objects.toString(storageOf(table).location(), ""),
        table.parameters(),
        serdeOf(table).parameters(),
        fromGlue(storageOf(table).columns()),
        fromGlue(table.partitionKeys()));
  }

  @Override
  public boolean isExternal() {
    return table.tableType() == null || table.tableType().equalsIgnoreCase(EXTERNAL);
  }

  @Override
  public String inputFormat() {
    return Objects.toString(storageOf(table).inputFormat(), "");
  }

  @Override
  public boolean updatesAtomically() {
    return true;
  }

  @Override
  public boolean update(TableContent content) {
    try {
      sdk.run(
          () ->
              glue.updateTable(
                  request ->
                      request
                          .catalogId(catalogId)
                          .databaseName(table.databaseName())
                          .tableInput(withContent(table, content))
                          .versionId(table.versionId())
                          // Each archived version counts against a quota of the account.
                          .skipArchive(true)));
      return true;
    } catch (ConcurrentModificationException | EntityNotFoundException e) {
      return false;
    }
  }

  @Override
  public Map<List<String>, String> partitions(Runnable progress) {
    Map<List<String>, String> locations = new HashMap<>();
    forEachPage(
        /* withColumns= */ false,
        progress,
        page ->
            page.forEach(
                partition ->
                    locations.put(partition.values(), partition.storageDescriptor().location())));
    return locations;
  }

  @Override
  public boolean alignPartitionColumns(Runnable progress) {
    String wanted = MetastoreColumn.namesAndTypes(content().columns());
    AtomicBoolean changed = new AtomicBoolean();
    forEachPage(
        /* withColumns= */ true,
        progress,
        page -> {
          List<BatchUpdatePartitionRequestEntry> behind =
              page.stream()
                  .filter(
                      partition ->
                          !wanted.equals(
                              MetastoreColumn.namesAndTypes(
                                  fromGlue(partition.storageDescriptor().columns()))))
                  .map(this::withTableColumns)
                  .collect(toList());
          for (int start = 0; start < behind.size(); start += BATCH_SIZE) {
            progress.run();
            updatePartitions(behind.subList(start, Math.min(behind.size(), start + BATCH_SIZE)));
            changed.set(true);
          }
        });
    return changed.get();
  }

  private BatchUpdatePartitionRequestEntry withTableColumns(Partition partition) {
    StorageDescriptor storage =
        partition.storageDescriptor().toBuilder().columns(storageOf(table).columns()).build();
    return BatchUpdatePartitionRequestEntry.builder()
        .partitionValueList(partition.values())
        .partitionInput(
            input ->
                input
                    .values(partition.values())
                    .parameters(partition.parameters())
                    .storageDescriptor(storage))
        .build();
  }

  private void updatePartitions(List<BatchUpdatePartitionRequestEntry> entries) {
    requireNone(
        glue
            .batchUpdatePartition(
                request ->
                    request
                        .catalogId(catalogId)
                        .databaseName(table.databaseName())
                        .tableName(table.name())
                        .entries(entries))
            .errors()
            .stream()
            .map(
                failure ->
                    PartitionError.builder()
                        .partitionValues(failure.partitionValueList())
                        .errorDetail(failure.errorDetail())
                        .build())
            .collect(toList()),
        "EntityNotFoundException");
  }

  private void forEachPage(
      boolean withColumns, Runnable progress, Consumer<List<Partition>> action) {
    sdk.run(
        () ->
            glue.getPartitionsPaginator(
                    request ->
                        request
                            .catalogId(catalogId)
                            .databaseName(table.databaseName())
                            .tableName(table.name())
                            .excludeColumnSchema(!withColumns))
                .forEach(
                    page -> {
                      progress.run();
                      action.accept(page.partitions());
                    }));
  }

  @Override
  public void addPartitions(Map<List<String>, String> locations) {
    List<PartitionInput> inputs = new ArrayList<>();
    locations.forEach(
        (values, location) ->
            inputs.add(
                PartitionInput.builder()
                    .values(values)
                    .storageDescriptor(storageOf(table).toBuilder().location(location).build())
                    .build()));
    requireNone(
        sdk.call(
                () ->
                    glue.batchCreatePartition(
                        request ->
                            request
                                .catalogId(catalogId)
                                .databaseName(table.databaseName())
                                .tableName(table.name())
                                .partitionInputList(inputs)))
            .errors(),
        "AlreadyExistsException");
  }

  @Override
  public void dropPartitions(List<List<String>> partitions) {
    for (int start = 0; start < partitions.size(); start += DELETE_BATCH_SIZE) {
      List<PartitionValueList> batch =
          partitions.stream()
              .skip(start)
              .limit(DELETE_BATCH_SIZE)
              .map(values -> PartitionValueList.builder().values(values).build())
              .collect(toList());
      requireNone(
          sdk.call(
                  () ->
                      glue.batchDeletePartition(
                          request ->
                              request
                                  .catalogId(catalogId)
                                  .databaseName(table.databaseName())
                                  .tableName(table.name())
                                  .partitionsToDelete(batch)))
              .errors(),
          "EntityNotFoundException");
    }
  }

  /** A batch succeeds as a request even when its items fail. */
  private static void requireNone(List<PartitionError> errors, String harmlessCode) {
    for (PartitionError error : errors) {
      if (!harmlessCode.equals(error.errorDetail().errorCode())) {
        throw new CatalogException(
            String.format(
                "Glue refused the partition %s with %s (%s).",
                error.partitionValues(),
                error.errorDetail().errorCode(),
                error.errorDetail().errorMessage()),
            "Check the job's permissions and the account's quotas.");
      }
    }
  }
}
