package org.apache.xtable.spark.sync;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableLocation;

/** Lists what a pattern of names or of paths stands for. */
public final class Patterns {
  private Patterns() {}

  /** The names or the folders that fit. Only a look at each tells whether it is a source. */
  public static List<TableAddress> matching(TableAddress pattern, JobSession job) {
    if (pattern.name().isPresent()) {
      return job.listTables(job.qualify(pattern.name().get()).get(0)).stream()
          .map(TableAddress::ofName)
          .collect(toList());
    }
    Configuration hadoop = job.hadoopConfiguration();
    String path = TableLocation.of(pattern.toString(), hadoop).toString();
    // Our patterns know only the star, so Hadoop's other wildcards are escaped.
    Path glob = new Path(path.replaceAll("[\\\\?\\[\\]{}]", "\\\\$0"));
    try {
      return Arrays.stream(glob.getFileSystem(hadoop).globStatus(glob))
          .filter(FileStatus::isDirectory)
          .map(folder -> TableAddress.ofPath(folder.getPath().toString()))
          .collect(toList());
    } catch (IOException e) {
      throw new IllegalStateException("Cannot list " + path + ": " + Causes.describe(e), e);
    }
  }
}
