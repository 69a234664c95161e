package org.apache.xtable.engine.format.hudi.target.state;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.xtable.engine.format.hudi.table.Timeline;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.jspecify.annotations.Nullable;

/** The files of a mirror's {@code .hoodie} at one moment. */
public final class MirrorListing {
  public static final String TIMELINE_FOLDER = "timeline";

  /** The name of a staged commit's archive is this, followed by the time of its parent. */
  public static final String STAGED_PREFIX = ".xtable-commit-after-";

  private static final DateTimeFormatter INSTANT =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuuMMddHHmmss")
          .appendValue(ChronoField.MILLI_OF_SECOND, 3)
          .toFormatter(Locale.ROOT)
          .withZone(ZoneOffset.UTC);
  public static final int INSTANT_LENGTH = 17;

  private final SortedMap<String, FileInfo> files = new TreeMap<>();
  private final List<FileInfo> all;
  private final Timeline timeline;
  private @Nullable TimelineFile head;

  /** Lists the timeline folders of both table versions, as a mirror may be changing its version. */
  public MirrorListing(Storage storage, Location folder) {
    this.all = new ArrayList<>(storage.list(folder));
    all.forEach(file -> files.put(file.location().name(), file));
    if (files.containsKey(TIMELINE_FOLDER)) {
      all.addAll(storage.list(folder.child(TIMELINE_FOLDER)));
    }
    this.timeline = new Timeline(all);
    for (TimelineFile commit : timeline.commits()) {
      head = head == null || commit.time().compareTo(head.time()) > 0 ? commit : head;
    }
  }

  /** The direct children of {@code .hoodie}, by name. */
  public Map<String, FileInfo> files() {
    return files;
  }

  /** The children of both folders that may hold a timeline. */
  public List<FileInfo> allFiles() {
    return all;
  }

  public Timeline timeline() {
    return timeline;
  }

  public Optional<TimelineFile> head() {
    return Optional.ofNullable(head);
  }

  public String headTime() {
    return head == null ? MirrorCommit.NO_PARENT : head.time();
  }

  public Optional<TimelineFile> lastCleanBefore(String time) {
    TimelineFile last = null;
    for (TimelineFile file : timeline.files()) {
      last = file.is(TimelineFile.CLEAN) && file.time().compareTo(time) < 0 ? file : last;
    }
    return Optional.ofNullable(last);
  }

  /** Whether a commit on top of the head is staged, and may not be fully unpacked yet. */
  public boolean hasStagedCommit() {
    return files.containsKey(STAGED_PREFIX + headTime());
  }

  /** The staged commits that are no longer needed, because the head is newer than their parents. */
  public List<FileInfo> finishedStagedCommits() {
    return new ArrayList<>(files.subMap(STAGED_PREFIX, STAGED_PREFIX + headTime()).values());
  }

  /** The instants of Hudi's own writers. Only those leave requested and inflight files. */
  Set<String> foreignInstants() {
    return timeline.timesOf(file -> !file.isCompleted());
  }

  /**
   * The wanted time, or the first after every instant that leaves a millisecond free for a clean.
   */
  public String nextTime(Instant wanted) {
    Instant earliest =
        timeline.files().stream()
            .map(TimelineFile::completionTime)
            .max(Comparator.naturalOrder())
            .filter(last -> last.compareTo(INSTANT.format(wanted.minusSeconds(1))) > 0)
            .map(last -> parse(last).plusMillis(2))
            .orElse(wanted);
    return INSTANT.format(wanted.isAfter(earliest) ? wanted : earliest);
  }

  public static String justBefore(String time) {
    return INSTANT.format(parse(time).minusMillis(1));
  }

  public static Instant parse(String time) {
    return Instant.from(INSTANT.parse((time + "999").substring(0, INSTANT_LENGTH)));
  }
}
