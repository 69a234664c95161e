package org.apache.xtable.engine.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/**
 * Tells when none of the engine's threads can go on. Java reports a thread as waiting until it gets
 * a core, long after it was woken, so this asks Linux too. Elsewhere it goes by a pause.
 */
final class EngineThreads {
  static final String PREFIX = "xtable-";

  private static final String POOLED = "xtable-storage";
  private static final File TASKS = new File("/proc/self/task");
  private static final ThreadMXBean JVM = ManagementFactory.getThreadMXBean();
  private static final Duration BETWEEN_LOOKS = Duration.ofNanos(200_000);

  /** More than one, since a woken thread may be stopped for a garbage collection. */
  private static final int LOOKS = TASKS.isDirectory() ? 3 : 100;

  private final Set<Long> ofEarlierTests =
      all().stream()
          .filter(thread -> !thread.getThreadName().equals(POOLED))
          .map(ThreadInfo::getThreadId)
          .collect(Collectors.toSet());

  void awaitAllBlocked() {
    Optional<Map<Long, Long>> before = Optional.empty();
    for (int calmLooks = 0; calmLooks < LOOKS; ) {
      LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
      boolean wasCalm = before.isPresent() && !isAnyScheduled();
      Optional<Map<Long, Long>> now = waitsIfAllBlocked();
      calmLooks = wasCalm && now.equals(before) ? calmLooks + 1 : 0;
      before = now;
    }
  }

  /** How often each thread has waited, which shows one that ran between two looks. */
  private Optional<Map<Long, Long>> waitsIfAllBlocked() {
    List<ThreadInfo> threads =
        all().stream().filter(thread -> !ofEarlierTests.contains(thread.getThreadId())).toList();
    return threads.stream().anyMatch(thread -> thread.getThreadState() == Thread.State.RUNNABLE)
        ? Optional.empty()
        : Optional.of(
            threads.stream()
                .collect(
                    Collectors.toMap(
                        ThreadInfo::getThreadId,
                        thread -> thread.getWaitedCount() + thread.getBlockedCount())));
  }

  private static List<ThreadInfo> all() {
    return Arrays.stream(JVM.getThreadInfo(JVM.getAllThreadIds()))
        .filter(Objects::nonNull)
        .filter(thread -> thread.getThreadName().startsWith(PREFIX))
        .toList();
  }

  private static boolean isAnyScheduled() {
    File[] tasks = TASKS.listFiles();
    return tasks != null && Arrays.stream(tasks).anyMatch(EngineThreads::isScheduled);
  }

  /** A task's line starts with its id, its name in parentheses and its state. */
  private static boolean isScheduled(File task) {
    try {
      String line = Files.readString(task.toPath().resolve("stat"), ISO_8859_1);
      return line.contains("(" + PREFIX) && line.charAt(line.lastIndexOf(')') + 2) != 'S';
    } catch (IOException ended) {
      return true;
    }
  }
}
