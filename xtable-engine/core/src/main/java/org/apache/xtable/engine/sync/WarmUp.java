package org.apache.xtable.engine.sync;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.model.TableDefinition;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.ParquetRows;
import org.apache.xtable.engine.spi.Formats;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.SourceCommit;
import org.apache.xtable.engine.spi.SourceVersion;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.sync.change.SourceThread;

/** Loads the classes of a first sync, by a dry run of a one-row table in a temporary folder. */
public final class WarmUp implements Source, SourceVersion {
  private static final MessageType STORED =
      MessageTypeParser.parseMessageType("message row { optional int64 id; }");
  private static final TableDefinition DEFINITION =
      TableDefinition.of(
          new TableSchema(
              List.of(Field.of("id", DataType.of(DataType.Kind.LONG), true)),
              TableSchema.Lookup.BY_NAME,
              Set.of()),
          List.of(),
          true);

  private final TableContext table;
  private final FileInfo file;

  private WarmUp(TableContext table, FileInfo file) {
    this.table = table;
    this.file = file;
  }

  /** Returns the dry run's results. */
  public static List<SyncResult> run(Formats formats, ClassLoader hostLoader) {
    Configuration configuration = new Configuration(false);
    configuration.setClassLoader(hostLoader);
    // Hadoop's cache must not give the job a file system that has this configuration.
    configuration.setBoolean("fs.file.impl.disable.cache", true);
    configuration.set("fs.file.impl", RawLocalFileSystem.class.getName());
    String folder;
    try {
      folder = "file:" + Files.createTempDirectory("xtable-warm-up-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    TableSpec spec =
        TableSpec.builder(
                "warm-up",
                folder,
                Arrays.stream(TableFormat.values())
                    .filter(TableFormat::canBeMirror)
                    .collect(toList()))
            .build();
    OpenTable open = new OpenTable(spec, configuration, formats);
    TableContext table = open.context();
    try {
      Location location = table.basePath().child("row.parquet");
      table
          .storage()
          .createIfAbsent(
              location,
              output ->
                  ParquetRows.write(
                      output,
                      STORED,
                      new MemoryAccount(),
                      rows -> rows.accept(new SimpleGroup(STORED).append("id", 1L))));
      WarmUp source = new WarmUp(table, table.storage().require(location));
      SyncRequest dryRun = SyncRequest.INCREMENTAL.withDryRun(true);
      SyncContext sync =
          SyncContext.of(table, dryRun, TableFormat.DELTA, source, open.mirrors(Optional.empty()));
      SourceThread reader = new SourceThread(table, source, dryRun);
      List<SyncResult> results = new ArrayList<>();
      // One mirror at a time, as the job is at work too.
      for (KeptMirror mirror : sync.mirrors()) {
        MirrorRun run = new MirrorRun(sync, mirror);
        run.readCursor();
        run.commitAndMaintain(reader, reader.share(source));
        results.add(run.result());
      }
      return results;
    } finally {
      table.storage().deleteTree(table.basePath());
    }
  }

  @Override
  public boolean exists() {
    return true;
  }

  @Override
  public Optional<SourceVersion> head(SyncRequest request) {
    return Optional.of(this);
  }

  @Override
  public boolean stillExists(Position position) {
    return true;
  }

  @Override
  public Position position() {
    return new Position("warm-up", "0", "0");
  }

  @Override
  public TableDefinition definition() {
    return DEFINITION;
  }

  @Override
  public void forEachFile(Consumer<DataFile> action) {
    action.accept(
        new DataFile(
            file.location(),
            file.size(),
            file.modificationTime(),
            Partition.NONE,
            null,
            () -> table.footers().of(file.location(), file.size()).metrics(DEFINITION.schema())));
  }

  @Override
  public Optional<List<SourceCommit>> commitsSince(Position earlier) {
    return Optional.empty();
  }

  @Override
  public Optional<SourceVersion> previous() {
    return Optional.empty();
  }
}
