package org.apache.xtable.engine.catalog.glue;

import static java.util.stream.Collectors.toList;

import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.support.ContextLoader;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.CatalogLocations;
import org.apache.xtable.engine.catalog.metastore.HiveStorageFormat;
import org.apache.xtable.engine.catalog.metastore.Metastore;
import org.apache.xtable.engine.catalog.metastore.TableContent;
import org.apache.xtable.engine.model.Location;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.GlueClientBuilder;
import software.amazon.awssdk.services.glue.model.AlreadyExistsException;
import software.amazon.awssdk.services.glue.model.ConcurrentModificationException;
import software.amazon.awssdk.services.glue.model.Database;
import software.amazon.awssdk.services.glue.model.DatabaseInput;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.GetDatabasesResponse;
import software.amazon.awssdk.services.glue.model.GetTableRequest;
import software.amazon.awssdk.services.glue.model.GetTablesRequest;
import software.amazon.awssdk.services.glue.model.GetTablesResponse;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.TableInput;

/**
 * The AWS Glue Data Catalog. In a bundle, this package and the AWS SDK have a class loader of their
 * own, so its public signatures must not name the SDK's types.
 */
public final class GlueMetastore implements Metastore {
  private static final int MAX_ATTEMPTS = 6;

  private final ContextLoader sdk = new ContextLoader(GlueMetastore.class.getClassLoader());
  private final GlueClient glue;
  private final @Nullable String catalogId;

  public static Metastore of(CatalogSpec catalog) {
    return new GlueMetastore(catalog);
  }

  private GlueMetastore(CatalogSpec catalog) {
    if (catalog
        .option("client.factory", "client.credentials-provider", "client.assume-role.arn")
        .isPresent()) {
      throw new CatalogException(
          "The catalog signs in through a class of Iceberg's, and we would sign in as someone"
              + " else.",
          "Define it under spark.xtable.catalog, with an AWS profile that assumes the role.");
    }
    this.catalogId = catalog.option("catalog-id", "glue.id").orElse(null);
    this.glue = sdk.call(() -> client(catalog));
  }

  private static GlueClient client(CatalogSpec catalog) {
    GlueClientBuilder builder =
        GlueClient.builder()
            .httpClientBuilder(
                UrlConnectionHttpClient.builder().socketTimeout(catalog.timeout().multipliedBy(2)))
            .overrideConfiguration(
                overrides -> overrides.retryStrategy(retries -> retries.maxAttempts(MAX_ATTEMPTS)));
    catalog.option("region", "client.region").map(Region::of).ifPresent(builder::region);
    catalog.option("uri", "glue.endpoint").map(URI::create).ifPresent(builder::endpointOverride);
    return builder.credentialsProvider(credentials(catalog)).build();
  }

  private static AwsCredentialsProvider credentials(CatalogSpec catalog) {
    return catalog
        .option("access-key-id")
        .<AwsCredentialsProvider>map(
            keyId -> StaticCredentialsProvider.create(keys(catalog, keyId)))
        .or(() -> catalog.option("profile").map(ProfileCredentialsProvider::create))
        .orElseGet(() -> DefaultCredentialsProvider.builder().build());
  }

  private static AwsCredentials keys(CatalogSpec catalog, String keyId) {
    String secret =
        catalog
            .option("secret-access-key")
            .orElseThrow(() -> CatalogException.missingOption(catalog, "secret-access-key"));
    return catalog
        .option("session-token")
        .<AwsCredentials>map(token -> AwsSessionCredentials.create(keyId, secret, token))
        .orElseGet(() -> AwsBasicCredentials.create(keyId, secret));
  }

  @Override
  public String spell(Location location) {
    return CatalogLocations.forCloud(location.toString());
  }

  @Override
  public void check() {
    sdk.run(() -> glue.getDatabases(request -> request.catalogId(catalogId).maxResults(1)));
  }

  @Override
  public boolean mayStayOpen() {
    return false;
  }

  @Override
  public boolean hasLostConnection(RuntimeException problem) {
    return false;
  }

  @Override
  public void listDatabases(Consumer<List<String>> pages) {
    sdk.run(
        () -> {
          for (GetDatabasesResponse page :
              glue.getDatabasesPaginator(request -> request.catalogId(catalogId))) {
            pages.accept(page.databaseList().stream().map(Database::name).collect(toList()));
          }
        });
  }

  @Override
  public void listTables(String database, boolean onlyIceberg, Consumer<List<String>> pages) {
    GetTablesRequest request =
        GetTablesRequest.builder().catalogId(catalogId).databaseName(database).build();
    Predicate<Table> isWanted =
        table ->
            !GlueTable.isView(table)
                && (!onlyIceberg
                    || "iceberg".equalsIgnoreCase(table.parameters().get("table_type")));
    try {
      sdk.run(
          () -> {
            for (GetTablesResponse page : glue.getTablesPaginator(request)) {
              pages.accept(
                  page.tableList().stream().filter(isWanted).map(Table::name).collect(toList()));
            }
          });
    } catch (EntityNotFoundException noDatabase) {
      pages.accept(List.of());
    }
  }

  @Override
  public Optional<StoredTable<?>> find(String database, String name) {
    GetTableRequest request =
        GetTableRequest.builder().catalogId(catalogId).databaseName(database).name(name).build();
    try {
      Table table = sdk.call(() -> glue.getTable(request)).table();
      return Optional.of(new GlueTable(sdk, glue, catalogId, table));
    } catch (EntityNotFoundException e) {
      return Optional.empty();
    }
  }

  @Override
  public boolean create(
      String database, String name, TableContent content, HiveStorageFormat format) {
    StorageDescriptor storage =
        StorageDescriptor.builder()
            .inputFormat(format.input())
            .outputFormat(format.output())
            .serdeInfo(serde -> serde.serializationLibrary(format.serde()))
            .build();
    TableInput input =
        GlueTable.withContent(
            Table.builder().name(name).storageDescriptor(storage).build(), content);
    Runnable createTable =
        () ->
            glue.createTable(
                request -> request.catalogId(catalogId).databaseName(database).tableInput(input));
    try {
      return isNew(createTable);
    } catch (EntityNotFoundException noDatabase) {
      DatabaseInput created = DatabaseInput.builder().name(database).build();
      boolean unused =
          isNew(
              () ->
                  glue.createDatabase(
                      request -> request.catalogId(catalogId).databaseInput(created)));
      return isNew(createTable);
    }
  }

  private boolean isNew(Runnable creation) {
    try {
      sdk.run(creation::run);
      return true;
    } catch (AlreadyExistsException | ConcurrentModificationException e) {
      return false;
    }
  }

  /** The client holds no thread or connection, and keeps its credentials for the next session. */
  @Override
  public void close() {}
}
