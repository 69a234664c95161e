package org.apache.xtable.engine.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.schema.Type;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.spi.Formats;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;

/**
 * A folder of plain Parquet files. Its columns are those of a file without rows at the top, whose
 * schema Spark merges, and a file of no bytes gives even the empty table a partition.
 */
public final class ParquetSourceTable implements SourceTable {
  public static final String ID = "optional int64 id;";
  private static final String NULL = "__HIVE_DEFAULT_PARTITION__";

  private final Path folder;
  private final List<RowFile> files = new ArrayList<>();
  private int addedColumns;

  public ParquetSourceTable(Path folder) {
    this.folder = folder;
    declare("columns-000", "");
    touch(folder.resolve("part=none/nothing"));
    touch(folder.resolve("_SUCCESS"));
  }

  /** Whether this class wrote the folder. */
  public static boolean isIn(Path folder) {
    return Files.exists(folder.resolve("_SUCCESS"));
  }

  /** Creates a file of no bytes, and the folders above it. */
  public static Path touch(Path file) {
    try {
      Files.createDirectories(file.getParent());
      return Files.write(file, new byte[0]);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Puts the ids in the first of the columns, and replaces any file of that name. */
  public static Path write(Path file, String columns, long... ids) {
    try {
      return Files.move(
          RowFile.write(file.getParent(), "message m { " + columns + " }", null, ids).path(),
          file,
          StandardCopyOption.REPLACE_EXISTING);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void declare(String name, String column) {
    write(folder.resolve(name + ".parquet"), ID + column);
  }

  @Override
  public TableFormat format() {
    return TableFormat.PARQUET;
  }

  @Override
  public Path folder() {
    return folder;
  }

  @Override
  public void append(@Nullable String part, long... ids) {
    String value = part == null ? NULL : part.replace("%", "%25").replace("=", "%3D");
    files.add(
        RowFile.write(folder.resolve("part=" + value), "message m { " + ID + " }", part, ids));
  }

  @Override
  public void overwrite(String part, long... ids) {
    filesOf(part).forEach(this::delete);
    append(part, ids);
  }

  @Override
  public void compact(String part) {
    if (!filesOf(part).isEmpty()) {
      overwrite(part, filesOf(part).stream().flatMapToLong(RowFile::liveIds).toArray());
    }
  }

  private List<RowFile> filesOf(String part) {
    return files.stream().filter(file -> part.equals(file.part())).toList();
  }

  private void delete(RowFile file) {
    files.remove(file);
    Folders.delete(file.path());
  }

  /** Writes their files again, which is the only way that a folder has. */
  @Override
  public void deleteRows(long... ids) {
    for (RowFile file : List.copyOf(files)) {
      if (!file.delete(ids).isEmpty()) {
        delete(file);
        append(file.part(), file.liveIds().toArray());
      }
    }
  }

  @Override
  public void addColumn(String name) {
    declare("columns-%03d".formatted(++addedColumns), "optional binary " + name + " (STRING);");
  }

  @Override
  public void setUnsupportedColumn(boolean present) {
    if (present) {
      declare("unsupported", "optional int32 unsupported (TIME(MILLIS,true));");
    } else {
      Folders.delete(folder.resolve("unsupported.parquet"));
    }
  }

  /** All that a folder has of its past is the listing that a sync has left. */
  @Override
  public void expireHistory() {
    Stream.of("listing", "listing-changes")
        .map(folder.resolve("_xtable")::resolve)
        .filter(Files::exists)
        .forEach(Folders::delete);
  }

  /** As a driver that remembers nothing finds it. */
  @Override
  public String version() {
    TableSpec spec = Engines.spec(folder, TableFormat.DELTA).build();
    Storage storage = new Storage(Engines.HADOOP, spec.basePath());
    return Formats.providerOf(TableFormat.PARQUET)
        .source(new TableContext(spec, storage, storage.tableFolder(), storage.tableFolder()))
        .head(SyncRequest.INCREMENTAL)
        .orElseThrow()
        .position()
        .version();
  }

  /** The rows of the files in the partitions' folders, by Parquet's own reader. */
  static List<String> read(Path folder) {
    List<String> rows = new ArrayList<>();
    for (Path file : filesIn(folder)) {
      String parent = file.getParent().getFileName().toString();
      if (parent.startsWith("part=")) {
        String part =
            URLDecoder.decode(parent.substring("part=".length()), UTF_8).replace(NULL, "null");
        try (ParquetReader<Group> reader =
            ParquetReader.builder(
                    new GroupReadSupport(), new org.apache.hadoop.fs.Path(file.toString()))
                .withConf(Engines.HADOOP)
                .build()) {
          for (Group row = reader.read(); row != null; row = reader.read()) {
            rows.add(row.getLong("id", 0) + "|" + part);
          }
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
    return rows.stream().sorted().toList();
  }

  static List<String> columns(Path folder) {
    Set<String> names = new LinkedHashSet<>();
    for (Path file : filesIn(folder)) {
      try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
        reader.getFileMetaData().getSchema().getFields().stream()
            .map(Type::getName)
            .forEach(names::add);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return Stream.concat(names.stream(), Stream.of("part")).toList();
  }

  private static List<Path> filesIn(Path folder) {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(
              file ->
                  folder.relativize(file).toString().matches("(part=[^/]*/)?[^._/][^/]*\\.parquet"))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
