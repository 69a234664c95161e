package org.apache.xtable.engine.format.iceberg.metadata;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.Serializable;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.jspecify.annotations.Nullable;

/** A data or delete file in ORC or Avro, which Iceberg's own readers bind to a schema. */
public final class NonParquetFile implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A column of these would fail the reader, even where the file lacks it. */
  private static final Set<Type.TypeID> NOT_IN_ORC =
      Set.of(Type.TypeID.UNKNOWN, Type.TypeID.GEOMETRY, Type.TypeID.GEOGRAPHY);

  private final String path;
  private final long size;
  private final FileFormat format;
  private final @Nullable String nameMapping;

  /**
   * Describes an entry's file.
   *
   * @param nameMapping as JSON. Without one, a file that has no ids is read by the present names.
   */
  public NonParquetFile(ManifestEntry entry, @Nullable String nameMapping) {
    this(entry.location(), entry.fileSizeInBytes(), entry.format(), nameMapping);
  }

  public NonParquetFile(String path, long size, FileFormat format, @Nullable String nameMapping) {
    this.path = path;
    this.size = size;
    this.format = format;
    this.nameMapping = nameMapping;
  }

  public static boolean isOne(ManifestEntry entry) {
    return entry.format() == FileFormat.ORC || entry.format() == FileFormat.AVRO;
  }

  public long size() {
    return size;
  }

  public FileFormat format() {
    return format;
  }

  /**
   * Passes on each row, whose values serve only until the next. Dates and times are numbers, and
   * text may be bytes. A column that the file lacks has its default, or else null, even if it is
   * required: its value may be in the partition.
   */
  public void forEachRow(Storage storage, Schema projection, Consumer<StructLike> action) {
    Location location = storage.locate(path);
    InputFile input = new StorageFileIO(storage).newInputFile(path, size);
    NameMapping mapping =
        nameMapping == null
            ? MappingUtil.create(projection)
            : NameMappingParser.fromJson(nameMapping);
    Schema lenient = withEachField(projection, NonParquetFile::lenient);
    try (CloseableIterable<StructLike> rows =
        MalformedException.parsing(
            location,
            () ->
                format == FileFormat.ORC
                    ? OrcRows.open(input, lenient, mapping)
                    : AvroRows.open(input, lenient, mapping))) {
      MalformedException.forEachParsed(location, rows, action);
    } catch (IOException e) {
      throw new StorageException("read", location, e);
    }
  }

  private static NestedField lenient(NestedField field) {
    return NOT_IN_ORC.contains(field.type().typeId())
        ? NestedField.optional(field.fieldId(), field.name(), Types.BinaryType.get())
        : field.asOptional();
  }

  /** Changes the fields of the schema, and those of its structs at any depth. */
  static Schema withEachField(Schema schema, UnaryOperator<NestedField> change) {
    return new Schema(withEachField(schema.asStruct(), change).asStructType().fields());
  }

  private static Type withEachField(Type type, UnaryOperator<NestedField> change) {
    switch (type.typeId()) {
      case STRUCT:
        return Types.StructType.of(
            type.asStructType().fields().stream()
                .map(field -> NestedField.from(field).ofType(withEachField(field.type(), change)))
                .map(field -> change.apply(field.build()))
                .collect(toList()));
      case LIST:
        Types.ListType list = type.asListType();
        return Types.ListType.ofOptional(
            list.elementId(), withEachField(list.elementType(), change));
      case MAP:
        Types.MapType map = type.asMapType();
        return Types.MapType.ofOptional(
            map.keyId(),
            map.valueId(),
            withEachField(map.keyType(), change),
            withEachField(map.valueType(), change));
      default:
        return type;
    }
  }
}
