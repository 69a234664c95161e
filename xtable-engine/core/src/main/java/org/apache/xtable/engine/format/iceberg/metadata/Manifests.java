package org.apache.xtable.engine.format.iceberg.metadata;

import static java.util.stream.Collectors.toList;
import static org.apache.xtable.engine.storage.io.MalformedException.parsing;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.engine.format.iceberg.manifest.ListedManifest;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestList;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestReader;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/** Reads the manifests of one table. Actions run on the calling thread. */
public final class Manifests {
  /** Passes on a manifest's live entries. */
  public interface Reader {
    void read(ListedManifest manifest, Consumer<ManifestEntry> action);
  }

  /**
   * The manifest lists that were last read or written. A snapshot's list never changes, and its id
   * is random, so this may be kept from one sync to the next.
   */
  public static final class RecentLists {
    private final RecentMap<List<Object>, ManifestList> lists = new RecentMap<>(3);

    public void put(Snapshot snapshot, ManifestList list) {
      lists.put(keyOf(snapshot), list);
    }

    public void clear() {
      lists.clear();
    }

    private static List<Object> keyOf(Snapshot snapshot) {
      return List.of(snapshot.snapshotId(), String.valueOf(snapshot.manifestListLocation()));
    }
  }

  private final Storage storage;
  private final TableMetadata metadata;
  private final RecentLists recent;

  /** Takes nothing for granted that was read before. */
  public Manifests(Storage storage, TableMetadata metadata) {
    this(storage, metadata, new RecentLists());
  }

  public Manifests(Storage storage, TableMetadata metadata, RecentLists recent) {
    this.storage = storage;
    this.metadata = metadata;
    this.recent = recent;
  }

  public TableMetadata metadata() {
    return metadata;
  }

  public static long liveFiles(List<ListedManifest> manifests) {
    return manifests.stream().mapToLong(ListedManifest::liveFiles).sum();
  }

  public List<ListedManifest> of(@Nullable Snapshot snapshot, ManifestContent content) {
    if (snapshot == null) {
      return List.of();
    }
    ManifestList list = recent.lists.get(RecentLists.keyOf(snapshot)).orElse(null);
    if (list == null) {
      list = readList(snapshot);
      recent.put(snapshot, list);
    }
    return list.of(content);
  }

  private ManifestList readList(Snapshot snapshot) {
    if (snapshot.manifestListLocation() == null) {
      return parsing(
          storage.locate(metadata.location()),
          () ->
              new ManifestList(
                  snapshot.allManifests(new StorageFileIO(storage)).stream()
                      .map(ListedManifest::withoutList)
                      .collect(toList())));
    }
    Location file = storage.locate(snapshot.manifestListLocation());
    try (InputStream input = storage.open(file)) {
      return parsing(file, () -> ManifestList.read(input));
    } catch (IOException e) {
      throw new StorageException("read", file, e);
    }
  }

  /** Returns a reader that fetches these manifests ahead of time. Read them in the list's order. */
  public Reader reader(List<ListedManifest> manifests) {
    Storage ahead =
        storage.readingAhead(
            manifests, manifest -> storage.locate(manifest.path()), ListedManifest::length);
    return (manifest, action) -> read(ahead, manifest, action);
  }

  public void forEachEntry(List<ListedManifest> manifests, Consumer<ManifestEntry> action) {
    Reader reader = reader(manifests);
    for (ListedManifest manifest : manifests) {
      reader.read(manifest, action);
    }
  }

  public void forEachDataFile(@Nullable Snapshot snapshot, Consumer<ManifestEntry> action) {
    forEachEntry(of(snapshot, ManifestContent.DATA), action);
  }

  private void read(Storage ahead, ListedManifest manifest, Consumer<ManifestEntry> action) {
    Location file = storage.locate(manifest.path());
    PartitionSpec spec = metadata.spec(manifest.partitionSpecId());
    if (spec == null) {
      throw new MalformedException(file, "its partition spec is not in the table", null);
    }
    try (FSDataInputStream input = ahead.open(file)) {
      ManifestReader reader = parsing(file, () -> new ManifestReader(input, manifest, spec));
      while (true) {
        ManifestEntry entry = parsing(file, reader::next).orElse(null);
        if (entry == null) {
          return;
        }
        action.accept(entry);
      }
    } catch (IOException e) {
      throw new StorageException("read", file, e);
    }
  }

  /** Returns false only if the manifest's range of partition values excludes this partition. */
  public boolean mayHold(ListedManifest manifest, int specId, StructLike partition) {
    return manifest.mayHold(metadata.spec(specId), partition);
  }
}
