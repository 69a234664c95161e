package org.apache.xtable.engine.format.paimon.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;

/** Works out where a table's files lie, since manifests have only their names and partitions. */
public final class FilePaths {
  private static final String ESCAPED = "\"#%'*/:=?\\\u007F{}[]^";
  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);
  private static final int REMEMBERED_BUCKETS = 256;

  private final Storage storage;
  private final Location root;
  private final PaimonSchema schema;
  private final boolean hasLegacyNames;
  private final RecentMap<Bucket, Location> folders = new RecentMap<>(REMEMBERED_BUCKETS);

  public FilePaths(Storage storage, Location root, PaimonSchema schema) {
    this.storage = storage;
    this.root = root;
    this.schema = schema;
    this.hasLegacyNames = schema.options().word("partition.legacy-name", "true").equals("true");
    for (Column column : schema.partitionColumns()) {
      // Their names are a Java object's address, and a time in the writer's own zone.
      if (column.kind() == Kind.BINARY
          || !column.children().isEmpty()
          || (column.kind() == Kind.TIMESTAMP && !hasLegacyNames)) {
        throw PaimonHolds.UNKNOWN_FEATURE.held(
            "partition folders by the type " + column.typeName());
      }
    }
  }

  public Location of(FileEntry file) {
    return inBucket(file.externalPath(), file.bucket(), file.name());
  }

  public Location of(Vector vector) {
    return schema.options().isOn("index-file-in-data-file-dir")
        ? inBucket(vector.externalPath(), vector.bucket(), vector.indexName())
        : root.child("index/" + vector.indexName());
  }

  private Location inBucket(Optional<String> externalPath, Bucket bucket, String name) {
    return externalPath
        .map(storage::locate)
        .orElseGet(() -> folders.get(bucket).orElseGet(() -> folderOf(bucket)).child(name));
  }

  private Location folderOf(Bucket bucket) {
    if (bucket.number() < 0) {
      throw PaimonHolds.UNKNOWN_FEATURE.held("files in the bucket " + bucket.number());
    }
    Location data =
        schema
            .options()
            .get("data-file.path-directory")
            .map(folder -> storage.locate(new Path(new Path(root.toString()), folder).toString()))
            .orElse(root);
    StringBuilder path = new StringBuilder();
    List<Column> columns = schema.partitionColumns();
    @Nullable Object[] values = bucket.partition().values(columns);
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      String text = value == null ? "" : spell(value, columns.get(i));
      path.append(escape(columns.get(i).name()))
          .append('=')
          .append(
              escape(
                  text.isBlank()
                      ? schema
                          .options()
                          .get("partition.default-name")
                          .orElse("__DEFAULT_PARTITION__")
                      : text))
          .append('/');
    }
    Location folder = data.child(path + "bucket-" + bucket.number());
    folders.put(bucket, folder);
    return folder;
  }

  private String spell(Object value, Column column) {
    switch (column.kind()) {
      case STRING:
        return new String((byte[]) value, UTF_8);
      case DECIMAL:
        return ((BigDecimal) value).toPlainString();
      case DATE:
        return hasLegacyNames ? value.toString() : LocalDate.ofEpochDay((Integer) value).toString();
      case TIMESTAMP:
      case TIMESTAMP_NTZ:
        LocalDateTime time =
            LocalDateTime.ofInstant(Value.ofLong((Long) value).asInstant(), ZoneOffset.UTC);
        return hasLegacyNames
            ? time.toString()
            : SECONDS.format(time) + fraction(time, column.size());
      default:
        return value.toString();
    }
  }

  /** Has the column's number of digits, or more if the value does. */
  private static String fraction(LocalDateTime time, int digits) {
    BigDecimal exact =
        BigDecimal.valueOf(time.get(ChronoField.NANO_OF_SECOND), 9).stripTrailingZeros();
    return exact.setScale(Math.max(digits, exact.scale())).toPlainString().substring(1);
  }

  private static String escape(String text) {
    StringBuilder escaped = new StringBuilder();
    text.chars()
        .forEach(
            unit ->
                escaped.append(
                    unit < ' ' || ESCAPED.indexOf(unit) >= 0
                        ? String.format("%%%02X", unit)
                        : Character.toString((char) unit)));
    return escaped.toString();
  }
}
