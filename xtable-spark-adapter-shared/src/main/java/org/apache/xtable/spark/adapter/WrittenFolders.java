package org.apache.xtable.spark.adapter;

import static java.util.stream.Collectors.toList;
import static org.apache.xtable.spark.interop.Fields.part;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.xtable.spark.format.IcebergCatalog;
import org.apache.xtable.spark.format.SparkFormat;
import org.apache.xtable.spark.format.SparkFormats;
import org.apache.xtable.spark.format.SparkHudi;
import org.apache.xtable.spark.format.SparkIceberg;
import org.apache.xtable.spark.interop.Fields;
import org.apache.xtable.spark.interop.ScalaCollections;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableName;
import org.apache.xtable.spark.table.WrittenFolder;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple2;

/**
 * Finds the folders that a plan would change and that may be a mirror's. A write of rows carries
 * its table in the plan, so only a command with a bare name costs a call to the catalog.
 */
final class WrittenFolders {
  private static final Pattern READING_PROCEDURE =
      Pattern.compile(
          "^(?:Show|Ancestors|Stats|Validate|Help|Export|CopyTo|CommitsCompare|HiveSync|HdfsParquet"
              + "|RunBootstrap|CreateChangelogView|SnapshotTable|RegisterTable|RewriteTablePath)");

  private final SparkSession session;
  private final SessionCatalogs catalogs;
  private boolean needsOwnedFolder;

  WrittenFolders(SparkSession session, SessionCatalogs catalogs) {
    this.session = session;
    this.catalogs = catalogs;
  }

  List<WrittenFolder> of(LogicalPlan plan) {
    return changedBy(plan).collect(toList());
  }

  private Stream<WrittenFolder> changedBy(LogicalPlan plan) {
    String kind = PlanReader.nameOf(plan);
    if (kind.equals("Union") || kind.equals("WithCTE")) {
      return ScalaCollections.toJava(plan.children()).stream().flatMap(this::changedBy);
    } else if (kind.startsWith("Call")) {
      return new ProcedureTables(new TableReferences(session, catalogs))
          .tablesOf(plan, READING_PROCEDURE).stream()
              .flatMap(table -> argumentOf(plan, table).stream());
    } else if (kind.equals("WriteToStream")) {
      return Fields.read(plan, "sink", Table.class).flatMap(this::sink).stream();
    } else if (plan instanceof SaveIntoDataSourceCommand) {
      SaveIntoDataSourceCommand save = (SaveIntoDataSourceCommand) plan;
      return ScalaCollections.toJava(save.options().get("path"))
          .flatMap(path -> folderOf(save.dataSource(), path))
          .map(folder -> folder.withOptions(optionsOf(save)))
          .stream();
    }
    return plan instanceof Command ? command(plan) : Stream.empty();
  }

  private Stream<WrittenFolder> command(LogicalPlan command) {
    CommandEffect effect = CommandEffect.of(command);
    needsOwnedFolder = effect == CommandEffect.CHANGES_ENTRY;
    switch (effect) {
      case NONE:
        return Stream.empty();
      case CREATES:
        return created(command).stream();
      case CREATES_OR_CHANGES:
        Optional<WrittenFolder> existing =
            part(command, "table", CatalogTable.class)
                .map(table -> inMetastore(table.identifier()))
                .orElseGet(() -> firstTable(command));
        return Stream.concat(created(command).stream(), existing.stream());
      default:
        return firstTable(command).stream();
    }
  }

  private Optional<WrittenFolder> created(LogicalPlan create) {
    Optional<Object> spec = part(create, "tableSpec", Object.class);
    if (spec.isEmpty()) {
      return part(create, "table", CatalogTable.class).flatMap(this::entry);
    }
    Optional<String> location = part(spec.get(), "location", String.class);
    return part(spec.get(), "provider", String.class)
        .flatMap(SparkFormats::ofProvider)
        .flatMap(format -> location.flatMap(folder -> format.writtenFolder(folder, false)))
        .map(folder -> folder.withOptions(mapIn(create, "writeOptions")));
  }

