package org.apache.xtable.it.exactness.readers;

import static org.apache.xtable.it.exactness.fixture.Expectation.held;
import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.xtable.it.exactness.TableFiles;
import org.apache.xtable.it.exactness.fixture.Expectation;
import org.apache.xtable.it.exactness.fixture.Mirrors;
import org.apache.xtable.it.exactness.fixture.Selection;
import org.apache.xtable.it.harness.Build;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.LiveSpark;
import org.apache.xtable.it.harness.PublicTables;
import org.apache.xtable.it.harness.SparkLine;
import org.apache.xtable.it.harness.Workspace;
import org.apache.xtable.it.judge.Read;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Tables that other projects wrote. Each must be exact in both other formats, unless {@code
 * held-public-tables.txt} gives the reason why it cannot be. {@code limited-public-tables.txt} has
 * the reader limits.
 */
class ITPublicTables {
  static Stream<Arguments> tables() {
    List<Arguments> cases = new ArrayList<>();
    for (Format format : Format.values()) {
      for (Path archive : PublicTables.archives(format.id())) {
        for (SparkLine line : Selection.lines(format, "3.5", name(archive))) {
          cases.add(Arguments.of(format, Named.of(name(archive), archive), line));
        }
      }
    }
    return cases.stream();
  }

  @Execution(ExecutionMode.CONCURRENT)
  @ParameterizedTest(name = "{0} {1} on {2}", allowZeroInvocations = true)
  @MethodSource("tables")
  void isExactOrHeldForItsStatedReason(Format format, Path archive, SparkLine line) {
    LiveSpark spark = LiveSpark.shared(line);
    Read source = Read.of(format, unpack(spark, format, archive));
    if (name(archive).equals("cow_v9_timebasedkeygen_unixtimestamp")) {
      // Hudi's reader presents a timestamp key's column as a string; mirrors keep the stored type.
      source = source.replacing("ts_epoch", "CAST(ts_epoch AS BIGINT)");
    } else if (name(archive).equals("uuid")) {
      source = source.replacing("uuid", "unhex(replace(uuid, '-', ''))");
    }
    Mirrors mirrors = new Mirrors(spark, source, spec -> spec);
    if (name(archive).equals("partition_time")) {
      // Its data files were replaced by smaller ones after they had been committed.
      assertThat(mirrors.sync().values())
          .extracting(result -> result.status() + " " + result.problem())
          .isNotEmpty()
          .allMatch(text -> text.matches("FAILED .* bytes, and its table records \\d+.*"));
    } else {
      mirrors.assertSynced(expectations(format, name(archive)));
    }
  }

  /** Returns the table's folder or, for Iceberg, its newest metadata file. */
  private static Path unpack(LiveSpark spark, Format format, Path archive) {
    if (format == ICEBERG) {
      // These tables name their files relative to the working directory.
      Path folder = Path.of(spark.<String>call(sessions -> System.getProperty("user.dir")));
      PublicTables.unpack(archive, folder);
      Path table = folder.resolve("data/persistent/" + name(archive));
      return last(table, ".*\\.metadata\\.json");
    }
    Path folder = Workspace.newFolder("public");
    PublicTables.unpack(archive, folder);
    return format == DELTA
        ? folder.resolve(name(archive)).resolve("delta")
        : TableFiles.list(folder, "v\\d.*").get(0);
  }

  private static Path last(Path folder, String name) {
    return TableFiles.checksums(folder).keySet().stream()
        .filter(file -> file.getFileName().toString().matches(name))
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }

  private static Expectation[] expectations(Format source, String table) {
    Map<Format, Expectation> expected = new EnumMap<>(Format.class);
    for (String[] row : rowsOf("held-public-tables.txt", source, table)) {
      for (String name : row[1].split(",", -1)) {
        Format target = Format.valueOf(name);
        expected.put(target, held(target, row[2]).saying(Arrays.copyOfRange(row, 3, row.length)));
      }
    }
    for (String[] row : rowsOf("limited-public-tables.txt", source, table)) {
      String[] columns = row.length > 3 ? row[3].split(",", -1) : new String[0];
      for (String name : row[1].split(",", -1)) {
        Format target = Format.valueOf(name);
        expected.put(
            target,
            expected.getOrDefault(target, Expectation.exact(target)).andLimited(row[2], columns));
      }
    }
    return expected.values().toArray(Expectation[]::new);
  }

  private static List<String[]> rowsOf(String file, Format source, String table) {
    return TableFiles.text(Build.root().resolve("integration-tests/src/test/resources/" + file))
        .lines()
        .map(line -> line.split("\\s+", 4))
        .filter(columns -> columns[0].equals(source.id() + "/" + table))
        .toList();
  }

  private static String name(Path archive) {
    return archive.getFileName().toString().replaceAll("\\.(tgz|zip)$", "");
  }
}
