package org.apache.xtable.engine.format.iceberg.target;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.TableMetadata;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.VersionPair.TableVersion;
import org.apache.xtable.engine.format.iceberg.manifest.ListedManifest;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFile;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFolder;
import org.apache.xtable.engine.format.iceberg.read.DeleteIndex;
import org.apache.xtable.engine.format.iceberg.read.EntryReader;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.spi.MirrorContents;
import org.apache.xtable.engine.spi.ReaderLag;
import org.apache.xtable.engine.spi.TableContext;

/** An Iceberg mirror, read as any other Iceberg table is. */
final class IcebergContents implements MirrorContents {
  private final TableContext table;

  private final MetadataFile current;
  private final TableMetadata metadata;
  private final MetadataFolder pointerFolder;
  private final Manifests manifests;
  private final EntryReader entries;

  IcebergContents(TableContext table, MetadataFile current, MetadataFolder pointerFolder) {
    this.table = table;

    this.current = current;
    this.metadata = current.metadata();
    this.pointerFolder = pointerFolder;
    this.manifests = new Manifests(table.storage(), metadata);
    this.entries = EntryReader.ofMirror(table, metadata);
  }

  @Override
  public TableVersion address() {
    return TableVersion.of(TableFormat.ICEBERG, current.file().location().toString(), null);
  }

  @Override
  public TableSchema schema() {
    return entries.definition().schema();
  }

  @Override
  public void forEachFile(Predicate<Location> wanted, Consumer<DataFile> action) {
    try (DeleteIndex deletes = new DeleteIndex(table, manifests, metadata.currentSnapshot())) {
      deletes.readWhole();
      manifests.forEachDataFile(
          metadata.currentSnapshot(),
          entry -> {
            if (wanted.test(table.storage().locate(entry.location()))) {
              action.accept(entries.read(entry, deletes, 0));
            }
          });
    }
  }

  @Override
  public void forEachFault(Consumer<String> action) {
    List<ListedManifest> all = manifests.of(metadata.currentSnapshot(), ManifestContent.DATA);
    Manifests.Reader reader = manifests.reader(all);
    for (ListedManifest manifest : all) {
      reader.read(
          manifest,
          entry -> {
            if (!manifests.mayHold(manifest, entry.specId(), entry.partition())) {
              action.accept(
                  "The manifest list rules out the partition of " + entry.location() + ".");
            }
          });
    }
  }

  @Override
  public Optional<ReaderLag> readerLag() {
    return new PointerReaderModel(table.storage(), pointerFolder).lagBehind(current);
  }
}
