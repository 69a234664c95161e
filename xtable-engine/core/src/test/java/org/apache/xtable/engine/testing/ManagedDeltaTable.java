package org.apache.xtable.engine.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/** A Delta table whose commits are staged, and reach its log only when a test publishes them. */
public final class ManagedDeltaTable {
  private final DeltaSourceTable writer;
  private final Path log;
  private final Path staging;

  /** The table is empty, and at version 0. */
  public ManagedDeltaTable(Path folder, String feature, String catalogsId) throws IOException {
    this.writer = new DeltaSourceTable(folder);
    this.log = folder.resolve("_delta_log");
    boolean isCoordinated = feature.startsWith("coordinated");
    this.staging =
        Files.createDirectories(log.resolve(isCoordinated ? "_commits" : "_staged_commits"));
    String idKey = feature.equals("catalogManaged") ? "io.unitycatalog.tableId" : "ucTableId";
    Files.writeString(
        published(0),
        Files.readString(published(0))
            .replace("Features\":[", "Features\":[\"" + feature + "\",")
            .replaceFirst(isCoordinated ? "\"" + feature + "\"," : "^", "")
            .replace("\"owner\":\"tests\"", "\"" + idKey + "\":\"" + catalogsId + "\""));
  }

  public DeltaSourceTable writer() {
    return writer;
  }

  /** Takes the writer's last commit out of the log, and returns the name of its staged file. */
  public String stageLastCommit() throws IOException {
    long version = Long.parseLong(writer.version());
    return Files.move(published(version), stagedFile(version)).getFileName().toString();
  }

  /** Stages a commit that empties the table's schema, and that no catalog would ratify. */
  public void stageRejectedCommit(long version) throws IOException {
    Files.writeString(stagedFile(version), "{\"metaData\":{\"id\":\"rejected\"}}\n");
  }

  public void publish(Map<Long, String> stagedFiles) throws IOException {
    for (Map.Entry<Long, String> file : stagedFiles.entrySet()) {
      Files.copy(staging.resolve(file.getValue()), published(file.getKey()));
    }
  }

  public Path published(long version) {
    return log.resolve("%020d.json".formatted(version));
  }

  private Path stagedFile(long version) {
    return staging.resolve("%020d.%s.json".formatted(version, UUID.randomUUID()));
  }
}
