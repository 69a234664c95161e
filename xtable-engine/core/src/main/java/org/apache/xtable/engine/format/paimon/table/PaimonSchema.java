package org.apache.xtable.engine.format.paimon.table;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.io.MalformedException;

/** One of a table's schema files, which also has its keys and options. */
public final class PaimonSchema {
  private static final int NEWEST_VERSION = 3;

  private final long id;
  private final int version;
  private final String digest;
  private final long timeMillis;
  private final List<Column> columns;
  private final List<Column> partitionColumns;
  private final List<Column> primaryKey;
  private final TableOptions options;

  PaimonSchema(long id, String text) {
    JsonNode json = Json.parse(text);
    this.id = id;
    this.version = json.path("version").asInt();
    this.digest = TextDigest.shortOf(text, Character.MAX_RADIX);
    this.timeMillis = json.path("timeMillis").asLong();
    this.columns = Column.parseAll(json);
    this.partitionColumns = named(Json.requiredTexts(json, "partitionKeys"));
    this.primaryKey = named(Json.requiredTexts(json, "primaryKeys"));
    this.options = new TableOptions(Json.texts(json.path("options")));
  }

  /** The top-level columns of these names, in this order. */
  public List<Column> named(List<String> names) {
    return names.stream()
        .map(
            name ->
                columns.stream()
                    .filter(column -> column.name().equals(name))
                    .findFirst()
                    .orElseThrow(
                        () -> new MalformedException("the schema lacks the column " + name)))
        .collect(toList());
  }

  public long id() {
    return id;
  }

  /** Tells two schemas of one id apart, as a branch's can replace the table's own. */
  public String digest() {
    return digest;
  }

  /** When it was written, or 0 if its writer did not say. */
  public long timeMillis() {
    return timeMillis;
  }

  public List<Column> columns() {
    return columns;
  }

  public List<Column> partitionColumns() {
    return partitionColumns;
  }

  public boolean hasPrimaryKey() {
    return !primaryKey.isEmpty();
  }

  public boolean isInPrimaryKey(Column column) {
    return primaryKey.contains(column);
  }

  /** The primary key less the partition columns, by which a bucket's files are sorted. */
  public List<Column> sortKey() {
    return primaryKey.stream()
        .filter(column -> !partitionColumns.contains(column))
        .collect(toList());
  }

  public TableOptions options() {
    return options;
  }

  /** Whether Paimon's reader leaves out the files that no compaction has taken up yet. */
  public boolean skipsLevel0() {
    return hasPrimaryKey()
        && (options.hasDeletionVectors() || options.mergeEngine().equals(TableOptions.FIRST_ROW));
  }

  /** Whether Paimon's reader takes rows from a file that a snapshot lists. */
  public boolean shows(FileEntry file) {
    return !(skipsLevel0() && file.level() == 0)
        && !(options.postponesBuckets() && file.bucket().number() < 0);
  }

  /** Holds a table whose rows may not be those that we would find. */
  public void requireKnown() {
    if (version > NEWEST_VERSION) {
      throw PaimonHolds.UNKNOWN_FEATURE.held("a schema of version " + version);
    }
    options.requireKnown();
  }
}
