package org.apache.xtable.spark.inspect;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.spark.format.SparkFormats;
import org.apache.xtable.spark.settings.Declaration;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableLocation;

/** Lists the tables that a job's settings declare. */
public final class DeclaredTables {
  private DeclaredTables() {}

  /** Replaces each pattern of paths by the tables that match. A pattern of names stays as it is. */
  public static List<TableAddress> of(JobSession job) {
    Set<TableAddress> tables = new LinkedHashSet<>();
    Set<TableLocation> locations = new HashSet<>();
    Configuration hadoop = job.hadoopConfiguration();
    for (Declaration declaration : job.settings().declarations()) {
      TableAddress address = declaration.address();
      if (address.name().isPresent()) {
        tables.add(address);
        continue;
      }
      List<String> paths =
          address.isPattern()
              ? matching(TableLocation.of(address.toString(), hadoop), hadoop)
              : Collections.singletonList(address.toString());
      paths.stream()
          .filter(path -> locations.add(TableLocation.of(path, hadoop)))
          .forEach(path -> tables.add(TableAddress.ofPath(path)));
    }
    return new ArrayList<>(tables);
  }

  private static List<String> matching(TableLocation pattern, Configuration hadoop) {
    // Our patterns know only the star, so Hadoop's other wildcards are escaped.
    Path glob = new Path(pattern.toString().replaceAll("[\\\\?\\[\\]{}]", "\\\\$0"));
    try {

      List<String> tables = new ArrayList<>();
      for (FileStatus match : glob.getFileSystem(hadoop).globStatus(glob)) {
        if (match.isDirectory()
            && SparkFormats.hasMetadata(match.getPath(), hadoop, format -> true)) {
          tables.add(match.getPath().toString());
        }
      }
      return tables;
    } catch (IOException | UncheckedIOException e) {
      throw new IllegalStateException(
          "Cannot list " + pattern + ": " + e + ". Check access to storage.", e);
    }
  }
}
