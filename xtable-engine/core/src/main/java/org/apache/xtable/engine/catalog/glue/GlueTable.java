package org.apache.xtable.engine.catalog.glue;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.relocated.com.google.common.collect.Lists;
import org.apache.xtable.engine.api.support.ContextLoader;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.metastore.Metastore;
import org.apache.xtable.engine.catalog.metastore.Metastore.StoredPartition;
import org.apache.xtable.engine.catalog.metastore.MetastoreColumn;
import org.apache.xtable.engine.catalog.metastore.TableContent;
import org.apache.xtable.engine.model.Location;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.BatchCreatePartitionRequest;
import software.amazon.awssdk.services.glue.model.BatchDeletePartitionRequest;
import software.amazon.awssdk.services.glue.model.BatchUpdatePartitionRequest;
import software.amazon.awssdk.services.glue.model.BatchUpdatePartitionRequestEntry;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.ConcurrentModificationException;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.ErrorDetail;
import software.amazon.awssdk.services.glue.model.GetPartitionsRequest;
import software.amazon.awssdk.services.glue.model.GetPartitionsResponse;
import software.amazon.awssdk.services.glue.model.Partition;
import software.amazon.awssdk.services.glue.model.PartitionInput;
import software.amazon.awssdk.services.glue.model.PartitionValueList;
import software.amazon.awssdk.services.glue.model.SerDeInfo;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.TableInput;

/** One table of Glue, as it was read. */
final class GlueTable implements Metastore.StoredTable<Partition> {
  private static final String EXTERNAL = "EXTERNAL_TABLE";
  private static final String NOT_FOUND = "EntityNotFoundException";
  private static final String ALREADY_EXISTS = "AlreadyExistsException";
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

  /** Glue's UpdateTable replaces the whole definition, so what others set is repeated. */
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

  private static List<Column> toGlue(List<MetastoreColumn> columns, List<Column> before) {
    List<Column> result = new ArrayList<>();
    for (MetastoreColumn column : columns) {
      Optional<Column> old =
          before.stream().filter(each -> each.name().equalsIgnoreCase(column.name())).findFirst();
      Column.Builder builder = old.map(Column::toBuilder).orElseGet(Column::builder);
      result.add(builder.name(column.name()).type(column.type()).comment(column.comment()).build());
    }
    return result;
  }

  private static List<MetastoreColumn> fromGlue(List<Column> columns) {
    return columns.stream()
        .map(
            column ->
                new MetastoreColumn(
                    column.name(), Objects.toString(column.type(), ""), column.comment()))
        .collect(toList());
  }

  private static StoredPartition<Partition> fromGlue(Partition partition) {
    StorageDescriptor storage = partition.storageDescriptor();
    return new StoredPartition<>(
        partition, partition.values(), storage.location(), fromGlue(storage.columns()));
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
    return TableContent.of(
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

  static boolean isView(Table table) {
    return table.tableType() != null && table.tableType().endsWith("_VIEW");
  }

  @Override
  public boolean isView() {
    return isView(table);
  }

  @Override
  public void drop() {
    try {
      sdk.run(
          () ->
              glue.deleteTable(
                  request ->
                      request
                          .catalogId(catalogId)
                          .databaseName(table.databaseName())
                          .name(table.name())));
    } catch (EntityNotFoundException gone) {
      // Another driver was first.
    }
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
  public void forEachPage(boolean withColumns, Consumer<List<StoredPartition<Partition>>> action) {
    GetPartitionsRequest request =
        GetPartitionsRequest.builder()
            .catalogId(catalogId)
            .databaseName(table.databaseName())
            .tableName(table.name())
            .excludeColumnSchema(!withColumns)
            .build();
    sdk.run(
        () -> {
          for (GetPartitionsResponse page : glue.getPartitionsPaginator(request)) {
            action.accept(page.partitions().stream().map(GlueTable::fromGlue).collect(toList()));
          }
        });
  }

  @Override
  public void giveTableColumns(List<Partition> partitions) {
    BatchUpdatePartitionRequest request =
        BatchUpdatePartitionRequest.builder()
            .catalogId(catalogId)
            .databaseName(table.databaseName())
            .tableName(table.name())
            .entries(partitions.stream().map(this::withTableColumns).collect(toList()))
            .build();
    sdk.call(() -> glue.batchUpdatePartition(request))
        .errors()
        .forEach(
            error -> requireHarmless(error.partitionValueList(), error.errorDetail(), NOT_FOUND));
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

  @Override
  public void addPartitions(Map<List<String>, String> locations) {
    List<PartitionInput> inputs = new ArrayList<>();
    locations.forEach(
        (values, location) -> {
          StorageDescriptor storage = storageOf(table).toBuilder().location(location).build();
          inputs.add(PartitionInput.builder().values(values).storageDescriptor(storage).build());
        });
    BatchCreatePartitionRequest request =
        BatchCreatePartitionRequest.builder()
            .catalogId(catalogId)
            .databaseName(table.databaseName())
            .tableName(table.name())
            .partitionInputList(inputs)
            .build();
    sdk.call(() -> glue.batchCreatePartition(request))
        .errors()
        .forEach(
            error -> requireHarmless(error.partitionValues(), error.errorDetail(), ALREADY_EXISTS));
  }

  @Override
  public void dropPartitions(List<List<String>> partitions) {
    for (List<List<String>> batch : Lists.partition(partitions, DELETE_BATCH_SIZE)) {
      BatchDeletePartitionRequest request =
          BatchDeletePartitionRequest.builder()
              .catalogId(catalogId)
              .databaseName(table.databaseName())
              .tableName(table.name())
              .partitionsToDelete(
                  batch.stream()
                      .map(values -> PartitionValueList.builder().values(values).build())
                      .collect(toList()))
              .build();
      sdk.call(() -> glue.batchDeletePartition(request))
          .errors()
          .forEach(
              error -> requireHarmless(error.partitionValues(), error.errorDetail(), NOT_FOUND));
    }
  }

  /** Glue answers a batch with success even when some of its partitions failed. */
  private static void requireHarmless(
      List<String> partition, ErrorDetail error, String harmlessCode) {
    if (!harmlessCode.equals(error.errorCode())) {
      throw new CatalogException(
          String.format(
              "Glue refused the partition %s with %s (%s).",
              partition, error.errorCode(), error.errorMessage()),
          "Check the job's permissions and the account's quotas.");
    }
  }
}
