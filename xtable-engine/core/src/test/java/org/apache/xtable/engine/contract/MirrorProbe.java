package org.apache.xtable.engine.contract;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.model.ChangeKind;

/** Reads a mirror's history, and tampers with the mirror, in the way of its own format. */
interface MirrorProbe {
  static MirrorProbe of(TableFormat format, Path folder) {
    return switch (format) {
      case DELTA -> new DeltaProbe(folder);
      case ICEBERG -> new IcebergProbe(folder);
      case HUDI -> new HudiProbe(folder);
      default -> throw new IllegalArgumentException(format + " is no mirror");
    };
  }

  /** What each of the mirror's commits means to an incremental reader, oldest first. */
  List<ChangeKind> commitKinds() throws IOException;

  /** The rows of the mirror some commits ago. */
  List<String> rowsBefore(int commits);

  /** A file that the mirror's current version cannot be read without. */
  Path vitalFile();

  /** Commits to the mirror as another writer would. */
  void commitAsStranger() throws IOException;
}
