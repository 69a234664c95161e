package org.apache.xtable.engine.format.delta.source;

import static org.apache.xtable.engine.hold.Statements.identifier;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.format.delta.log.ColumnMapping;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.read.DeltaSchemaReader;
import org.apache.xtable.engine.hold.Statements;
import org.apache.xtable.engine.hold.Statements.Goal;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.Location;

/** Writes the Spark SQL that ends a hold on a Delta source, to suit the table's newest version. */
final class DeltaStatements implements Statements {
  private final Location folder;
  private final List<String> name;
  private final DeltaSnapshot head;

  /** The name is empty for a table that was given by its path. */
  DeltaStatements(Location folder, List<String> name, DeltaSnapshot head) {
    this.folder = folder;
    this.name = name;
    this.head = head;
  }

  @Override
  public String reference() {
    return name.isEmpty() ? folder.toString() : identifier(name);
  }

  private String table() {
    return identifier(name.isEmpty() ? List.of("delta", folder.toString()) : name);
  }

  @Override
  public List<String> rewriteFiles(Goal goal) {
    switch (goal) {
      case NO_ROW_DELETES:
        return List.of("REORG TABLE " + table() + " APPLY (PURGE)");
      case OWN_FOLDERS:
        String plainFolders = setProperty("delta.randomizeFilePrefixes", "false");
        // Column mapping gives random folders too, and turning it off rewrites every file.
        return ColumnMapping.of(head) == ColumnMapping.NONE
            ? rewriteAfter(plainFolders)
            : List.of(plainFolders, setProperty(ColumnMapping.MODE_KEY, "none"));
      case PARQUET:
        return List.of();
      case MICROSECONDS:
        return rewriteUnder("spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS");
      case GREGORIAN_CALENDAR:
        return rewriteUnder(
            "spark.sql.parquet.datetimeRebaseModeInWrite=CORRECTED",
            "spark.sql.parquet.int96RebaseModeInWrite=CORRECTED");
      case THREE_LEVEL_LISTS:
        return rewriteUnder("spark.sql.parquet.writeLegacyFormat=false");
      case WHOLE_FIELD_IDS:
        // In id mode Delta needs the field ids, so Iceberg compatibility has to add those of lists
        // and maps. In the other modes the files can do without ids.
        return ColumnMapping.of(head) == ColumnMapping.ID
            ? rewriteAfter(
                "REORG TABLE " + table() + " APPLY (PURGE)",
                setProperty("delta.enableDeletionVectors", "false"),
                setProperty("delta.enableIcebergCompatV2", "true"))
            : rewriteUnder("spark.sql.parquet.fieldId.write.enabled=false");
      case PLAIN_NAMES:
        // Delta rewrites every file as it turns the mapping off.
        return List.of(setProperty(ColumnMapping.MODE_KEY, "none"));
      default:
        return rewriteAfter();
    }
  }

  @Override
  public Optional<String> adviceOn(Goal goal) {
    if (rewriteFiles(goal).contains(overwrite())) {
      return Optional.of(
          "Rewrite the table's data files. For this table that takes an overwrite with its own rows, at which streams on it stop.");
    }
    return goal == Goal.WHOLE_FIELD_IDS && ColumnMapping.of(head) == ColumnMapping.ID
        ? Optional.of(
            "Turn on Iceberg compatibility, which rules out deletion vectors and older writers, and rewrite the data files.")
        : Optional.empty();
  }

  private List<String> rewriteUnder(String... settings) {
    return Statements.under(List.of(settings), rewriteAfter());
  }

  /**
   * Statements that rewrite every file. A plain OPTIMIZE skips large files and those alone in their
   * partition. Z-ordering rewrites them all, and changes no row.
   */
  private List<String> rewriteAfter(String... preparations) {
    List<String> statements = new ArrayList<>(List.of(preparations));
    Optional<String> column = orderableColumn();
    if (head.hasFeature("clustering") || column.isEmpty()) {
      statements.add(overwrite());
    } else {
      statements.addAll(
          Statements.under(
              List.of("spark.databricks.delta.optimize.zorder.checkStatsCollection.enabled=false"),
              List.of("OPTIMIZE " + table() + " ZORDER BY (" + identifier(column.get()) + ")")));
    }
    return statements;
  }

  private String overwrite() {
    return "INSERT OVERWRITE " + table() + " SELECT * FROM " + table();
  }

  private Optional<String> orderableColumn() {
    List<String> partitioning = head.metadata().partitionColumns();
    return DeltaSchemaReader.sortableColumns(head.metadata())
        // Delta does not find a Z-order column whose name needs quoting.
        .filter(column -> identifier(column).equals(column))
        .filter(column -> partitioning.stream().noneMatch(column::equalsIgnoreCase))
        .findFirst();
  }

  @Override
  public List<String> renameColumn(ColumnPath column, String newName) {
    String rename =
        alter("RENAME COLUMN " + identifier(column.names()) + " TO " + identifier(newName));
    return ColumnMapping.of(head) == ColumnMapping.NONE
        ? List.of(setProperty(ColumnMapping.MODE_KEY, "name"), rename)
        : List.of(rename);
  }

  @Override
  public List<String> changeType(ColumnPath column, String sqlType) {
    return rewriteAfter(
        setProperty("delta.enableTypeWidening", "true"), alterType(column, sqlType));
  }

  private String alterType(ColumnPath column, String sqlType) {
    return alter("ALTER COLUMN " + identifier(column.names()) + " TYPE " + sqlType);
  }

  private String setProperty(String key, String value) {
    return alter("SET TBLPROPERTIES ('" + key + "' = '" + value + "')");
  }

  private String alter(String clause) {
    return "ALTER TABLE " + table() + " " + clause;
  }
}
