package org.apache.xtable.engine.format.hudi.base;

import static java.util.Objects.requireNonNull;
import static org.apache.xtable.engine.storage.io.MalformedException.parsing;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.generic.GenericRecord;
import org.apache.xtable.engine.format.hudi.table.AvroFiles;
import org.apache.xtable.engine.format.hudi.table.HFileInput;
import org.apache.xtable.engine.format.hudi.table.SliceFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/** Tells which file each of a bootstrapped table's first base files stands for. */
public final class BootstrapIndex {
  private static final String INSTANT = "00000000000001";
  private static final String BY_PARTITION =
      ".aux/.bootstrap/.partitions/00000000-0000-0000-0000-000000000000-0_1-0-1_"
          + INSTANT
          + ".hfile";

  private final Storage storage;
  private final Location file;

  /** Slices come folder by folder, so only the last folder's entry is kept. */
  private @Nullable String folder;

  private final Map<String, FileInfo> originalsById = new HashMap<>();

  /** Reads nothing yet. */
  public BootstrapIndex(Storage storage, Location metadataFolder) {
    this.storage = storage;
    this.file = metadataFolder.child(BY_PARTITION);
  }

  /** Whether a base file holds only meta columns, and points at another file. */
  public static boolean covers(SliceFile base) {
    return base.time().equals(INSTANT);
  }

  /** Empty if the other file is not in Parquet. */
  public Optional<BaseRows> rowsOf(SliceFile base, long size) {
    if (!base.group().folder().equals(folder)) {
      load(base.group().folder());
    }
    FileInfo original = originalsById.get(base.group().id());
    if (original == null) {
      throw new MalformedException(file, "it has no entry for " + base.name(), null);
    }
    return original.location().name().endsWith(".parquet")
        ? Optional.of(new BootstrappedBase(size, original.location(), original.size()))
        : Optional.empty();
  }

  private void load(String wanted) {
    folder = null;
    originalsById.clear();
    HFileInput.open(
        storage,
        file,
        storage.require(file).size(),
        index -> index.find("part=" + wanted).ifPresent(entry -> add(AvroFiles.read(file, entry))));
    folder = wanted;
  }

  private void add(GenericRecord partition) {
    Map<?, ?> statuses = AvroFiles.map(partition, "fileIdToBootstrapFile");
    storage.memory().keepFiles(BootstrapIndex.class, statuses.size());
    statuses.forEach(
        (id, status) -> originalsById.put(id.toString(), describe((GenericRecord) status)));
  }

  private FileInfo describe(GenericRecord status) {
    String path = parsing(file, () -> ((GenericRecord) status.get("path")).get("uri").toString());
    long size = parsing(file, () -> requireNonNull((Long) status.get("length")));
    return FileInfo.of(storage.locate(path), size, 0, false, null);
  }
}
