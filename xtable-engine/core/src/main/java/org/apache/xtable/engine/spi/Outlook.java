package org.apache.xtable.engine.spi;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a table's definition says of its future, and the holds and limits that this invites. */
public final class Outlook {
  /** Something that the source's writers will do. */
  public enum Prospect {
    ROW_DELETES,
    /** New columns are stored under other names than their own. */
    OTHER_NAMES,
    /** Columns are stored with field ids, and the elements of lists and maps without. */
    UNNUMBERED_ELEMENTS,
    TWO_LEVEL_LISTS
  }

  private final Map<Prospect, String> causes = new EnumMap<>(Prospect.class);
  private final List<String> warnings = new ArrayList<>();

  /** For a source. The cause is a sentence that names the setting. */
  public void expect(Prospect prospect, String cause) {
    causes.putIfAbsent(prospect, cause);
  }

  /** For a target: the cause of a prospect, if the table has it. */
  public Optional<String> causeOf(Prospect prospect) {
    return Optional.ofNullable(causes.get(prospect));
  }

  /** Takes the code of a hold or a limit, and the sentences that explain it. */
  public void warn(String code, String... sentences) {
    warnings.add(code + ": " + String.join(" ", sentences));
  }

  public List<String> warnings() {
    return warnings;
  }
}