  /** A command changes only its first plan's table. Delta's MERGE names its target by a field. */
  @SuppressWarnings("ReferenceEquality")
  private Optional<WrittenFolder> firstTable(LogicalPlan command) {
    Optional<LogicalPlan> named = part(command, "target", LogicalPlan.class);
    if (named.isPresent()) {
      return plan(named.get());
    }
    LogicalPlan input = part(command, "query", LogicalPlan.class).orElse(null);
    for (Object argument : ScalaCollections.toJava(command.productIterator())) {
      Object node = Fields.unwrap(argument);
      if (node != input) {
        Optional<WrittenFolder> found = tableIn(node);
        if (found.isPresent() || node instanceof LogicalPlan) {
          return found;
        }
      }
    }
    // Iceberg's own commands keep the name as it was typed.
    List<String> typed = ScalaCollections.inField(command, "table", String.class);
    return typed.isEmpty()
        ? pathIn(command)
        : named(SessionCatalogs.qualify(session, TableName.of(typed)));
  }

  private Optional<WrittenFolder> tableIn(@Nullable Object node) {
    if (node instanceof CatalogTable) {
      return entry((CatalogTable) node);
    } else if (node instanceof TableIdentifier) {
      return inMetastore((TableIdentifier) node);
    } else if (node instanceof FileIndex) {
      return TableReferences.folderOf((FileIndex) node)
          .flatMap(TableAddress::path)
          .flatMap(path -> folderOf(node, path));
    } else if (node instanceof LogicalPlan) {
      return plan((LogicalPlan) node);
    } else if (node instanceof Table && SparkIceberg.isTable((Table) node)) {
      // A row-level command wraps its table, and hides the properties.
      Table table = part(node, "table", Table.class).orElse((Table) node);
      Map<String, String> properties = table.properties();
      return SparkIceberg.writtenFolder(
          properties.getOrDefault(TableCatalog.PROP_LOCATION, ""), properties);
    }
    return Stream.of("catalogTable", "table", "v1Table")
        .flatMap(field -> part(node, field, CatalogTable.class).stream())
        .findFirst()
        .map(this::entry)
        .orElseGet(() -> pathIn(node));
  }

  private Optional<WrittenFolder> plan(LogicalPlan plan) {
    if (plan instanceof Command) {
      return firstTable(plan);
    } else if (plan instanceof LogicalRelation) {
      LogicalRelation relation = (LogicalRelation) plan;
      return ScalaCollections.toJava(relation.catalogTable())
          .flatMap(this::entry)
          .or(
              () ->
                  relation.relation() instanceof HadoopFsRelation
                      ? tableIn(((HadoopFsRelation) relation.relation()).location())
                      : Optional.empty());
    } else if (!plan.children().isEmpty()) {
      return plan(plan.children().head());
    }
    Optional<CatalogPlugin> catalog = part(plan, "catalog", CatalogPlugin.class);
    Optional<Table> table = part(plan, "table", Table.class);
    if (table.isEmpty()) {
      return catalog.flatMap(
          known ->
              TableReferences.nameParts(plan)
                  .flatMap(name -> named(known, name.within(List.of(known.name())))));
    }
    boolean isSafe =
        needsOwnedFolder
            && SparkIceberg.isTable(table.get())
            && catalog.flatMap(IcebergCatalog::behind).filter(IcebergCatalog::isHadoops).isEmpty();
    return isSafe ? Optional.empty() : tableIn(table.get());
  }

  private Optional<WrittenFolder> sink(Table sink) {
    return SparkIceberg.isTable(sink)
        ? tableIn(sink)
        : SparkFormats.tableOfSink(sink.toString())
            .flatMap(TableAddress::path)
            .flatMap(path -> folderOf(sink, path));
  }

  private Optional<WrittenFolder> argumentOf(LogicalPlan call, TableAddress table) {
    Optional<SparkFormat> owner =
        ProcedureTables.procedureOf(call).flatMap(SparkFormats::ofPackage);
    if (table.path().isPresent()) {
      return owner.map(format -> WrittenFolder.of(format.format(), table.path().get(), false));
    }
    TableName name = table.name().orElseThrow();
    // Hudi's procedures know only the session catalog, so their names do not start with one.
    return owner.filter(SparkHudi.class::isInstance).isPresent()
        ? inMetastore(name.parts())
        : named(name);
  }

