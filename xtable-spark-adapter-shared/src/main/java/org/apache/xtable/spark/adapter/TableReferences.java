package org.apache.xtable.spark.adapter;

import static org.apache.xtable.spark.interop.Fields.part;
import static org.apache.xtable.spark.interop.Fields.unwrap;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.xtable.spark.format.SparkFormats;
import org.apache.xtable.spark.format.SparkIceberg;
import org.apache.xtable.spark.format.SparkParquet;
import org.apache.xtable.spark.interop.Fields;
import org.apache.xtable.spark.interop.ScalaCollections;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableName;
import org.jspecify.annotations.Nullable;

/** Knows the many ways in which a node of a plan refers to a table. */
final class TableReferences {
  /** Where the formats' own table and log classes keep a table's identity. */
  private static final List<String> IDENTIFYING_FIELDS =
      List.of("catalogTable", "table", "path", "dataPath");

  private final SparkSession session;
  private final SessionCatalogs catalogs;

  TableReferences(SparkSession session, SessionCatalogs catalogs) {
    this.session = session;
    this.catalogs = catalogs;
  }

  /** A command's first argument that is a table is the one it changes, except in Delta's MERGE. */
  @SuppressWarnings("ReferenceEquality")
  Optional<TableAddress> targetOf(LogicalPlan command) {
    LogicalPlan input = part(command, "query", LogicalPlan.class).orElse(null);
    Stream<?> arguments =
        ScalaCollections.toJava(command.productIterator()).stream()
            .filter(argument -> unwrap(argument) != input);
    return inFields(command, List.of("target", "path"))
        .or(() -> arguments.flatMap(argument -> tableIn(argument).stream()).findFirst());
  }

  /** The table that a micro-batch writes. */
  Optional<TableAddress> sinkOf(LogicalPlan write) {
    Fields.read(write, "relation", Object.class)
        .flatMap(relation -> part(unwrap(relation), "catalog", CatalogPlugin.class))
        .ifPresent(catalog -> catalogs.rememberSinkCatalog(session, catalog));
    Optional<Object> sink = Fields.read(write, "sink", Object.class);
    return inFields(write, List.of("relation", "catalogTable"))
        .or(
            () ->
                part(write, "catalogTable", CatalogTable.class)
                    .filter(SparkParquet::isTable)
                    .map(table -> identifier(table.identifier())))
        .or(() -> sink.map(Object::toString).flatMap(SparkFormats::tableOfSink));
  }

  /** The folder of the Hudi or Delta table that a relation reads, or whose log it reads. */
  Optional<TableAddress> pathOf(LogicalRelation relation) {
    return relation.relation() instanceof HadoopFsRelation
        ? folderOf(((HadoopFsRelation) relation.relation()).location())
        : Optional.empty();
  }

  /** Completes a name that is relative to a catalog, unless it starts with another. */
  TableName inCatalog(TableName name, String catalog) {
    return SessionCatalogs.startsWithCatalog(session, name) ? name : name.within(List.of(catalog));
  }

  private Optional<TableAddress> tableIn(@Nullable Object argument) {
    Object node = unwrap(argument);
    if (node instanceof CatalogTable) {
      return catalogTable((CatalogTable) node);
    } else if (node instanceof TableIdentifier) {
      return Optional.of(identifier((TableIdentifier) node));
    } else if (node instanceof Path) {
      return Optional.of(TableAddress.ofPath(node.toString()));
    } else if (node instanceof FileIndex) {
      return folderOf((FileIndex) node);
    } else if (node instanceof LogicalRelation) {
      LogicalRelation relation = (LogicalRelation) node;
      return tableIn(relation.catalogTable()).or(() -> pathOf(relation));
    } else if (node instanceof Command) {
      return targetOf((LogicalPlan) node);
    } else if (node instanceof LogicalPlan) {
      return plan((LogicalPlan) node);
    }
    return node == null ? Optional.empty() : inFields(node, IDENTIFYING_FIELDS);
  }

