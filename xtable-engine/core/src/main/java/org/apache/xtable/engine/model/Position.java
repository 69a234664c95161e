package org.apache.xtable.engine.model;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One version of one source table, in a form that outlives the process. */
public final class Position {
  private final String identity;
  private final String token;
  private final String version;
  private final long seenAt;

  public Position(String identity, String token, String version) {
    this(identity, token, version, 0);
  }

  public Position(String identity, String token, String version, long seenAt) {
    this.identity = identity;
    this.token = token;
    this.version = version;
    this.seenAt = seenAt;
  }

  /**
   * The time of the source's metadata that showed this version, or 0, for a source whose tokens
   * have no order. It takes no part in equality.
   */
  public long seenAt() {
    return seenAt;
  }

  /** Identifies the table. It differs for a table that was created again at the same path. */
  public String identity() {
    return identity;
  }

  /** Whatever the source needs to resume. Equal tokens mean equal rows and definitions. */
  public String token() {
    return token;
  }

  /** The version as the source's users know it: a Delta version, snapshot id or Hudi instant. */
  public String version() {
    return version;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Position
        && identity.equals(((Position) other).identity)
        && token.equals(((Position) other).token);
  }

  @Override
  public int hashCode() {
    return Objects.hash(identity, token);
  }
}
