package org.apache.xtable.engine.format.hudi.source;

import static java.util.stream.Collectors.toList;

import java.util.Collection;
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
  private final Collection<SliceFile> added;
  private final List<SliceFile> removed;

  private HudiCommit(
      HudiVersion version, ChangeKind kind, Collection<SliceFile> added, List<SliceFile> removed) {
    this.version = version;
    this.kind = kind;
    this.added = added;
    this.removed = removed;
  }

  static HudiCommit of(HudiVersion version, CommitMetadata metadata, List<SliceFile> removed) {
    ChangeKind ofRemoval = metadata.isClustering() ? ChangeKind.REWRITE : ChangeKind.OVERWRITE;
    return new HudiCommit(
        version,
        removed.isEmpty() ? ChangeKind.APPEND : ofRemoval,
        metadata.baseFiles().values().stream()
            .filter(file -> !metadata.replaced().contains(file.group()))
            .collect(toList()),
        removed);
  }

  /** The step to a position that differs only because instants were archived or abandoned. */
  static HudiCommit unchanged(HudiVersion version) {
    return new HudiCommit(version, ChangeKind.APPEND, List.of(), List.of());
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
