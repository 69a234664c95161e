package org.apache.xtable.engine.format.paimon.source;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.format.paimon.table.Manifests;
import org.apache.xtable.engine.format.paimon.table.PaimonSchema;
import org.apache.xtable.engine.format.paimon.table.Snapshot;
import org.apache.xtable.engine.format.paimon.table.TableFolder;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.io.MalformedException;

/**
 * Puts a table's snapshots and schemas, which Paimon numbers apart, in one order. A version is a
 * pair of them, and a step changes one of the two.
 */
final class Timeline {
  private static final Pattern TOKEN = Pattern.compile("(\\d{1,18})@\\w+/(\\d{1,18})@\\w+");

  /** The memory account counts in paths, and a kept commit takes at most as much as this many. */
  private static final long PATHS_PER_COMMIT = 20;

  private final TableContext table;
  private final TableFolder folder;
  private final NavigableMap<Long, PaimonSchema> schemas;
  private final Manifests manifests;
  private final Map<Long, FileDescriber> describers = new HashMap<>();

  Timeline(TableContext table, TableFolder folder, NavigableMap<Long, PaimonSchema> schemas) {
    this.table = table;
    this.folder = folder;
    this.schemas = schemas;
    this.manifests = new Manifests(table.storage(), table.basePath());
  }

  /** A table has no id, but its first schema has the time at which it was created. */
  String identity() {
    return schemas.firstEntry().getValue().digest();
  }

  Manifests manifests() {
    return manifests;
  }

  MemoryAccount memory() {
    return table.memory();
  }

  PaimonVersion at(Snapshot snapshot, long schemaId) {
    return new PaimonVersion(this, snapshot, schema(schemaId));
  }

  PaimonSchema schema(long id) {
    PaimonSchema schema = schemas.get(id);
    if (schema == null) {
      throw new MalformedException(table.basePath().child("schema"), "it lacks schema-" + id, null);
    }
    return schema;
  }

  FileDescriber describer(PaimonSchema schema) {
    return describers.computeIfAbsent(
        schema.id(),
        id ->
            new FileDescriber(
                table,
                schema,
                Definitions.of(List.copyOf(schemas.headMap(id, true).values())),
                this::schema));
  }

  Position positionOf(Snapshot snapshot, PaimonSchema schema) {
    return new Position(
        identity(),
        snapshot.id() + "@" + snapshot.digest() + "/" + schema.id() + "@" + schema.digest(),
        Long.toString(snapshot.id()));
  }

  /** Empty if the snapshot has expired, or another has taken its id. */
  Optional<PaimonVersion> at(Position position) {
    Matcher ids = TOKEN.matcher(position.token());
    if (!ids.matches() || !schemas.containsKey(Long.parseLong(ids.group(2)))) {
      return Optional.empty();
    }
    return folder
        .snapshot(Long.parseLong(ids.group(1)))
        .map(snapshot -> at(snapshot, Long.parseLong(ids.group(2))))
        .filter(version -> version.position().equals(position));
  }

  Optional<PaimonVersion> before(PaimonVersion version) {
    Snapshot snapshot = version.snapshot();
    long schemaId = version.schema().id();
    Long earlierSchema = schemas.lowerKey(schemaId);
    if (earlierSchema != null && schemaId > snapshot.schemaId()) {
      return Optional.of(at(snapshot, earlierSchema));
    }
    return snapshot.id() == 0
        ? Optional.empty()
        : folder.snapshot(snapshot.id() - 1).map(earlier -> at(earlier, schemaId));
  }

  /** Every version from one to the other, with both. Empty if there is no way between them. */
  Optional<List<PaimonVersion>> between(Position earlier, PaimonVersion end) {
    PaimonVersion start = at(earlier).orElse(null);
    if (start == null
        || start.snapshot().id() > end.snapshot().id()
        || start.schema().id() > end.schema().id()) {
      return Optional.empty();
    }
    return snapshotsAfter(start.snapshot(), end.snapshot())
        .map(
            snapshots -> {
              List<PaimonVersion> versions = new ArrayList<>(List.of(start));
              for (Snapshot snapshot : snapshots) {
                addSchemas(versions, Math.min(snapshot.schemaId(), end.schema().id()));
                versions.add(at(snapshot, versions.get(versions.size() - 1).schema().id()));
              }
              addSchemas(versions, end.schema().id());
              return versions;
            });
  }

  private void addSchemas(List<PaimonVersion> versions, long lastId) {
    PaimonVersion last = versions.get(versions.size() - 1);
    schemas.tailMap(last.schema().id(), false).keySet().stream()
        .filter(id -> id <= lastId)
        .forEach(id -> versions.add(at(last.snapshot(), id)));
  }

  private Optional<List<Snapshot>> snapshotsAfter(Snapshot start, Snapshot end) {
    long count = end.id() - start.id();
    if (count <= 1) {
      return count == 1
          ? Optional.of(List.of(end))
          : Optional.of(List.<Snapshot>of()).filter(none -> start.equals(end));
    }
    // Snapshots expire from the first on, so this spares a search for thousands that are gone.
    if (!memory().tryKeepFiles(Timeline.class, count * PATHS_PER_COMMIT)
        || (start.id() == 0 && folder.snapshot(1).isEmpty())) {
      return Optional.empty();
    }
    List<Snapshot> snapshots = new ArrayList<>();
    Parallel.mapRange((int) count - 1, index -> folder.snapshot(start.id() + 1 + index))
        .forEach(found -> found.ifPresent(snapshots::add));
    // A rollback deletes from the last on. So if the last is still there, none was replaced.
    folder.snapshot(end.id()).filter(end::equals).ifPresent(snapshots::add);
    return Optional.of(snapshots).filter(all -> all.size() == count);
  }
}
