package org.apache.xtable.spark.cli;

import static java.util.stream.Collectors.toList;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.xtable.engine.api.Cluster;
import org.apache.xtable.spark.format.IcebergCatalog;
import org.apache.xtable.spark.settings.CatalogSettings;
import org.apache.xtable.spark.settings.Declaration;
import org.apache.xtable.spark.settings.JobSettings;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.settings.YamlNode;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableName;

/** A job whose only catalog is the one that {@code --icebergCatalogConfig} defines. */
final class IcebergCatalogSession implements JobSession {
  private final JobSession job;
  private final String catalogName;
  private final IcebergCatalog catalog;
  private final CatalogSettings definition;

  IcebergCatalogSession(JobSession job, String file) {
    YamlNode root = YamlNode.read(file, job.hadoopConfiguration());
    Map<String, YamlNode> entries =
        root.entries(Arrays.asList("catalogName", "catalogImpl", "catalogOptions"));
    Map<String, String> options = new HashMap<>();
    Optional.ofNullable(entries.get("catalogOptions"))
        .ifPresent(node -> node.entries().forEach((key, value) -> options.put(key, value.text())));
    this.job = job;
    this.catalogName = root.required(entries, "catalogName").text();
    String type = root.required(entries, "catalogImpl").text();
    this.catalog =
        IcebergCatalog.load(
            type, catalogName, options, job.hadoopConfiguration(), job.classLoader());
    this.definition = job.settings().catalogs().withIcebergCatalog(catalogName, type, options);
  }

  /** Gives each table that has a path the name that its namespace and table name make. */
  List<Declaration> byName(List<Declaration> tables) {
    return tables.stream()
        .map(table -> table.address().name().isPresent() ? table : byName(table))
        .collect(toList());
  }

  private Declaration byName(Declaration table) {
    List<String> parts = new ArrayList<>(Collections.singletonList(catalogName));
    table
        .values()
        .find(Settings.NAMESPACE)
        .ifPresent(namespace -> Collections.addAll(parts, namespace.split("\\.", -1)));
    parts.add(table.values().find(Settings.TABLE_NAME).orElseGet(table.address()::lastPart));
    return new Declaration(TableAddress.ofName(TableName.of(parts)), table.values());
  }

  @Override
  public JobSettings settings() {
    return job.settings();
  }

  @Override
  public CatalogSettings sourceCatalogs() {
    return definition;
  }

  @Override
  public Configuration hadoopConfiguration() {
    return job.hadoopConfiguration();
  }

  @Override
  public ClassLoader classLoader() {
    return job.classLoader();
  }

  @Override
  public Optional<SparkSession> spark() {
    return job.spark();
  }

  @Override
  public Optional<Cluster> cluster() {
    return job.cluster();
  }

  @Override
  public ZoneId timeZone() {
    return job.timeZone();
  }

  @Override
  public List<TableName> qualify(TableName name) {
    return Collections.singletonList(
        name.first().equals(catalogName)
            ? name
            : name.within(Collections.singletonList(catalogName)));
  }

  @Override
  public Optional<CatalogEntry> findTable(TableName name) {
    return catalog.find(name);
  }

  @Override
  public List<TableName> listTables(TableName pattern) {
    return catalog.matching(pattern);
  }
}
