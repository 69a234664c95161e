package org.apache.xtable.engine.synthetic;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Stream;

/** A folder of plain Parquet files. */
public final class SyntheticParquet implements SyntheticTable {
  private final Path folder;
  private final String location;
  private final DataFiles files;

  public SyntheticParquet(Path folder, String location) {
    this.folder = folder;
    this.location = location;
    this.files = new DataFiles(folder, false);
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public void create(int count) throws IOException {
    for (int file = 0; file < count; file++) {
      files.create(pathOf(file, DataFiles.nameOf(file)));
    }
  }

  /** The files have a column {@code part} of their own. */
  private static String pathOf(int file, UUID name) {
    return "batch=" + DataFiles.partitionOf(file) + "/" + name + ".parquet";
  }

  @Override
  public long append() throws IOException {
    long start = System.nanoTime();
    files.create(pathOf(0, UUID.randomUUID()));
    return System.nanoTime() - start;
  }

  @Override
  public void replace(int file) throws IOException {
    Files.delete(folder.resolve(pathOf(file, DataFiles.nameOf(file))));
    files.create(pathOf(file, UUID.randomUUID()));
  }

  @Override
  public long list() throws IOException {
    long count = 0;
    try (Stream<Path> tree = Files.walk(folder)) {
      for (Path file :
          tree.filter(path -> folder.relativize(path).toString().matches("batch=\\w+/\\w.*"))
              .toList()) {
        count += DataFiles.readFooter("file:" + file);
      }
    }
    return count;
  }
}
