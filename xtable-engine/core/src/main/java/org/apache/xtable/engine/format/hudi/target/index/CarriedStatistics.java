package org.apache.xtable.engine.format.hudi.target.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.memory.Codec;
import org.apache.xtable.engine.memory.SpillSorter;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/** Merges the statistics that a mirror has with those of a new commit, for a new base file. */
final class CarriedStatistics {
  private final MirrorFolder folder;
  private final MirrorCommit parent;
  private final FileIndex next;
  private Iterator<Map.Entry<String, byte[]>> newer = Collections.emptyIterator();
  private Map.@Nullable Entry<String, byte[]> waiting;

  /** {@code next} lists the files whose records are kept. */
  CarriedStatistics(MirrorFolder folder, MirrorCommit parent, FileIndex next) {
    this.folder = folder;
    this.parent = parent;
    this.next = next;
  }

  /** Supplies the records of the files that a commit adds. */
  interface Added {
    void appendTo(RecordSink output) throws IOException;
  }

  /** No key is in two places, since a log takes no file whose name is listed. */
  void appendTo(RecordSink output, Added added) throws IOException {
    Storage storage = folder.storage();
    List<Location> files = new MetadataTable(folder, parent).statisticsFiles();
    try (SpillSorter<byte[]> sorted = new SpillSorter<>(storage.memory(), Codec.BYTES)) {
      RecordSink sorter = (key, record) -> sorted.add(new String(key, UTF_8), record);
      added.appendTo(sorter);
      for (Location log : files.subList(1, files.size())) {
        read(log, new ByteArrayInputStream(MetadataTable.readLog(storage, log)), sorter);
      }
      newer = sorted.iterator();
      waiting = newer.hasNext() ? newer.next() : null;
      try (InputStream base = storage.open(files.get(0))) {
        read(
            files.get(0),
            base,
            (key, record) -> {
              appendNewerBefore(new String(key, UTF_8), output);
              output.append(key, record);
            });
      }
      appendNewerBefore(null, output);
    }
  }

  /** Keys are in ASCII, where the order of texts is that of their bytes. */
  private void appendNewerBefore(@Nullable String key, RecordSink output) throws IOException {
    while (waiting != null && (key == null || waiting.getKey().compareTo(key) < 0)) {
      output.append(waiting.getKey().getBytes(UTF_8), waiting.getValue());
      waiting = newer.hasNext() ? newer.next() : null;
    }
  }

  private void read(Location file, InputStream content, RecordSink output) throws IOException {
    try {
      HFileBlocks.forEach(
          content,
          (key, stream, length) -> {
            byte[] record = stream.readNBytes(length);
            String name = MetadataRecords.fileNameIn(record);
            if (name.isEmpty() || next.countNamesakes(name) == 1) {
              appendUnchecked(key, record, output);
            }
          });
    } catch (UncheckedIOException ofOutput) {
      throw requireNonNull(ofOutput.getCause());
    } catch (IOException e) {
      throw MalformedException.reading(file, e);
    }
  }

  /** Keeps a failed write from passing for a damaged file. */
  private static void appendUnchecked(String key, byte[] record, RecordSink output) {
    try {
      output.append(key.getBytes(UTF_8), record);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
