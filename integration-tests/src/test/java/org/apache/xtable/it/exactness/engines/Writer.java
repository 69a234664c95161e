package org.apache.xtable.it.exactness.engines;

import static org.apache.xtable.it.harness.Format.DELTA;
import static org.apache.xtable.it.harness.Format.ICEBERG;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.xtable.it.harness.Format;
import org.apache.xtable.it.harness.Workspace;

/** The engines whose tables serve as sources. Each table has a column {@code id}. */
enum Writer {
  TRINO_ICEBERG(ICEBERG),
  TRINO_DELTA(DELTA),
  FLINK(ICEBERG),
  DELTA_RS(DELTA),
  POLARS_DELTA(DELTA),
  PYICEBERG(ICEBERG),
  POLARS_ICEBERG(ICEBERG);

  private final Format format;

  Writer(Format format) {
    this.format = format;
  }

  /** All, unless {@code -Dxtable.writers=flink,trino-delta} chooses. */
  static Stream<Writer> chosen() {
    String names = System.getProperty("xtable.writers");
    return names == null
        ? Stream.of(values())
        : Stream.of(names.split(",", -1))
            .map(id -> valueOf(id.toUpperCase(Locale.ROOT).replace('-', '_')));
  }

  /** Writes each table as a subfolder. */
  void write(Path folder) throws IOException {
    switch (this) {
      case TRINO_ICEBERG -> TrinoTables.writeIceberg(folder);
      case TRINO_DELTA -> TrinoTables.writeDelta(folder);
      case FLINK -> run(Programs.flink("FlinkWriter"), folder);
      case DELTA_RS -> run(Programs.python("delta", "write_delta", "delta-rs"), folder);
      case POLARS_DELTA -> run(Programs.python("delta", "write_delta", "polars"), folder);
      case PYICEBERG -> run(Programs.python("iceberg", "write_iceberg", "pyiceberg"), folder);
      case POLARS_ICEBERG -> run(Programs.python("iceberg", "write_iceberg", "polars"), folder);
    }
  }

  private void run(List<String> program, Path folder) {
    Hearing.run(id(), Programs.with(program, folder.toString()), Workspace.newFolder(id()));
  }

  /**
   * The codes that hold mirrors in a format, by subfolder. Every other mirror has to be published.
   */
  Map<String, String> holds(Format target) {
    if (this == TRINO_DELTA && target == ICEBERG) {
      return Map.of("instants", "ICEBERG_MILLISECONDS");
    }
    if (target == Format.HUDI && (this == PYICEBERG || this == POLARS_ICEBERG)) {
      return Map.of("not_a_number", "HIDDEN_NAN");
    }
    return target == Format.HUDI && (this == TRINO_ICEBERG || this == FLINK)
        ? Map.of("deletes", "HUDI_ROW_DELETES")
        : Map.of();
  }

  /** The name of a subfolder's table among the declared outcomes. */
  String shape(String subfolder) {
    return "by_" + name().toLowerCase(Locale.ROOT) + "_" + subfolder;
  }

  String id() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  Format format() {
    return format;
  }
}
