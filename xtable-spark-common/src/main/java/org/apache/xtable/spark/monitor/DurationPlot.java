package org.apache.xtable.spark.monitor;

import static org.apache.xtable.spark.monitor.Html.tag;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.spark.ui.UIUtils;
import org.apache.xtable.engine.api.SyncStatus;

/** A bar for each recent sync, as SVG, which needs no script. */
final class DurationPlot {
  private static final int LEFT = 60;
  private static final int TOP = 10;
  private static final int WIDTH = 1100;
  private static final int HEIGHT = 120;
  private static final int MARGIN = 30;
  private static final int WIDEST_BAR = 44;
  private static final int GAP = 2;

  private final List<SyncRecord> syncs;
  private final long axisMillis;

  /** Takes at least one sync, newest first. */
  DurationPlot(List<SyncRecord> newestFirst) {
    this.syncs = new ArrayList<>(newestFirst);
    Collections.reverse(syncs);
    this.axisMillis = roundUp(syncs.stream().mapToLong(DurationPlot::millis).max().orElse(0));
  }

  /** Rounds up to an even multiple of a power of ten, so that the middle grid line is round too. */
  private static long roundUp(long millis) {
    long step = 2;
    while (step * 5 < millis) {
      step *= 10;
    }
    return Math.max(1, (millis + step - 1) / step) * step;
  }

  private static long millis(SyncRecord sync) {
    return sync.result().duration().toMillis();
  }

  /** Numbers go in by {@code %s}, because {@code %d} writes the digits of the driver's locale. */
  Html render() {
    List<Html> parts = new ArrayList<>();
    for (int half = 0; half <= 2; half++) {
      int y = TOP + HEIGHT - half * HEIGHT / 2;
      parts.add(
          tag(
              String.format(
                  "line x1=\"%s\" x2=\"%s\" y1=\"%s\" y2=\"%3$s\" stroke=\"#dee2e6\"",
                  LEFT, LEFT + WIDTH, y)));
      parts.add(label(LEFT - 6, y + 4, "end", UIUtils.formatDuration(axisMillis * half / 2)));
    }
    int step = Math.min(WIDEST_BAR, WIDTH / syncs.size());
    for (int i = 0; i < syncs.size(); i++) {
      parts.add(bar(syncs.get(i), LEFT + i * step, step - GAP));
    }
    String period = time(syncs.get(0)) + " to " + time(syncs.get(syncs.size() - 1));
    parts.add(
        label(LEFT, TOP + HEIGHT + 16, "start", "One bar per sync and mirror, from " + period));
    return tag(
        String.format(
            "svg id=\"xtable-plot\" role=\"img\" aria-label=\"Duration of recent syncs\" class=\"mb-2 mw-100\" width=\"%s\" viewBox=\"0 0 %1$s %s\"",
            LEFT + WIDTH, HEIGHT + MARGIN),
        parts.stream());
  }

  private Html bar(SyncRecord sync, int x, int width) {
    long height = Math.max(2, millis(sync) * HEIGHT / axisMillis);
    SyncStatus status = sync.result().status();
    String colour =
        status == SyncStatus.FAILED ? "#dc3545" : status == SyncStatus.HELD ? "#ffc107" : "#3ec0ff";
    String mirror = sync.table() + " to " + sync.result().target();
    return tag(
        String.format(
            "rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\" fill=\"%s\"",
            x, TOP + HEIGHT - height, width, height, colour),
        tag("title", mirror + ": " + status + " in " + UIUtils.formatDuration(millis(sync))));
  }

  private static Html label(int x, int y, String anchor, String text) {
    return tag(
        String.format(
            "text x=\"%s\" y=\"%s\" font-size=\"12\" fill=\"#555\" text-anchor=\"%s\"",
            x, y, anchor),
        text);
  }

  private static String time(SyncRecord sync) {
    return UIUtils.formatDate(sync.endedAt().toEpochMilli());
  }
}
