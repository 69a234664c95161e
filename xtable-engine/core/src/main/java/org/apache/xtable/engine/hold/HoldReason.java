package org.apache.xtable.engine.hold;

import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One reason for which a mirror can be held. Each is a constant, and docs/holds.md is generated
 * from those constants and their comments. Users match on the code, so a code never changes.
 */
public final class HoldReason {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{[^}]+}");

  private final String code;
  private final String cause;
  private final Remedy remedy;

  /** The cause is a whole sentence, with a placeholder in braces for each detail. */
  public HoldReason(String code, String cause, Remedy remedy) {
    this.code = code;
    this.cause = cause;
    this.remedy = remedy;
  }

  public HoldReason(String code, String cause, String advice) {
    this(code, cause, Remedy.outsideSql(advice));
  }

  public String code() {
    return code;
  }

  public String cause() {
    return cause;
  }

  public Remedy remedy() {
    return remedy;
  }

  /** Makes the exception to throw. The details fill the cause's placeholders in order. */
  public HeldException held(Object... details) {
    Iterator<Object> next = List.of(details).iterator();
    String filled =
        PLACEHOLDER
            .matcher(cause)
            .replaceAll(placeholder -> Matcher.quoteReplacement(next.next().toString()));
    return new HeldException(code, filled, remedy);
  }
}
