package org.apache.xtable.spark.monitor;

import static java.util.stream.Collectors.joining;
import static org.apache.xtable.spark.monitor.Html.tag;
import static org.apache.xtable.spark.monitor.Html.text;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.ui.UIUtils;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.support.Sizes;

/** The content of the XTable tab, in the styles that Spark's own pages load. */
public final class TabPage {
  private static final String TABLE =
      "table class=\"table table-bordered table-sm table-striped sortable\"";

  private static final String[] MIRROR_HEADINGS = {
    "Table", "Target", "State", "Source Version", "Lag", "Last Sync", "Side Files", "Code", "Reason"
  };
  private static final String[] SYNC_HEADINGS = {
    "Finished",
    "Table",
    "Target",
    "Result",
    "Source Version",
    "Files Added",
    "Files Removed",
    "Duration"
  };
  private static final String NO_MIRRORS =
      "This driver has not synced a table yet. CALL xtable.doctor() checks its settings.";

  /** Keeps the page small when many mirrors fail with a long message. */
  private static final int LONGEST_REASON = 2000;

  private final SyncHistory history;

  public TabPage(SyncHistory history) {
    this.history = history;
  }

  public String render() {
    List<SyncRecord> mirrors = history.mirrors();
    List<SyncRecord> recent = history.recent();
    mirrors.sort(
        Comparator.comparing((SyncRecord mirror) -> !mirror.needsAttention())
            .thenComparing(SyncRecord::table)
            .thenComparing(mirror -> mirror.result().target()));
    List<Html> parts = new ArrayList<>();
    parts.add(summary(mirrors));
    parts.add(tag("h4", "Mirrors (" + mirrors.size() + ")"));
    parts.add(
        mirrors.isEmpty()
            ? tag("p", NO_MIRRORS)
            : table("mirrors", MIRROR_HEADINGS, mirrors.stream().map(this::mirrorRow)));
    if (!recent.isEmpty()) {
      parts.add(tag("h4", "Sync Duration"));
      parts.add(new DurationPlot(recent).render());
      parts.add(tag("h4", "Recent Syncs (" + recent.size() + ")"));
      parts.add(table("syncs", SYNC_HEADINGS, recent.stream().map(TabPage::syncRow)));
    }
    return tag("div id=\"xtable\"", parts.stream()).toString();
  }

  private Html summary(List<SyncRecord> mirrors) {
    SyncMetrics metrics = history.metrics();
    List<String> running = history.runningTables();
    long troubled = mirrors.stream().filter(SyncRecord::needsAttention).count();
    String syncs =
        Stream.of(SyncStatus.SYNCED, SyncStatus.UP_TO_DATE, SyncStatus.HELD, SyncStatus.FAILED)
            .map(status -> metrics.syncs(status).getCount() + " " + words(status))
            .collect(joining(", "));
    return tag(
        "ul class=\"list-unstyled\"",
        fact("Mirrors Needing Attention", Long.toString(troubled)),
        fact("Syncs", syncs.toLowerCase(Locale.ROOT)),
        fact("Syncing Now", running.isEmpty() ? "none" : String.join(", ", running)));
  }

  private static Html fact(String name, String value) {
    return tag("li", tag("strong", name + ": "), text(value));
  }

  private static Html table(String id, String[] headings, Stream<Html> rows) {
    Stream<Html> cells = Arrays.stream(headings).map(text -> tag("th class=\"text-nowrap\"", text));
    return tag(
        TABLE + " id=\"xtable-" + id + "\"", tag("thead", tag("tr", cells)), tag("tbody", rows));
  }

  private Html mirrorRow(SyncRecord mirror) {
    SyncResult result = mirror.result();
    SyncStatus state =
        result.status() == SyncStatus.SYNCED ? SyncStatus.UP_TO_DATE : result.status();
    List<String> sentences = new ArrayList<>();
    result.problem().ifPresent(sentences::add);
    sentences.addAll(result.publicationProblems());
    result.readerLimits().forEach(limit -> sentences.add(limit.toString()));
    String reason = String.join(" ", sentences);
    if (reason.length() > LONGEST_REASON) {
      reason = reason.substring(0, reason.lastIndexOf(' ', LONGEST_REASON) + 1) + "...";
    }
    return tag(
        "tr",
        tag("td", mirror.table()),
        tag("td", result.target().name()),
        badge(mirror, state),
        tag("td", result.sourceVersion().orElse("-")),
        mirror
            .behindSince()
            .map(since -> duration(Duration.between(since, history.now())))
            .orElse(tag("td sorttable_customkey=\"0\"", "none")),
        time(mirror.endedAt()),
        sideFiles(result),
        tag("td", result.code().orElse("")),
        tag("td", reason));
  }

  private static Html sideFiles(SyncResult result) {
    return tag(
        "td class=\"text-nowrap\" sorttable_customkey=\"" + result.sideFileBytes() + "\"",
        result.sideFiles() == 0
            ? "none"
            : result.sideFiles() + " (" + Sizes.text(result.sideFileBytes()) + ")");
  }

  private static Html syncRow(SyncRecord sync) {
    SyncResult result = sync.result();
    return tag(
        "tr",
        time(sync.endedAt()),
        tag("td", sync.table()),
        tag("td", result.target().name()),
        badge(sync, result.status()),
        tag("td", result.sourceVersion().orElse("-")),
        tag("td", Long.toString(result.filesAdded())),
        tag("td", Long.toString(result.filesRemoved())),
        duration(result.duration()));
  }

  private static Html badge(SyncRecord mirror, SyncStatus status) {
    boolean onlyUnpublished = mirror.isUnpublished() && !SyncRecord.fellShort(mirror.result());
    Html badge =
        onlyUnpublished
            ? badge(style(SyncStatus.FAILED), "NOT PUBLISHED")
            : badge(style(status), words(status));
    return mirror.result().readerLimits().isEmpty()
        ? tag("td", badge)
        : tag("td", badge, text(" "), badge("info", "READER LIMIT"));
  }

  /** Names the colour twice: for Bootstrap 5, which Spark has from 4.2 on, and for Bootstrap 4. */
  private static Html badge(String style, String words) {
    return tag("span class=\"badge text-bg-" + style + " badge-" + style + "\"", words);
  }

  private static String style(SyncStatus status) {
    switch (status) {
      case HELD:
        return "warning";
      case FAILED:
        return "danger";
      case NO_SOURCE:
        return "secondary";
      default:
        return "success";
    }
  }

  private static String words(SyncStatus status) {
    return status.name().replace('_', ' ');
  }

  private static Html duration(Duration duration) {
    long millis = duration.toMillis();
    return tag(
        "td class=\"text-nowrap\" sorttable_customkey=\"" + millis + "\"",
        UIUtils.formatDuration(millis));
  }

  private static Html time(Instant time) {
    return tag("td class=\"text-nowrap\"", UIUtils.formatDate(time.toEpochMilli()));
  }
}
