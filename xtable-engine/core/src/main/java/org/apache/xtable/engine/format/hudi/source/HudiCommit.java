package org.apache.xtable.engine.format.hudi.source;

import java.util.ArrayList;
import java.util.List;
import org.apache.xtable.engine.format.hudi.table.CommitMetadata;
import org.apache.xtable.engine.format.hudi.table.SliceFile;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.model.FileChangeSink;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.SourceVersion;

/** One completed write of a source table. */
final class HudiCommit implements SourceCommit {
  private final HudiVersion version;
  private final ChangeKind kind;
  private final List<SliceFile> added;
  private final List<SliceFile> removed;

  HudiCommit(HudiVersion version, ChangeKind kind, List<SliceFile> added, List<SliceFile> removed) {
    this.version = version;
    this.kind = kind;
    this.added = added;
    this.removed = removed;
  }

  static HudiCommit of(HudiVersion version, CommitMetadata metadata, List<SliceFile> removed) {
    ChangeKind ofRemoval = metadata.isClustering() ? ChangeKind.REWRITE : ChangeKind.OVERWRITE;
    List<SliceFile> added = new ArrayList<>(metadata.baseFiles().values());
    added.removeIf(file -> metadata.replaced().contains(file.group()));
    return new HudiCommit(
        version, removed.isEmpty() ? ChangeKind.APPEND : ofRemoval, added, removed);
  }

  @Override
  public SourceVersion version() {
    return version;
  }

  @Override
  public ChangeKind kind() {
    return kind;
  }

  @Override
  public void replay(FileChangeSink sink) {
    SourceSchema schema = version.schema();
    Location table = version.table().context().basePath();
    for (SliceFile file : removed) {
      sink.remove(file.location(table), schema.partitioning().ofFolder(file.group().folder()));
    }
    added.forEach(file -> sink.add(version.describe(file, schema)));
  }
}
