package org.apache.xtable.engine.parquet.copy;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.ParquetRows;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.testing.Engines;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Writes a source's file, and shows the rows of its copy as Parquet's own reader finds them. */
final class RowCopy {
  private final Path folder;
  private final Storage storage;
  private final Path source;

  RowCopy(Path folder, String columns, Map<String, String> footer, List<Consumer<Group>> rows) {
    this.folder = folder;
    this.storage = new Storage(Engines.HADOOP, folder.toString());
    this.source = folder.resolve(UUID.randomUUID() + ".parquet");
    MessageType schema = MessageTypeParser.parseMessageType("message m { " + columns + " }");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(source))
            .withConf(Engines.HADOOP)
            .withType(schema)
            .withExtraMetaData(footer)
            .withBloomFilterEnabled("s", true)
            .withBloomFilterNDV("s", 5000)
            .withPageRowCountLimit(1000)
            .withRowGroupRowCountLimit(5000)
            .build()) {
      for (Consumer<Group> filler : rows) {
        Group row = new SimpleGroup(schema);
        filler.accept(row);
        writer.write(row);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Recipe recipe(Field... fields) {
    return recipe(
        new TableSchema(List.of(fields), TableSchema.Lookup.BY_NAME, Set.of()), Partition.NONE);
  }

  Recipe recipe(TableSchema schema, Partition partition) {
    DataFile file =
        new DataFile(
            storage.locate(source.toString()),
            source.toFile().length(),
            0,
            partition,
            null,
            () -> new FileMetrics(0, Map.of()));
    return Recipe.of(file, schema, schema);
  }

  /** Row by row, as any recipe is that has rows to leave out, even none. */
  Path write(Recipe recipe) {
    return writeInCheapestForm(
        recipe.leftOut() == null ? recipe.without(new Roaring64NavigableMap()) : recipe);
  }

  Path writeInCheapestForm(Recipe recipe) {
    Path copy = folder.resolve(UUID.randomUUID() + ".parquet");
    try (OutputStream output = Files.newOutputStream(copy)) {
      SideBytes.write(recipe, storage, output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return copy;
  }

  /** As a sync does, so that the operating system moves the large chunks. */
  Path writeAsSideFile(Recipe recipe) {
    Path copy = folder.resolve(UUID.randomUUID() + ".parquet");
    storage.createCopy(
        storage.locate(copy.toString()), output -> SideBytes.write(recipe, storage, output));
    return copy;
  }

  List<String> rows(Recipe recipe) {
    return rowsIn(write(recipe));
  }

  List<String> rowsIn(Path copy) {
    List<String> rows = new ArrayList<>();
    ParquetRows.read(
        storage,
        storage.locate(copy.toString()),
        copy.toFile().length(),
        UnaryOperator.identity(),
        row -> rows.add(text(row)));
    return rows;
  }

  /** Each group is in brackets, and a field without a value is a dash. */
  private static String text(Group group) {
    return IntStream.range(0, group.getType().getFieldCount())
        .mapToObj(field -> group.getFieldRepetitionCount(field) == 0 ? "-" : text(group, field))
        .collect(joining(" "));
  }

  private static String text(Group group, int field) {
    return IntStream.range(0, group.getFieldRepetitionCount(field))
        .mapToObj(
            i ->
                group.getType().getType(field).isPrimitive()
                    ? group.getValueToString(field, i)
                    : "[" + text(group.getGroup(field, i)) + "]")
        .collect(joining());
  }
}