  /** The name starts with the catalog's. */
  private Optional<WrittenFolder> named(TableName name) {
    return named(session.sessionState().catalogManager().catalog(name.first()), name);
  }

  private Optional<WrittenFolder> named(CatalogPlugin catalog, TableName name) {
    Optional<CatalogEntry> iceberg =
        IcebergCatalog.behind(catalog)
            .filter(own -> !needsOwnedFolder || own.isHadoops())
            .flatMap(own -> own.find(name));
    if (iceberg.isPresent() || !name.first().equalsIgnoreCase(SessionCatalogs.SESSION_CATALOG)) {
      return iceberg.flatMap(
          entry -> SparkIceberg.writtenFolder(entry.location(), entry.properties()));
    }
    return inMetastore(name.parts().subList(1, name.parts().size()));
  }

  private Optional<WrittenFolder> inMetastore(List<String> parts) {
    int last = parts.size() - 1;
    return inMetastore(
        new TableIdentifier(parts.get(last), Option.apply(last == 0 ? null : parts.get(last - 1))));
  }

  private Optional<WrittenFolder> inMetastore(TableIdentifier name) {
    if (name.table().contains("/")) {
      return ScalaCollections.toJava(name.database())
          .filter(format -> !needsOwnedFolder)
          .flatMap(SparkFormats::ofProvider)
          .flatMap(format -> format.writtenFolder(name.table(), false));
    }
    try {
      return entry(session.sessionState().catalog().getTableMetadata(name));
    } catch (AnalysisException noSuchTable) {
      return Optional.empty();
    }
  }

  private Optional<WrittenFolder> entry(CatalogTable table) {
    if (needsOwnedFolder && !table.tableType().equals(CatalogTableType.MANAGED())) {
      return Optional.empty();
    }
    boolean isPublished = table.properties().contains("xtable.mirror");
    Optional<String> location =
        ScalaCollections.toJava(table.storage().locationUri()).map(uri -> new Path(uri).toString());
    // Hive's own entries have no provider but a type, or only Hudi's input format.
    return Stream.of(
            table.provider(), table.properties().get("table_type"), table.storage().inputFormat())
        .flatMap(word -> ScalaCollections.toJava(word).flatMap(SparkFormats::ofProvider).stream())
        .findFirst()
        .flatMap(format -> location.flatMap(folder -> format.writtenFolder(folder, isPublished)))
        .map(folder -> folder.withOptions(ScalaCollections.toMap(table.storage().properties())));
  }

  /** The folder in a field of one of the formats' own classes. */
  private Optional<WrittenFolder> pathIn(@Nullable Object owner) {
    if (owner == null || needsOwnedFolder) {
      return Optional.empty();
    }
    return Stream.of("path", "dataPath")
        .flatMap(field -> part(owner, field, Object.class).stream())
        .filter(path -> path instanceof Path || path instanceof String)
        .findFirst()
        .flatMap(path -> folderOf(owner, path.toString()));
  }

  private static Optional<WrittenFolder> folderOf(Object formatsOwn, String path) {
    return SparkFormats.ofClassName(formatsOwn)
        .flatMap(format -> format.writtenFolder(path, false))
        .map(folder -> folder.withOptions(optionsOf(formatsOwn)));
  }

  /** Delta's file indexes and its sink keep their options in their log. */
  private static Map<String, String> optionsOf(Object owner) {
    return mapIn(part(owner, "deltaLog", Object.class).orElse(owner), "options");
  }

  private static Map<String, String> mapIn(Object owner, String field) {
    Map<String, String> options = new HashMap<>();
    Optional<?> found = part(owner, field, scala.collection.Map.class);
    if (found.isPresent()) {
      for (Tuple2<?, ?> option :
          ScalaCollections.toJava((scala.collection.Map<?, ?>) found.get())) {
        options.put(String.valueOf(option._1()), String.valueOf(option._2()));
      }
    }
    return options;
  }
}
