package org.apache.xtable.engine.contract;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.testing.TableReader;

/** Looks at a mirror through Iceberg's own library. */
record IcebergProbe(Path folder) implements MirrorProbe {
  @Override
  public List<ChangeKind> commitKinds() {
    List<ChangeKind> kinds = new ArrayList<>();
    for (Snapshot snapshot : mirror().snapshots()) {
      kinds.add(
          snapshot.operation().equals("replace")
              ? ChangeKind.REWRITE
              : ChangeKind.valueOf(snapshot.operation().toUpperCase(Locale.ROOT)));
    }
    return kinds;
  }

  @Override
  public List<String> rowsBefore(int commits) {
    return TableReader.rows(
        IcebergGenerics.read(mirror())
            .useSnapshot(
                mirror().history().get(mirror().history().size() - 1 - commits).snapshotId()));
  }

  @Override
  public Path vitalFile() {
    return Path.of(mirror().currentSnapshot().manifestListLocation().substring("file:".length()));
  }

  @Override
  public void commitAsStranger() {
    mirror().updateProperties().remove(TableProperties.WRITE_METADATA_LOCATION).commit();
    mirror().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
  }

  private Table mirror() {
    return TableReader.iceberg(folder.toString());
  }
}
