package org.apache.xtable.engine.format.hudi.table;

import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.jspecify.annotations.Nullable;

/** A file on the timeline, whose name says that an instant is requested, inflight or completed. */
public final class TimelineFile {
  public static final String COMMIT = "commit";
  public static final String DELTA_COMMIT = "deltacommit";
  public static final String REPLACE_COMMIT = "replacecommit";
  public static final String CLEAN = "clean";
  public static final String SAVEPOINT = "savepoint";

  private static final Pattern NAME =
      Pattern.compile("(\\d+)(?:_(\\d+))?(?=\\.)(?:\\.([a-z]+))??(?:\\.(requested|inflight))?");
  private static final Set<String> WRITES =
      Set.of(COMMIT, DELTA_COMMIT, REPLACE_COMMIT, "compaction", "logcompaction", "clustering");

  private final FileInfo file;
  private final String time;
  private final String completionTime;
  private final String action;
  private final @Nullable String pendingState;

  private TimelineFile(FileInfo file, Matcher name) {
    this.file = file;
    this.time = name.group(1);
    this.completionTime = Objects.requireNonNullElse(name.group(2), time);
    // An inflight commit is the one file that does not name its action.
    this.action = Objects.requireNonNullElse(name.group(3), COMMIT);
    this.pendingState = name.group(4);
  }

  static Optional<TimelineFile> of(FileInfo file) {
    Matcher name = NAME.matcher(file.location().name());
    return name.matches() ? Optional.of(new TimelineFile(file, name)) : Optional.empty();
  }

  public static boolean isInstant(String fileName) {
    return NAME.matcher(fileName).matches();
  }

  public FileInfo file() {
    return file;
  }

  /** The time at which the instant was requested, which names it. Times compare as text. */
  public String time() {
    return time;
  }

  /** The same as {@link #time} on a timeline that records no completion times. */
  public String completionTime() {
    return completionTime;
  }

  public boolean is(String wantedAction) {
    return action.equals(wantedAction);
  }

  public boolean isWrite() {
    return WRITES.contains(action);
  }

  public boolean isCompleted() {
    return pendingState == null;
  }

  public boolean isRequested() {
    return "requested".equals(pendingState);
  }
}
