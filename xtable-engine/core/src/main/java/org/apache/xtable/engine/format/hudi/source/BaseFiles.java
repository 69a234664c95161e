package org.apache.xtable.engine.format.hudi.source;

import java.util.Locale;
import org.apache.xtable.engine.format.hudi.base.BaseRows;
import org.apache.xtable.engine.format.hudi.base.BootstrapIndex;
import org.apache.xtable.engine.format.hudi.base.OrcBase;
import org.apache.xtable.engine.format.hudi.base.ParquetBase;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.format.hudi.table.SliceFile;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.TableContext;

/** Chooses how each base file is read, and holds the mirrors for one that cannot be. */
final class BaseFiles {
  private static final String PARQUET = "parquet";
  private static final String ORC = "orc";

  private final boolean mayCopy;
  private final BootstrapIndex bootstrapped;

  BaseFiles(TableContext context, Location metadataFolder) {
    this.mayCopy = context.spec().sideFiles();
    this.bootstrapped = new BootstrapIndex(context.storage(), metadataFolder);
  }

  void requireReadable(String format) {
    boolean isOrc = format.equalsIgnoreCase(ORC);
    if (!format.equalsIgnoreCase(PARQUET) && !(isOrc && mayCopy)) {
      throw notParquet(format).endedBySideFiles(isOrc);
    }
  }

  private static HeldException notParquet(String format) {
    return Holds.NOT_PARQUET.held(format.toUpperCase(Locale.ROOT));
  }

  BaseRows rowsOf(SliceFile file, long size, SourceSchema schema) {
    requireReadable(file.extension());
    if (BootstrapIndex.covers(file)) {
      return ofBootstrapped(file, size, schema);
    }
    if (file.extension().equals(PARQUET)) {
      return new ParquetBase(size, schema.asWrittenIn(file));
    }
    // Hudi follows renames in its logs, and not in ORC.
    if (schema.usesSchemaOnRead()) {
      throw notParquet(ORC);
    }
    return new OrcBase(size, schema.definition().schema());
  }

  /** The other file has no instant to tell its schema by, and often lacks its partition columns. */
  private BaseRows ofBootstrapped(SliceFile file, long size, SourceSchema schema) {
    boolean isCopyable =
        file.extension().equals(PARQUET)
            && !schema.usesSchemaOnRead()
            && schema.partitioning().readsAllFromFolders();
    if (!isCopyable || !mayCopy) {
      throw HudiHolds.BOOTSTRAPPED.held().endedBySideFiles(isCopyable);
    }
    return bootstrapped
        .rowsOf(file, size)
        .orElseThrow(() -> HudiHolds.BOOTSTRAPPED.held().endedBySideFiles(false));
  }
}
