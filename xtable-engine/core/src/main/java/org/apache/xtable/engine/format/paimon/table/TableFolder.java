package org.apache.xtable.engine.format.paimon.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;

/** Finds a table's schemas and snapshots. Those of other branches lie elsewhere. */
public final class TableFolder {
  private static final Pattern NUMBERED = Pattern.compile("(schema|snapshot)-(\\d{1,18})");
  private static final int HEAP_PER_SCHEMA_BYTE = 4;

  private final Storage storage;
  private final Location root;
  private Map<FileInfo, PaimonSchema> knownSchemas = Map.of();

  public TableFolder(Storage storage, Location root) {
    this.storage = storage;
    this.root = root;
  }

  public boolean exists() {
    return !numbered("schema").isEmpty();
  }

  private NavigableMap<Long, FileInfo> numbered(String kind) {
    NavigableMap<Long, FileInfo> files = new TreeMap<>();
    for (FileInfo file : storage.list(root.child(kind))) {
      Matcher name = NUMBERED.matcher(file.location().name());
      if (name.matches() && name.group(1).equals(kind) && !file.isFolder()) {
        files.put(Long.parseLong(name.group(2)), file);
      }
    }
    return files;
  }

  /** Every schema, by id. Paimon expires none, and only new or replaced files are read. */
  public NavigableMap<Long, PaimonSchema> schemas() {
    NavigableMap<Long, FileInfo> files = numbered("schema");
    storage
        .memory()
        .keep(
            TableFolder.class,
            HEAP_PER_SCHEMA_BYTE * files.values().stream().mapToLong(FileInfo::size).sum());
    Map<FileInfo, PaimonSchema> known = new HashMap<>(knownSchemas);
    known.keySet().retainAll(new HashSet<>(files.values()));
    List<Long> unread =
        files.keySet().stream().filter(id -> !known.containsKey(files.get(id))).collect(toList());
    for (PaimonSchema schema :
        Parallel.map(unread, id -> readSchema(id, requireNonNull(files.get(id)).location()))) {
      known.put(requireNonNull(files.get(schema.id())), schema);
    }
    knownSchemas = known;
    NavigableMap<Long, PaimonSchema> schemas = new TreeMap<>();
    known.values().forEach(schema -> schemas.put(schema.id(), schema));
    return schemas;
  }

  private PaimonSchema readSchema(long id, Location file) {
    String text = new String(storage.readAll(file), UTF_8);
    return MalformedException.within(file, () -> new PaimonSchema(id, text));
  }

  /** Goes by the hint unless a later snapshot exists, as Paimon does. */
  public Snapshot latestSnapshot() {
    return storage
        .readText(root.child("snapshot/LATEST"))
        .filter(hint -> hint.matches("[1-9]\\d{0,17}"))
        .map(Long::parseLong)
        .filter(id -> !storage.exists(snapshotFile(id + 1)))
        .flatMap(this::snapshot)
        .orElseGet(this::lastListed);
  }

  private Snapshot lastListed() {
    Map.Entry<Long, FileInfo> last = numbered("snapshot").lastEntry();
    if (last == null) {
      return Snapshot.NONE;
    }
    Location file = last.getValue().location();
    return parseSnapshot(file, new String(storage.readAll(file), UTF_8));
  }

  /** Empty if it has expired, or was rolled back. */
  public Optional<Snapshot> snapshot(long id) {
    Location file = snapshotFile(id);
    return id == 0
        ? Optional.of(Snapshot.NONE)
        : storage.readText(file).map(text -> parseSnapshot(file, text));
  }

  private static Snapshot parseSnapshot(Location file, String text) {
    return MalformedException.within(file, () -> Snapshot.parse(text));
  }

  private Location snapshotFile(long id) {
    return root.child("snapshot/snapshot-" + id);
  }
}
