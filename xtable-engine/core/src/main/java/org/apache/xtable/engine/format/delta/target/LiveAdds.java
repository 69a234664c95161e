package org.apache.xtable.engine.format.delta.target;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.memory.MemoryAccount;

/** A mirror's live files before a restatement, by the rows that each stands for. */
final class LiveAdds {
  private final DeltaLog log;
  private final Map<String, ObjectNode> byRows;

  /** A lost write can leave a file live twice. */
  private final List<ObjectNode> repeated;

  private LiveAdds(DeltaLog log, Map<String, ObjectNode> byRows, List<ObjectNode> repeated) {
    this.log = log;
    this.byRows = byRows;
    this.repeated = repeated;
  }

  /** A version below 0 has no files. */
  static LiveAdds read(DeltaLog log, long version, MemoryAccount memory) {
    LiveAdds live = new LiveAdds(log, new HashMap<>(), new ArrayList<>());
    if (version >= 0) {
      log.forEachAdd(
          version,
          add -> {
            ObjectNode reference = CommitWriter.reference(add);
            if (live.byRows.putIfAbsent(live.rowsOf(add), reference) != null) {
              live.repeated.add(reference);
            }
            memory.keepFiles(LiveAdds.class, live.byRows.size() + live.repeated.size());
          });
    }
    return live;
  }

  LiveAdds copy() {
    return new LiveAdds(log, new HashMap<>(byRows), repeated);
  }

  /** Takes out the file with the same rows as a new action, however it is spelled. */
  Optional<ObjectNode> takeSameAs(JsonNode add) {
    return byRows.isEmpty()
        ? Optional.empty()
        : Optional.ofNullable(byRows.remove(rowsOf(add))).map(ObjectNode::deepCopy);
  }

  void forEachLeft(Consumer<ObjectNode> action) {
    byRows.values().forEach(reference -> action.accept(reference.deepCopy()));
    repeated.forEach(reference -> action.accept(reference.deepCopy()));
  }

  private String rowsOf(JsonNode add) {
    return log.locate(add) + "\n" + AddWriter.deletesId(add).orElse("");
  }
}
