package org.apache.xtable.benchmarks.engine;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Function;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.synthetic.SyntheticTable;
import org.apache.xtable.engine.testing.Engines;

/** The tables of one benchmark run, by format and size. */
record Tables(Path root, int largest) {
  static final int SMALL = 1000;

  /** Hudi's tables are measured at a tenth of the size. */
  int large(TableFormat source, TableFormat target) {
    return source == TableFormat.HUDI || target == TableFormat.HUDI ? largest / 10 : largest;
  }

  void createAll() throws IOException {
    for (TableFormat format : TableFormat.values()) {
      for (int size :
          format == TableFormat.HUDI ? List.of(largest / 10) : List.of(largest / 10, largest)) {
        get(format, size).create(size);
      }
    }
  }

  SyntheticTable get(TableFormat format, int size) {
    Path folder = root.resolve(format + "-" + size);
    return SyntheticTable.of(format, folder, "file:" + folder);
  }

  SyntheticTable createSmall(TableFormat format, String scheme) throws IOException {
    return create(format, scheme, SMALL);
  }

  SyntheticTable create(TableFormat format, String scheme, int size) throws IOException {
    Path folder = root.resolve(format + "-" + UUID.randomUUID());
    SyntheticTable table = SyntheticTable.of(format, folder, scheme + ":" + folder);
    table.create(size);
    return table;
  }

  static List<TableFormat> targetsOf(TableFormat source) {
    return Arrays.stream(Engines.mirrorFormats()).filter(target -> target != source).toList();
  }

  /** The targets that the environment's {@code ONLY}, such as {@code Delta to Iceberg}, leaves. */
  static List<TableFormat> chosenTargetsOf(TableFormat source) {
    return targetsOf(source).stream()
        .filter(
            target -> direction(source, target).contains(System.getenv().getOrDefault("ONLY", "")))
        .toList();
  }

  static List<TableFormat[]> aloneAndTogether(List<TableFormat> targets) {
    List<TableFormat[]> choices = new ArrayList<>();
    targets.forEach(target -> choices.add(new TableFormat[] {target}));
    if (targets.size() > 1) {
      choices.add(targets.toArray(TableFormat[]::new));
    }
    return choices;
  }

  /** The time of one sync by a new JVM, with the loading of the engine's classes. */
  static Timings syncInColdJvm(SyntheticTable table, TableFormat... targets) throws IOException {
    try (EngineProcess cold = new EngineProcess(System.getProperty("java.class.path"))) {
      Timings timings = new Timings();
      timings.add(cold.run(EngineWorker.Command.OPEN_AND_SYNC, table, targets));
      return timings;
    }
  }

  /** With the default settings, unless the environment has {@code HUDI_DATA_SKIPPING=true}. */
  static MirroredTable open(SyntheticTable table, TableFormat... targets) {
    return EngineWorker.open(table.location(), List.of(targets));
  }

  static void sync(MirroredTable table, SyncStatus expected) {
    table.sync(SyncRequest.INCREMENTAL).forEach(result -> Engines.assertStatus(result, expected));
  }

  static void printHeader(String title, String... columns) {
    System.out.printf("%n### %s%n%n", title);
    printRow((Object[]) columns);
    System.out.println("|---".repeat(columns.length) + "|");
  }

  static void printRow(Object... cells) {
    System.out.println(
        Arrays.stream(cells).map(String::valueOf).collect(joining(" | ", "| ", " |")));
  }

  static String direction(TableFormat source, TableFormat... targets) {
    Function<TableFormat, String> name =
        format -> format.name().charAt(0) + format.name().substring(1).toLowerCase(Locale.ROOT);
    return name.apply(source) + " to " + Arrays.stream(targets).map(name).collect(joining(" and "));
  }
}
