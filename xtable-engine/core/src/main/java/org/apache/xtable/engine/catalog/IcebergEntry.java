package org.apache.xtable.engine.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.mirror.IcebergFolders;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TextDigest;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.spi.MirrorDescription;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/**
 * The Iceberg metadata of one catalog entry. It is a copy of the mirror's, so that it can keep the
 * properties and comments that users add, and stays readable after the original has expired.
 */
public final class IcebergEntry {
  /** How many copies an entry keeps, since readers and writers may still be using earlier ones. */
  private static final int KEPT_VERSIONS = 5;

  private final PublishAttempt attempt;
  private final Storage storage;
  private final Location root;
  private final @Nullable TableMetadata existing;
  private final @Nullable Snapshot current;

  /** Takes what the entry holds now, or null if there is no entry or its file is gone. */
  public IcebergEntry(PublishAttempt attempt, @Nullable TableMetadata existing) {
    this.attempt = attempt;
    this.storage = attempt.table().storage();
    this.root = attempt.table().mirrorRoot();
    this.existing = existing;
    this.current = existing == null ? null : existing.currentSnapshot();
    if (current != null
        && Stream.of(Cursor.KEY, Cursor.SOURCE_VERSION_KEY, Cursor.APACHE_XTABLE_KEY)
            .noneMatch(current.summary()::containsKey)) {
      throw CatalogException.lasting(
          "Something else committed snapshot "
              + current.snapshotId()
              + " to the entry, which is read-only.",
          "Stop that writer. " + CatalogException.anotherName(attempt.publication()));
    }
  }

  /** An entry that names a metadata file. */
  public static IcebergEntry at(PublishAttempt attempt, Optional<String> file) {
    Storage storage = attempt.table().storage();
    return new IcebergEntry(
        attempt,
        file.map(storage::locate).flatMap(location -> read(storage, location)).orElse(null));
  }

  private static Optional<TableMetadata> read(Storage storage, Location file) {
    if (!file.name().endsWith(".gz.metadata.json")) {
      return storage.readText(file).map(TableMetadataParser::fromJson);
    }
    try (InputStream input = new GZIPInputStream(storage.open(file))) {
      return Optional.of(TableMetadataParser.fromJson(new String(input.readAllBytes(), UTF_8)));
    } catch (IOException e) {
      throw new StorageException("read", file, e);
    }
  }

  public boolean isAt(MirrorDescription mirror) {
    return current != null && Long.toString(current.snapshotId()).equals(mirror.revision());
  }

  /** The mirror's metadata, with the properties and column comments that only the entry has. */
  public TableMetadata updatedTo(MirrorDescription mirror, Map<String, String> ownProperties) {
    TableMetadata source =
        read(storage, mirror.metadataFile()).orElseThrow(CatalogException::mirrorRemoved);
    Map<String, String> properties = new HashMap<>();
    Schema schema = source.schema();
    if (existing != null) {
      properties.putAll(existing.properties());
      properties.remove(Cursor.APACHE_XTABLE_KEY);
      schema = withComments(schema, existing.schema());
    }
    properties.putAll(source.properties());
    properties.put(
        TableProperties.WRITE_METADATA_LOCATION,
        storage.spellLike(IcebergFolders.ofCatalogs(root), source.location()));
    properties.putAll(ownProperties);
    TableMetadata updated =
        TableMetadata.buildFrom(source)
            .setCurrentSchema(schema, source.lastColumnId())
            .setProperties(properties)
            .build();
    // The log of earlier files is dropped: they are the mirror's, and a catalog may delete them.
    ObjectNode json = (ObjectNode) Json.parse(TableMetadataParser.toJson(updated));
    return TableMetadataParser.fromJson(json.<ObjectNode>without("metadata-log"));
  }

  private static Schema withComments(Schema schema, Schema commented) {
    List<Types.NestedField> columns = new ArrayList<>();
    for (Types.NestedField column : schema.columns()) {
      Types.NestedField other = commented.asStruct().field(column.name());
      String comment = column.doc() == null && other != null ? other.doc() : null;
      columns.add(
          comment == null ? column : Types.NestedField.from(column).withDoc(comment).build());
    }
    return new Schema(schema.schemaId(), columns, schema.identifierFieldIds());
  }

  /**
   * Writes a copy and deletes old ones. Call it before changing the entry, since upkeep spares only
   * the files that some copy needs.
   */
  public String store(TableMetadata metadata) {
    long version = metadata.currentSnapshot().sequenceNumber();
    String tag = "-" + entryId() + "-";
    Location folder = IcebergFolders.published(root);
    Location copy = folder.child(version + tag + UUID.randomUUID() + ".metadata.json");
    storage.createIfAbsent(copy, Content.of(TableMetadataParser.toJson(metadata)));
    Pattern ownCopy = Pattern.compile("\\d{1,9}" + tag + ".*");
    NavigableMap<Long, List<Location>> older =
        storage.list(folder).stream()
            .map(FileInfo::location)
            .filter(file -> ownCopy.matcher(file.name()).matches())
            .collect(
                groupingBy(
                    file -> Long.valueOf(file.name().split("-", 2)[0]), TreeMap::new, toList()));
    if (current != null) {
      older.remove(current.sequenceNumber());
    }
    older.headMap(version, true).descendingMap().values().stream()
        .skip(KEPT_VERSIONS)
        .flatMap(List::stream)
        .forEach(storage::delete);
    return storage.spellLike(copy, metadata.location());
  }

  /** Tells this entry's copies from those of the mirror's other entries. */
  private String entryId() {
    Publication entry = attempt.publication();
    String namespace = String.join(".", entry.namespace());
    String identity =
        String.join(".", entry.catalog().name(), namespace, entry.table())
            + Stream.of("uri", "warehouse", "region", "catalog-id")
                .map(key -> " " + entry.catalog().option(key).orElse(""))
                .collect(joining());
    return Long.toHexString(TextDigest.of(identity).getMostSignificantBits());
  }
}
