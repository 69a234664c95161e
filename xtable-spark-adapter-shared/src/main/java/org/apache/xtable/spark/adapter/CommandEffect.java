package org.apache.xtable.spark.adapter;

import static org.apache.xtable.spark.interop.Fields.part;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.xtable.spark.interop.Fields;
import org.apache.xtable.spark.interop.ScalaCollections;
import scala.Product;

/**
 * What a command does to the table that it names. A wrong guess here refuses a job's statement, so
 * a command that is not known to change a table counts as harmless.
 */
enum CommandEffect {
  NONE,
  /** Drops, renames or annotates the catalog's entry, which may or may not own the folder. */
  CHANGES_ENTRY,
  /** Fills a table that it creates. */
  CREATES,
  /** Like CREATES, but replaces or appends to a table that has the name already. */
  CREATES_OR_CHANGES,
  CHANGES_TABLE;

  private static final Pattern ABOUT_NO_TABLE =
      Pattern.compile(
          "Show|View|Namespace|Database|Function|Variable|Catalog|Dir(?:Command)?$|^Set(?:Command)?$");
  private static final Pattern CREATES_TABLE = Pattern.compile("^(?:Create|Replace)\\w*Table");
  private static final Pattern DROPS_TABLE = Pattern.compile("^Drop(?:Hoodie)?Table(?:Command)?$");
  private static final Pattern ANNOTATES_TABLE =
      Pattern.compile(
          "(?:Set|Unset)(?:Table)?Properties|^Comment|^RenameTable|^AlterTable(?:Rename|SetLocation)Command");
  private static final Pattern WRITES =
      Pattern.compile(
          "Insert|Append|Overwrite|Replace|^Write\\w*Delta|Merge|Update|Delete|Truncate|Alter|Rename"
              + "|^Add|^Drop|^Set|CreateIndex|Vacuum|Optimize|Reorg|Restore|Compaction|Repair"
              + "|Recover|LoadData");
  private static final List<String> COLUMN_CHANGES =
      List.of("dataType", "nullable", "position", "newDataType", "newNullability", "newPosition");

  static CommandEffect of(LogicalPlan command) {
    String kind = PlanReader.nameOf(command);
    if (ABOUT_NO_TABLE.matcher(kind).find()) {
      return NONE;
    }
    if (CREATES_TABLE.matcher(kind).find()) {
      if (kind.startsWith("Replace")
          || part(command, "mode", SaveMode.class)
              .filter(mode -> mode == SaveMode.Overwrite || mode == SaveMode.Append)
              .isPresent()) {
        return CREATES_OR_CHANGES;
      }
      // With no query it only registers what is there, which is how a mirror gets a name.
      return part(command, "query", LogicalPlan.class).isPresent() ? CREATES : NONE;
    }
    if (DROPS_TABLE.matcher(kind).find()) {
      return Fields.read(command, "purge", Boolean.class).orElse(false)
          ? CHANGES_TABLE
          : CHANGES_ENTRY;
    }
    if (ANNOTATES_TABLE.matcher(kind).find()
        || (kind.startsWith("AlterColumn") && changesOnlyComments(command))) {
      return CHANGES_ENTRY;
    }
    return WRITES.matcher(kind).find() ? CHANGES_TABLE : NONE;
  }

  /** Spark 4 keeps the changes in a list. */
  private static boolean changesOnlyComments(LogicalPlan alter) {
    return Stream.<Object>concat(
            Stream.of(alter), ScalaCollections.inField(alter, "specs", Product.class).stream())
        .allMatch(
            change ->
                COLUMN_CHANGES.stream()
                    .allMatch(field -> part(change, field, Object.class).isEmpty()));
  }
}
