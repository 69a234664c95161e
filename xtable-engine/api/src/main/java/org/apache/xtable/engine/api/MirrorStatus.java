package org.apache.xtable.engine.api;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where one mirror stands. */
public final class MirrorStatus {
  /** How a mirror relates to its source's current version. */
  public enum State {
    CURRENT,
    /** The next sync will bring it up to date. */
    BEHIND,
    /** There is no mirror to build upon, and the next sync will write one. */
    MISSING,
    HELD,
    /** The source or the mirror could not be read. */
    FAILED,
    NO_SOURCE
  }

  /** The commits of the source that a mirror lacks. */
  public static final class Lag {
    public static final Lag NONE = new Lag(0, Duration.ZERO);

    private final long commits;
    private final Duration time;

    public Lag(long commits, Duration time) {
      this.commits = commits;
      this.time = time;
    }

    public long commits() {
      return commits;
    }

    /** The age of the oldest of them. */
    public Duration time() {
      return time;
    }
  }

  private final TableFormat target;
  private final State state;
  private final @Nullable String sourceVersion;
  private final @Nullable String mirrorVersion;
  private final @Nullable Lag lag;
  private final @Nullable String code;
  private final @Nullable String reason;

  public MirrorStatus(
      TableFormat target,
      State state,
      @Nullable String sourceVersion,
      @Nullable String mirrorVersion,
      @Nullable Lag lag,
      @Nullable String code,
      @Nullable String reason) {
    this.code = code;
    this.target = target;
    this.state = state;
    this.sourceVersion = sourceVersion;
    this.mirrorVersion = mirrorVersion;
    this.lag = lag;
    this.reason = reason;
  }

  public TableFormat target() {
    return target;
  }

  public State state() {
    return state;
  }

  /** The source's current version. */
  public Optional<String> sourceVersion() {
    return Optional.ofNullable(sourceVersion);
  }

  /** The source version that the mirror names. */
  public Optional<String> mirrorVersion() {
    return Optional.ofNullable(mirrorVersion);
  }

  /** Empty when the source's history does not lead from the mirror's version to the current one. */
  public Optional<Lag> lag() {
    return Optional.ofNullable(lag);
  }

  /** The stable code of the hold. Empty unless the mirror is held. */
  public Optional<String> code() {
    return Optional.ofNullable(code);
  }

  /** Present unless the mirror is current. */
  public Optional<String> reason() {
    return Optional.ofNullable(reason);
  }
}
