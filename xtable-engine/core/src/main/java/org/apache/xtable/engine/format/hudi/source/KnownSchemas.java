package org.apache.xtable.engine.format.hudi.source;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.jspecify.annotations.Nullable;

/** What a source remembers of its schemas from one sync to the next, as they seldom change. */
final class KnownSchemas {
  private String lastText = "";
  private @Nullable Schema lastParsed;
  private List<Object> lastInputs = List.of();
  private @Nullable SourceSchema lastDescribed;

  /** Commits that are known to record no schema of Hudi's schema on read. */
  private final Set<FileInfo> withoutIds = new HashSet<>();

  Schema parse(String text) {
    if (lastParsed == null || !text.equals(lastText)) {
      lastParsed =
          new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false).parse(text);
      lastText = text;
    }
    return lastParsed;
  }

  /** The inputs are all that the schema follows from. */
  SourceSchema describe(List<Object> inputs, Supplier<SourceSchema> described) {
    if (lastDescribed == null || !inputs.equals(lastInputs)) {
      lastDescribed = described.get();
      lastInputs = inputs;
    }
    return lastDescribed;
  }

  boolean haveNoIds(Collection<TimelineFile> commits) {
    for (TimelineFile commit : commits) {
      if (!withoutIds.contains(commit.file())) {
        return false;
      }
    }
    return true;
  }

  void noteWithoutIds(TimelineFile commit) {
    withoutIds.add(commit.file());
  }

  void forgetAllBut(Set<FileInfo> active) {
    withoutIds.retainAll(active);
  }
}