  private Optional<TableAddress> inFields(Object owner, List<String> fields) {
    return fields.stream()
        .flatMap(field -> part(owner, field, Object.class).stream())
        .flatMap(
            value ->
                value instanceof String
                    ? TableAddress.parse((String) value).stream()
                    : tableIn(value).stream())
        .findFirst();
  }

  private Optional<TableAddress> plan(LogicalPlan plan) {
    List<LogicalPlan> children = ScalaCollections.toJava(plan.children());
    if (!children.isEmpty()) {
      return tableIn(children.get(0));
    }
    Optional<Table> table = part(plan, "table", Table.class);
    if (table.filter(StagedTable.class::isInstance).isPresent()) {
      // A write to a staged table ends before its commit. The create-as-select around it has an
      // event of its own.
      return Optional.empty();
    }
    if (table.isPresent() && !mayHaveOurFormat(table.get())) {
      return Optional.empty();
    }
    Optional<TableName> name =
        part(plan, "catalog", CatalogPlugin.class)
            .flatMap(
                catalog -> nameParts(plan).map(parts -> parts.within(List.of(catalog.name()))));
    if (table.isPresent() && SparkIceberg.isTable(table.get())) {
      // A write by path, to a branch or by a procedure has an identifier that no catalog knows,
      // so the table's own name is used.
      String ownName = table.get().name();
      return name.filter(known -> !ownName.contains("/") && ownName.endsWith("." + known.last()))
          .map(TableAddress::ofName)
          .or(() -> TableAddress.parse(ownName));
    }
    return inFields(plan, IDENTIFYING_FIELDS)
        .filter(found -> found.name().isPresent() ? isInSessionCatalog(name) : name.isEmpty())
        .or(() -> name.map(TableAddress::ofName));
  }

  private static boolean isInSessionCatalog(Optional<TableName> name) {
    return name.isEmpty() || name.get().first().equals(SessionCatalogs.SESSION_CATALOG);
  }

  /** Spares other connectors, such as JDBC, a lookup that would query their servers. */
  private static boolean mayHaveOurFormat(Table table) {
    return SparkIceberg.isTable(table)
        || PlanReader.nameOf(table).equals("V1Table")
        || SparkFormats.ofClassName(table).isPresent();
  }

  static Optional<TableName> nameParts(LogicalPlan plan) {
    Optional<Identifier> identifier = part(plan, "identifier", Identifier.class);
    if (identifier.isPresent()) {
      // Iceberg's identifier of a path keeps only the folder's last part as its name.
      String last =
          Fields.read(identifier.get(), "location", String.class).orElse(identifier.get().name());
      return Optional.of(TableName.of(List.of(last)).within(List.of(identifier.get().namespace())));
    }
    List<String> parts = ScalaCollections.inField(plan, "nameParts", String.class);
    return parts.isEmpty() ? Optional.empty() : Optional.of(TableName.of(parts));
  }

  private Optional<TableAddress> catalogTable(CatalogTable table) {
    TableAddress name = identifier(table.identifier());
    return ScalaCollections.toJava(table.provider())
        .flatMap(SparkFormats::ofProvider)
        .map(
            format ->
                ScalaCollections.toJava(table.storage().locationUri())
                    .filter(location -> !format.isVersionedByCatalog())
                    .map(location -> name.withPath(new Path(location).toString()))
                    .orElse(name));
  }

  TableAddress identifier(TableIdentifier table) {
    String database =
        ScalaCollections.toJava(table.database())
            .orElseGet(() -> session.sessionState().catalog().getCurrentDatabase());
    return TableAddress.ofName(
        TableName.of(List.of(SessionCatalogs.SESSION_CATALOG, database, table.table())));
  }

  static Optional<TableAddress> folderOf(FileIndex files) {
    return SparkFormats.ofClassName(files)
        .filter(format -> !files.rootPaths().isEmpty())
        .map(
            format ->
                TableAddress.ofPath(format.folderOfRoot(files.rootPaths().head().toString())));
  }
}
