package org.apache.xtable.engine.format.iceberg.target;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableVersion;
import org.apache.xtable.engine.format.iceberg.metadata.IcebergValues;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFile;
import org.apache.xtable.engine.format.iceberg.metadata.MetadataFolder;
import org.apache.xtable.engine.format.iceberg.read.DeleteIndex;
import org.apache.xtable.engine.format.iceberg.read.EntryReader;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.spi.MirrorContents;
import org.apache.xtable.engine.spi.ReaderLag;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;

/** An Iceberg mirror, read as any other Iceberg table is. */
final class IcebergContents implements MirrorContents {
  private final TableContext table;
  private final Storage storage;
  private final MetadataFile current;
  private final TableMetadata metadata;
  private final MetadataFolder pointerFolder;
  private final Manifests manifests;
  private final EntryReader entries;
  private final Map<Integer, List<PartitionField>> fieldsBySpec = new HashMap<>();

  IcebergContents(TableContext table, MetadataFile current) {
    this.table = table;
    this.storage = table.storage();
    this.current = current;
    this.metadata = current.metadata();
    this.pointerFolder = new MetadataFolder(storage, table.mirrorRoot().child(MetadataFolder.NAME));
    this.manifests = new Manifests(storage, metadata);
    this.entries = EntryReader.ofMirror(table, metadata);
  }

  @Override
  public TableVersion address() {
    return new TableVersion(TableFormat.ICEBERG, current.file().location().toString(), null);
  }

  @Override
  public TableSchema schema() {
    return entries.definition().schema();
  }

  @Override
  public void forEachFile(Predicate<Location> wanted, Consumer<DataFile> action) {
    DeleteIndex deletes = new DeleteIndex(table, metadata, metadata.currentSnapshot()).readWhole();
    manifests.forEachDataFile(
        dataManifests(),
        (entry, addedBy) -> {
          if (wanted.test(storage.locate(entry.location()))) {
            DataFile file = entries.read(entry, deletes, 0);
            action.accept(
                new DataFile(
                    file.location(),
                    file.size(),
                    0,
                    partition(entry),
                    file.deletes().orElse(null),
                    file::metrics));
          }
        });
  }

  private List<ManifestFile> dataManifests() {
    return manifests.of(metadata.currentSnapshot(), ManifestContent.DATA);
  }

  /** Unlike a source's, it has the time transforms, which a Hudi source's folders give. */
  private Partition partition(ContentFile<?> entry) {
    List<PartitionField> fields =
        fieldsBySpec.computeIfAbsent(entry.specId(), id -> fieldsOf(metadata.spec(id)));
    return new Partition(
        fields,
        IntStream.range(0, fields.size())
            .mapToObj(
                place ->
                    Optional.ofNullable(entry.partition().get(place, Object.class))
                        .map(IcebergValues::toModel))
            .collect(toList()));
  }

  private List<PartitionField> fieldsOf(PartitionSpec spec) {
    Map<Optional<Integer>, ColumnPath> columns = new HashMap<>();
    schema().scalarFields().forEach((path, field) -> columns.put(field.id(), path));
    return spec.fields().stream()
        .map(
            field ->
                new PartitionField(
                    requireNonNull(
                        columns.get(Optional.of(field.sourceId())),
                        "A partition field has no column"),
                    PartitionField.Transform.valueOf(
                        field.transform().toString().toUpperCase(Locale.ROOT))))
        .collect(toList());
  }

  @Override
  public void forEachFault(Consumer<String> action) {
    Manifests.Reader<org.apache.iceberg.DataFile> reader = manifests.dataReader(dataManifests());
    for (ManifestFile manifest : dataManifests()) {
      reader.read(
          manifest,
          (entry, addedBy) -> {
            if (!manifests.mayHold(manifest, entry.specId(), entry.partition())) {
              action.accept(
                  "The manifest list rules out the partition of " + entry.location() + ".");
            }
          });
    }
  }

  @Override
  public Optional<ReaderLag> readerLag() {
    return new PointerReaderModel(storage, pointerFolder).lagBehind(current);
  }
}
