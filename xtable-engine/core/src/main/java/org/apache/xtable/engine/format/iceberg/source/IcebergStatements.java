package org.apache.xtable.engine.format.iceberg.source;

import static java.util.stream.Collectors.toList;
import static org.apache.xtable.engine.hold.Statements.identifier;
import static org.apache.xtable.engine.hold.Statements.literal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.xtable.engine.hold.Statements;
import org.apache.xtable.engine.hold.Statements.Goal;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Json;

/** Spark SQL for an Iceberg source. Spark changes such a table only through a catalog. */
final class IcebergStatements implements Statements {
  private static final String ALL_FILES = "'rewrite-all', 'true'";

  private final String reference;
  private final List<String> catalogSettings;

  /** The parts of the table's name, starting with its catalog. */
  private final List<String> name;

  private final TableMetadata head;

  private IcebergStatements(
      String reference, List<String> catalogSettings, List<String> name, TableMetadata head) {
    this.head = head;
    this.reference = reference;
    this.catalogSettings = catalogSettings;
    this.name = name;
  }

  static Statements byName(List<String> name, TableMetadata head) {
    return new IcebergStatements(identifier(name), List.of(), name, head);
  }

  /**
   * Declares a Hadoop catalog over the folder's parent. A Spark session cannot redefine a catalog
   * that it has loaded, so each parent folder gets its own catalog name.
   */
  static Statements ofHadoopTable(Location folder, TableMetadata head) {
    String catalog = "xtable_" + Integer.toHexString(folder.parent().hashCode());
    String set = "SET spark.sql.catalog." + catalog;
    return new IcebergStatements(
        folder.toString(),
        List.of(
            set + "=org.apache.iceberg.spark.SparkCatalog",
            set + ".type=hadoop",
            "SET " + identifier("spark.sql.catalog." + catalog + ".cache-enabled") + "=false",
            set + ".warehouse=" + identifier(folder.parent().toString())),
        List.of(catalog, folder.name()),
        head);
  }

  @Override
  public String reference() {
    return reference;
  }

  @Override
  public List<String> rewriteFiles(Goal goal) {
    switch (goal) {
      case NO_ROW_DELETES:
        return inCatalog(rewrite("'delete-file-threshold', '1'"));
      case OWN_FOLDERS:
        return inCatalog(
            alter(
                "UNSET TBLPROPERTIES IF EXISTS ('write.data.path', 'write.folder-storage.path', 'write.object-storage.path')"),
            rewrite(ALL_FILES));
      case PARQUET:
        return inCatalog(
            alter(
                "SET TBLPROPERTIES ('write.format.default' = 'parquet', 'write.delete.format.default' = 'parquet')"),
            rewrite(ALL_FILES));
      default:
        return inCatalog(rewrite(ALL_FILES));
    }
  }

  /**
   * Rewrites the table as readers see it, to end the hold on a file that is listed twice. On such a
   * table compaction fails and UPDATE adds rows, and INSERT OVERWRITE depends on session settings.
   */
  List<String> replaceRows() {
    String table = identifier(name);
    return inCatalog("INSERT INTO " + table + " REPLACE WHERE true SELECT * FROM " + table);
  }

  private String rewrite(String options) {
    return String.format(
        "CALL %s.system.rewrite_data_files(table => %s, options => map(%s))",
        identifier(name.get(0)), literal(identifier(name)), options);
  }

  @Override
  public List<String> renameColumn(ColumnPath column, String newName) {
    return inCatalog(
        alter("RENAME COLUMN " + identifier(column.names()) + " TO " + identifier(newName)));
  }

  @Override
  public List<String> changeType(ColumnPath column, String sqlType) {
    return inCatalog(
        alter("ALTER COLUMN " + identifier(column.names()) + " TYPE " + sqlType),
        rewrite(ALL_FILES));
  }

  @Override
  public List<String> addStoredName(int fieldId, String storedName) {
    String ofSchema = NameMappingParser.toJson(MappingUtil.create(head.schema()));
    JsonNode mapping = Json.parse(head.property(TableProperties.DEFAULT_NAME_MAPPING, ofSchema));
    if (!addName(mapping, fieldId, storedName)) {
      return List.of();
    }
    String key = literal(TableProperties.DEFAULT_NAME_MAPPING);
    return inCatalog(
        alter("SET TBLPROPERTIES (" + key + " = " + literal(Json.write(mapping)) + ")"));
  }

  /** Returns false if the field is not mapped, or a sibling has the name. */
  private static boolean addName(JsonNode siblings, int fieldId, String storedName) {
    for (JsonNode field : siblings) {
      if (field.path("field-id").asInt(-1) == fieldId) {
        List<JsonNode> owners =
            siblings.valueStream().filter(other -> hasName(other, storedName)).collect(toList());
        if (owners.isEmpty()) {
          ((ObjectNode) field).withArrayProperty("names").add(storedName);
        }
        return owners.stream().allMatch(field::equals);
      }
      if (addName(field.path("fields"), fieldId, storedName)) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasName(JsonNode field, String name) {
    return field.path("names").valueStream().map(JsonNode::asText).anyMatch(name::equals);
  }

  private String alter(String clause) {
    return "ALTER TABLE " + identifier(name) + " " + clause;
  }

  private List<String> inCatalog(String... statements) {
    List<String> all = new ArrayList<>(catalogSettings);
    // In Iceberg 1.5 and 1.6, the vectorized reader would hand a rewrite garbled INT96 values.
    List<String> settings = List.of("spark.sql.iceberg.vectorization.enabled=false");
    all.addAll(Statements.under(settings, List.of(statements)));
    return all;
  }
}
