package org.apache.xtable.spark.trigger;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.spark.format.SparkHudi;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.sync.Mirrors;
import org.apache.xtable.spark.table.TableLocation;
import org.apache.xtable.spark.table.WrittenFolder;

/** Refuses a command that would change a mirror, and with it the source that shares its folder. */
final class WriteGuard {
  private final Mirrors mirrors;
  private final FailureBarrier barrier;

  WriteGuard(Mirrors mirrors, FailureBarrier barrier) {
    this.mirrors = mirrors;
    this.barrier = barrier;
  }

  /** Says why a command must not run. If the check itself fails, the command may go ahead. */
  Optional<String> refusal(Supplier<List<WrittenFolder>> folders, JobSession session) {
    List<String> refusals = new ArrayList<>();
    barrier.run(
        "tell whether a command writes to a mirror",
        () -> {
          for (WrittenFolder written : folders.get()) {
            Configuration hadoop = settingsOf(written, session);
            TableLocation folder = TableLocation.of(written.folder(), hadoop);
            // The job may reach an Iceberg entry's files only through Iceberg's own client.
            if ((written.isPublishedEntry() && written.format() == TableFormat.ICEBERG)
                || mirrors.holdsMirror(written.format(), folder, hadoop, session.classLoader())) {
              refusals.add(ofMirror(written, folder));
            } else if (written.isPublishedEntry() && !SparkHudi.tableExists(folder, hadoop)) {
              refusals.add(ofLeftoverEntry(folder));
            }
          }
        });
    return refusals.stream().findFirst();
  }

  private static Configuration settingsOf(WrittenFolder written, JobSession session) {
    if (written.hadoopSettings().isEmpty()) {
      return session.hadoopConfiguration();
    }
    Configuration hadoop = new Configuration(session.hadoopConfiguration());
    written.hadoopSettings().forEach(hadoop::set);
    return hadoop;
  }

  private static String ofMirror(WrittenFolder written, TableLocation folder) {
    return String.format(
        "XTable refused this command, which has changed nothing. The %s table at %s is a read-only"
            + " mirror, and its files are its source's. Write to the source, in its own format. To"
            + " delete only the mirror's metadata, run: CALL xtable.remove('%s', '%1$s')",
        written.format(), folder, folder.toString().replaceAll("[\\\\']", "\\\\$0"));
  }

  private static String ofLeftoverEntry(TableLocation folder) {
    return "XTable refused this command, which has changed nothing. It names the entry of a HUDI"
        + " mirror that is gone, and the files at "
        + folder
        + " are its source's. Write to the source, in its own format. A plain DROP TABLE removes"
        + " this entry and no file.";
  }
}
