package org.apache.xtable.engine.format.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.xtable.engine.format.delta.log.action.ActionReader;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;

/** One commit of a log: what kind of change it is, and its file actions. */
public final class CommitFile {
  private static final Set<String> FILE_ACTIONS = Set.of("add", "remove");
  private static final Set<String> ALL_ACTIONS =
      Set.of("add", "remove", "commitInfo", "metaData", "protocol");

  /** A commit up to this size is read once and kept. A larger one is read again when needed. */
  private static final long MAX_KEPT_BYTES = 16 * 1024;

  private final Storage storage;
  private final FileInfo file;
  private final Map<String, JsonNode> tableActions = new HashMap<>();
  private final List<Map.Entry<String, JsonNode>> keptFileActions = new ArrayList<>();
  private boolean hasAdds;
  private boolean hasRemoves;
  private boolean changesData;

  public CommitFile(Storage storage, FileInfo file) {
    this.storage = storage;
    this.file = file;
    if (file.size() <= MAX_KEPT_BYTES) {
      ActionReader.read(storage, file, ALL_ACTIONS, this::note);
    } else {
      ActionReader.skim(storage, file, FILE_ACTIONS, "dataChange", this::note);
    }
  }

  /** About what a commit takes of the heap once it has been read. */
  static long heapBytesOf(FileInfo file) {
    return 4 * Math.min(file.size(), MAX_KEPT_BYTES);
  }

  private void note(String kind, JsonNode action) {
    if (!FILE_ACTIONS.contains(kind)) {
      tableActions.put(kind, action);
      return;
    }
    hasAdds |= kind.equals("add");
    hasRemoves |= kind.equals("remove");
    changesData |= action.path("dataChange").asBoolean(true);
    if (file.size() <= MAX_KEPT_BYTES) {
      keptFileActions.add(Map.entry(kind, action));
    }
  }

  public FileInfo file() {
    return file;
  }

  /** A missing node if the commit has none. */
  public JsonNode commitInfo() {
    return tableActions.getOrDefault("commitInfo", MissingNode.getInstance());
  }

  public Optional<JsonNode> metadata() {
    return Optional.ofNullable(tableActions.get("metaData"));
  }

  public Optional<JsonNode> protocol() {
    return Optional.ofNullable(tableActions.get("protocol"));
  }

  public boolean hasAdds() {
    return hasAdds;
  }

  public ChangeKind kind() {
    if (!hasRemoves) {
      return ChangeKind.APPEND;
    }
    return changesData ? ChangeKind.OVERWRITE : ChangeKind.REWRITE;
  }

  public void forEachAdd(Consumer<JsonNode> action) {
    if (hasAdds) {
      forEach("add", action);
    }
  }

  public void forEachRemove(Consumer<JsonNode> action) {
    if (hasRemoves) {
      forEach("remove", action);
    }
  }

  private void forEach(String kind, Consumer<JsonNode> action) {
    BiConsumer<String, JsonNode> each = (name, json) -> action.accept(json);
    if (file.size() <= MAX_KEPT_BYTES) {
      keptFileActions.stream()
          .filter(entry -> entry.getKey().equals(kind))
          .forEach(entry -> ActionReader.accept(file, each, kind, entry.getValue()));
    } else {
      ActionReader.read(storage, file, Set.of(kind), each);
    }
  }
}
