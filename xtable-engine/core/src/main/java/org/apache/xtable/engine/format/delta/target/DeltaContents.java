package org.apache.xtable.engine.format.delta.target;

import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.VersionPair.TableVersion;
import org.apache.xtable.engine.format.delta.log.DeltaLog;
import org.apache.xtable.engine.format.delta.log.DeltaSnapshot;
import org.apache.xtable.engine.format.delta.read.AddReader;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.spi.MirrorContents;
import org.apache.xtable.engine.spi.TableContext;

/** A Delta mirror, read as any other Delta table is. */
final class DeltaContents implements MirrorContents {
  private final DeltaLog log;
  private final long version;
  private final TableVersion address;
  private final AddReader reader;

  DeltaContents(TableContext table, DeltaLog log, DeltaSnapshot snapshot) {
    this.log = log;
    this.version = snapshot.version();
    this.address =
        TableVersion.of(TableFormat.DELTA, table.mirrorRoot().toString(), Long.toString(version));
    // The reader looks for deletion vectors under the base path, so that is the mirror's root here.
    TableContext asSource =
        new TableContext(table.spec(), table.storage(), table.mirrorRoot(), table.mirrorRoot());
    this.reader = new AddReader(asSource, log, snapshot, false);
  }

  @Override
  public TableVersion address() {
    return address;
  }

  @Override
  public TableSchema schema() {
    return reader.definition().schema();
  }

  @Override
  public void forEachFile(Predicate<Location> wanted, Consumer<DataFile> action) {
    log.forEachAdd(
        version,
        add -> {
          if (wanted.test(log.locate(add))) {
            action.accept(reader.read(add));
          }
        });
  }
}
