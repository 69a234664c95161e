package org.apache.xtable.it.faults;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.xtable.it.harness.BundleSync;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.Prerequisites;
import org.apache.xtable.it.harness.SparkLaunch;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.apache.xtable.it.judge.Judge;
import org.apache.xtable.it.judge.Read;
import org.junit.jupiter.api.Test;

/**
 * One job writes to tables whose mirrors cannot be synced. The refusals are the kernel's: the job
 * has its own mount namespace with small disks, and no privilege to override permissions.
 */
class ITBrokenStorage {
  private static final List<String> NAMESPACE = List.of("unshare", "--map-root-user", "--mount");
  private static final String FILLER = ".filler";
  private static final String MOUNT_FULL_DISKS_AND_RUN =
      """
      while [ "$1" != -- ]; do
        mount -t tmpfs -o size=1m tmpfs "$1" && head -c 1048576 /dev/zero >"$1/.filler" || exit
        shift
      done
      exec setpriv --bounding-set=-dac_override --inh-caps=-dac_override "$@"
      """;

  private final Path warehouse = Workspace.newFolder("broken");

  private enum Trouble {
    FULL_DISK("No space left on device"),
    NO_PERMISSION("AccessDeniedException"),
    DAMAGED_MIRROR("FULL mode");

    private final String clue;

    Trouble(String clue) {
      this.clue = clue;
    }
  }

  private Path table(Trouble trouble, Format source) {
    return warehouse.resolve(trouble.name().toLowerCase(Locale.ROOT) + "_" + source.id());
  }

  /** Between them, the two sources have a mirror of each format. */
  private static Map<Format, String> mirrorFolders(Format source) {
    return source == DELTA
        ? Map.of(ICEBERG, "_iceberg", Format.HUDI, ".hoodie")
        : Map.of(DELTA, "_delta_log");
  }

  @Test
  void theJobKeepsItsResultAndExitCodeAndIsToldWhy() throws Exception {
    Prerequisites.require(hasNamespaces(), "Linux user namespaces, and unshare on the PATH");
    List<Format> sources = List.of(DELTA, ICEBERG);
    List<String> wrapper = new ArrayList<>(NAMESPACE);
    wrapper.addAll(List.of("sh", "-c", MOUNT_FULL_DISKS_AND_RUN, "sh"));
    SparkLaunch launch = SparkLaunch.on(SparkLine.SPARK_3_5).withAllFormats().withBundle();
    for (Format source : sources) {
      for (String folder : mirrorFolders(source).values()) {
        wrapper.add("" + Files.createDirectories(table(Trouble.FULL_DISK, source).resolve(folder)));
        Files.setPosixFilePermissions(
            Files.createDirectories(table(Trouble.NO_PERMISSION, source).resolve(folder)),
            PosixFilePermissions.fromString("r-xr-xr-x"));
      }
    }
    wrapper.add("--");
    LiveSpark.tuned(launch)
        .wrappedIn(wrapper)
        .conf("spark.sql.queryExecutionListeners", "org.apache.xtable.spark.XTableSyncListener")
        .conf("spark.xtable.tables", warehouse + "/*")
        .conf("spark.xtable.targets", "HUDI,ICEBERG,DELTA");

    try (LiveSpark job = LiveSpark.start(launch)) {
      for (Format source : sources) {
        damageMirrors(job, source);
        for (Trouble trouble : Trouble.values()) {
          Appends.append(job, source, table(trouble, source).toString(), 1, false);
        }
      }
      damageSource(job);

      for (Format source : sources) {
        for (Trouble trouble : Trouble.values()) {
          Path table = table(trouble, source);
          for (Format target : mirrorFolders(source).keySet()) {
            if (trouble == Trouble.DAMAGED_MIRROR && target == Format.HUDI) {
              job.jvm().awaitOutput(table.getFileName() + ": the HUDI mirror is being rebuilt.");
            } else {
              awaitError(job, table, target, trouble.clue);
            }
          }
          assertThat(rows(job, source, table)).isEqualTo(trouble == Trouble.DAMAGED_MIRROR ? 4 : 2);
        }
        assertRecoversOnceThereIsRoom(job, source);
      }
      job.finish();
    }
  }

  /** Garbles every commit and metadata file, once the first sync has written them. */
  private void damageMirrors(LiveSpark job, Format source) throws IOException {
    Path table = table(Trouble.DAMAGED_MIRROR, source);
    Appends.append(job, source, table.toString(), 0, false);
    sync(job, source, table);
    for (String folder : mirrorFolders(source).values()) {
      garble(table.resolve(folder), ".*\\.(json|commit)");
    }
  }

  /** Iceberg's writer never reads the manifests of earlier appends, but a first sync does. */
  private void damageSource(LiveSpark job) throws IOException {
    Path table = warehouse.resolve("damaged_source");
    job.session(ICEBERG)
        .with(
            "spark.xtable.enabled",
            "false",
            () -> {
              Appends.append(job, ICEBERG, table.toString(), 0, false);
              job.session().run(spark -> spark.sparkContext().listenerBus().waitUntilEmpty());
            });
    garble(table.resolve("metadata"), ".*-m0\\.avro");
    Appends.append(job, ICEBERG, table.toString(), 1, false);
    for (Format target : ICEBERG.others()) {
      awaitError(job, table, target, "-m0.avro");
    }
  }

  private static void garble(Path folder, String pattern) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(each -> each.toString().matches(pattern)).toList()) {
        Files.writeString(file, "{\"cut off");
      }
    }
  }

  private void assertRecoversOnceThereIsRoom(LiveSpark job, Format source) {
    Path table = table(Trouble.FULL_DISK, source);
    for (String folder : mirrorFolders(source).values()) {
      String filler = table.resolve(folder).resolve(FILLER).toString();
      job.session().run(spark -> Files.delete(Path.of(filler)));
    }
    sync(job, source, table);
    new Judge(job, Judge.Depth.ROWS)
        .assertMirrored(
            Read.of(source, table), mirrorFolders(source).keySet().toArray(Format[]::new));
  }

  private static void sync(LiveSpark job, Format source, Path table) {
    assertThat(new BundleSync(job, table.toString(), source.others(), spec -> spec).run().values())
        .allSatisfy(result -> assertThat(result.problem()).isEmpty());
  }

  private static long rows(LiveSpark job, Format source, Path table) {
    Read read = Read.of(source, table);
    return job.call(sessions -> read.load(sessions).count());
  }

  private static void awaitError(LiveSpark job, Path table, Format target, String clue) {
    String subject = table.getFileName() + ": the " + target + " mirror could not be synced.";
    job.jvm().awaitOutput(subject);
    assertThat(job.jvm().output().lines().filter(line -> line.contains(subject)))
        .anySatisfy(line -> assertThat(line).contains(clue, table.toString()));
  }

  private static boolean hasNamespaces() throws InterruptedException {
    try {
      List<String> command = new ArrayList<>(NAMESPACE);
      command.add("true");
      return new ProcessBuilder(command).start().waitFor() == 0;
    } catch (IOException noUnshare) {
      return false;
    }
  }
}
