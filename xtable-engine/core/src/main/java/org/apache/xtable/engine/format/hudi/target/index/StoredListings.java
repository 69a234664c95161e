package org.apache.xtable.engine.format.hudi.target.index;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.xtable.engine.format.hudi.table.CommitFile;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.apache.xtable.engine.storage.io.StoreFailure;
import org.jspecify.annotations.Nullable;

/** Reads the lists of files in a mirror's metadata table, as of one commit. */
final class StoredListings {
  /** Takes what the records list. */
  interface Sink {
    void addFolder(String folder);

    void add(String path, long size, String addedAt);

    void replace(String path, String commitTime);
  }

  private final MirrorFolder folder;
  private final Storage storage;
  private final MirrorCommit head;
  private final Sink sink;

  /** The base file, and then the logs. */
  private final List<Location> files;

  private @Nullable HFileBlocks blocks;
  private @Nullable BinaryDecoder decoder;

  StoredListings(MirrorFolder folder, MirrorCommit head, Sink sink) {
    this.folder = folder;
    this.storage = folder.storage();
    this.head = head;
    this.sink = sink;
    this.files = new MetadataTable(folder, head).sliceFiles(TableLayout.FILES);
  }

  /** Reads which files the retained commits have replaced, and then the logs. */
  void readChanges() {
    List<TimelineFile> replacing = new ArrayList<>(folder.retainedCommits(head));
    replacing.removeIf(commit -> !commit.is(TimelineFile.REPLACE_COMMIT));
    Storage ahead =
        storage.readingAhead(replacing, it -> it.file().location(), it -> it.file().size());
    for (TimelineFile commit : replacing) {
      CommitFile.forEachReplaced(
          ahead, commit.file(), group -> sink.replace(group.pathOf(group.id()), commit.time()));
    }
    List<Location> logs = files.subList(1, files.size());
    List<byte[]> contents = storage.mapAtOnce(logs, log -> MetadataTable.readLog(storage, log));
    for (int i = 0; i < logs.size(); i++) {
      InputStream log = new ByteArrayInputStream(contents.get(i));
      parse(logs.get(i), () -> HFileBlocks.forEach(log, this::readUnlessRepeated));
    }
  }

  void readBase() {
    withBase(file -> HFileBlocks.forEach(file, this::readUnlessRepeated));
  }

  /** Reads one record of the base file, if it has that. */
  void readBase(String wanted) {
    withBase(
        file -> {
          if (blocks == null) {
            blocks = new HFileBlocks(file, storage.require(files.get(0)).size());
          }
          blocks.forEachNear(
              wanted,
              file,
              (key, record, length) -> {
                if (key.equals(wanted)) {
                  read(key, record);
                }
              });
        });
  }

  /** Zero until a record has been looked up. */
  int blocksOfBase() {
    return blocks == null ? 0 : blocks.count();
  }

  private interface Reading {
    void readFrom(FSDataInputStream file) throws IOException;
  }

  private void withBase(Reading reading) {
    parse(
        files.get(0),
        () -> {
          try (FSDataInputStream file = storage.open(files.get(0))) {
            reading.readFrom(file);
          }
        });
  }

  private static void parse(Location file, StoreFailure.Action parsing) {
    MalformedException.parsing(
        file,
        () -> {
          parsing.run();
          return file;
        });
  }

  /** The root of an unpartitioned mirror lists all that its other records do. */
  private void readUnlessRepeated(String key, InputStream record, int length) throws IOException {
    if (head.config().isPartitioned() || key.equals(TableLayout.ROOT_KEY)) {
      read(key, record);
    }
  }

  private void read(String key, InputStream record) throws IOException {
    decoder = DecoderFactory.get().binaryDecoder(record, decoder);
    MetadataRecords.readListing(
        decoder,
        (name, size) -> {
          if (!key.equals(TableLayout.PARTITIONS_KEY)) {
            FileListings.readEntry(key, name, (path, time) -> sink.add(path, size, time));
          } else if (head.config().isPartitioned() && !name.contains(FileListings.DECOY_LEVEL)) {
            sink.addFolder(name);
          }
        });
  }

  /** Reports a missing file, too, as a malformed mirror. */
  RuntimeException failure(RuntimeException problem) {
    return StorageException.isDamage(problem) ? folder.damaged(problem) : problem;
  }
}
