package org.apache.xtable.engine.format.iceberg.metadata;

import static org.apache.xtable.engine.storage.io.MalformedException.forEachParsed;
import static org.apache.xtable.engine.storage.io.MalformedException.parsing;

import java.io.IOException;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.XTableAccess;
import org.apache.iceberg.XTableAccess.EntryVisitor;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/** Reads the manifests of one table. Visitors run on the calling thread. */
public final class Manifests {
  /** Visits live entries. Iceberg reuses the file object, so a visitor must copy to keep it. */
  public interface Reader<F> {
    void read(ManifestFile manifest, EntryVisitor<F> visitor);

    default void readAll(List<ManifestFile> manifests, EntryVisitor<F> visitor) {
      manifests.forEach(manifest -> read(manifest, visitor));
    }
  }

  private static final Set<TypeID> ORDERED =
      EnumSet.of(TypeID.INTEGER, TypeID.LONG, TypeID.DATE, TypeID.TIMESTAMP, TypeID.STRING);

  private final Storage storage;
  private final StorageFileIO io;
  private final TableMetadata metadata;

  public Manifests(Storage storage, TableMetadata metadata) {
    this.storage = storage;
    this.io = new StorageFileIO(storage);
    this.metadata = metadata;
  }

  public static long liveFiles(ManifestFile manifest) {
    return (long) manifest.addedFilesCount() + manifest.existingFilesCount();
  }

  /** Leaves out manifests without counts, which format version 1 allows. */
  public static long liveFiles(List<ManifestFile> manifests) {
    return manifests.stream()
        .filter(each -> each.addedFilesCount() != null && each.existingFilesCount() != null)
        .mapToLong(Manifests::liveFiles)
        .sum();
  }

  public List<ManifestFile> of(@Nullable Snapshot snapshot, ManifestContent content) {
    if (snapshot == null) {
      return List.of();
    }
    String list = Objects.requireNonNullElse(snapshot.manifestListLocation(), metadata.location());
    return parsing(
        storage.locate(list),
        () ->
            content == ManifestContent.DATA
                ? snapshot.dataManifests(io)
                : snapshot.deleteManifests(io));
  }

  /** Returns a reader that fetches these manifests ahead of time. Read them in the list's order. */
  public Reader<DataFile> dataReader(List<ManifestFile> manifests) {
    return reader(
        manifests, (file, ahead) -> ManifestFiles.read(file, ahead, metadata.specsById()));
  }

  public Reader<DeleteFile> deleteReader(List<ManifestFile> manifests) {
    return reader(
        manifests,
        (file, ahead) -> ManifestFiles.readDeleteManifest(file, ahead, metadata.specsById()));
  }

  public void forEachDataFile(List<ManifestFile> manifests, Consumer<DataFile> action) {
    dataReader(manifests).readAll(manifests, (file, addedBy) -> action.accept(file));
  }

  public void forEachDataFile(@Nullable Snapshot snapshot, Consumer<DataFile> action) {
    forEachDataFile(of(snapshot, ManifestContent.DATA), action);
  }

  public void forEachDeleteFile(List<ManifestFile> manifests, Consumer<DeleteFile> action) {
    deleteReader(manifests).readAll(manifests, (file, addedBy) -> action.accept(file));
  }

  private <F extends ContentFile<F>> Reader<F> reader(
      List<ManifestFile> manifests, BiFunction<ManifestFile, FileIO, ManifestReader<F>> open) {
    FileIO ahead =
        new StorageFileIO(
            storage.readingAhead(
                manifests, manifest -> storage.locate(manifest.path()), ManifestFile::length));
    return (manifest, visitor) -> {
      Location file = storage.locate(manifest.path());
      try (ManifestReader<F> reader = parsing(file, () -> open.apply(manifest, ahead));
          CloseableIterable<Map.Entry<F, Long>> entries =
              parsing(file, () -> XTableAccess.liveEntries(reader))) {
        forEachParsed(file, entries, entry -> visitor.visit(entry.getKey(), entry.getValue()));
      } catch (IOException e) {
        throw new StorageException("read", file, e);
      }
    };
  }

  /** Returns false only if the manifest's range of partition values excludes this partition. */
  public boolean mayHold(ManifestFile manifest, int specId, StructLike partition) {
    if (manifest.partitionSpecId() != specId || manifest.partitions() == null) {
      return true;
    }
    PartitionSpec spec = metadata.spec(specId);
    for (int i = 0; i < manifest.partitions().size(); i++) {
      ManifestFile.PartitionFieldSummary summary = manifest.partitions().get(i);
      Type type = spec.partitionType().fields().get(i).type();
      Object value = partition.get(i, Object.class);
      if (value != null
          && ORDERED.contains(type.typeId())
          && summary.lowerBound() != null
          && summary.upperBound() != null) {
        Comparator<Object> order = Comparators.forType(type.asPrimitiveType());
        if (order.compare(value, Conversions.fromByteBuffer(type, summary.lowerBound())) < 0
            || order.compare(value, Conversions.fromByteBuffer(type, summary.upperBound())) > 0) {
          return false;
        }
      }
    }
    return true;
  }
}
