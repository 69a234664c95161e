package org.apache.xtable.benchmarks.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.xtable.engine.DefaultEngine;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.RemovalResult;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.testing.Engines;

/**
 * The main class of an {@link EngineProcess}. It reads a command, targets and a location from each
 * line, and answers with the nanoseconds that the command took. Another commit's engine may be on
 * the class path, so it calls only the engine's entry point and its {@code api} package.
 */
public final class EngineWorker {
  /** What a worker can do to a table. */
  enum Command {
    /** Syncs through a new handle, which remembers nothing of the table. */
    OPEN_AND_SYNC,
    /** Syncs through the handle that was last opened for the location. */
    SYNC,
    /** Syncs in {@link SyncMode#FULL} through a new handle. */
    FULL_SYNC,
    REMOVE_MIRRORS
  }

  private final Map<String, MirroredTable> handles = new HashMap<>();

  private EngineWorker() {}

  public static void main(String[] arguments) throws IOException {
    EngineWorker worker = new EngineWorker();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = line.split(" ", 3);
      List<TableFormat> targets =
          Arrays.stream(words[1].split(",", -1)).map(TableFormat::valueOf).toList();
      long start = System.nanoTime();
      worker.run(Command.valueOf(words[0]), targets, words[2]);
      System.out.println(System.nanoTime() - start);
    }
  }

  private void run(Command command, List<TableFormat> targets, String location) {
    switch (command) {
      case OPEN_AND_SYNC -> {
        handles.put(location, open(location, targets));
        sync(handles.get(location), SyncMode.INCREMENTAL);
      }
      case SYNC -> sync(handles.get(location), SyncMode.INCREMENTAL);
      case FULL_SYNC -> sync(open(location, targets), SyncMode.FULL);
      case REMOVE_MIRRORS -> {
        handles.remove(location);
        for (RemovalResult result : open(location, targets).removeMirrors()) {
          if (result.status() != RemovalResult.Status.REMOVED) {
            throw new IllegalStateException(result.status() + ": " + result.problem());
          }
        }
      }
    }
  }

  static MirroredTable open(String location, List<TableFormat> targets) {
    TableSpec spec =
        TableSpec.builder("orders", location, targets)
            .hudiDataSkipping(Boolean.parseBoolean(System.getenv("HUDI_DATA_SKIPPING")))
            .build();
    return new DefaultEngine().open(spec, Engines.HADOOP, EngineWorker.class.getClassLoader());
  }

  private static void sync(MirroredTable table, SyncMode mode) {
    for (SyncResult result : table.sync(SyncRequest.INCREMENTAL.withMode(mode))) {
      if (result.status() != SyncStatus.SYNCED) {
        throw new IllegalStateException(result.toString(), result.cause().orElse(null));
      }
    }
  }
}
