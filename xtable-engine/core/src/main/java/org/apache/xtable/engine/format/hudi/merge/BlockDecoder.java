package org.apache.xtable.engine.format.hudi.merge;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.avro.HoodieAvroUtils;
import org.apache.hudi.common.engine.HoodieReaderContext;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.log.block.HoodieAvroDataBlock;
import org.apache.hudi.common.table.log.block.HoodieDataBlock;
import org.apache.hudi.common.table.log.block.HoodieDeleteBlock;
import org.apache.hudi.common.table.log.block.HoodieLogBlock.HeaderMetadataType;
import org.apache.hudi.common.table.log.block.HoodieLogBlock.HoodieLogBlockContentLocation;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.common.util.collection.CloseableMappingIterator;
import org.apache.hudi.exception.HoodieException;
import org.apache.parquet.schema.HoodieSchemaRepair;
import org.apache.xtable.engine.format.hudi.table.AvroColumns;
import org.apache.xtable.engine.format.hudi.table.LogBlock;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.ParquetFiles;
import org.apache.xtable.engine.parquet.copy.ParquetFileRows;
import org.apache.xtable.engine.parquet.copy.Recipe;
import org.apache.xtable.engine.storage.Storage;
import org.jspecify.annotations.Nullable;

/** Hands a log's blocks to the buffer, with their records in the table's present schema. */
final class BlockDecoder {
  private static final int AVRO = 3;
  private static final int PARQUET = 5;

  private final Storage storage;
  private final RecordSchema schema;
  private final LogBuffer buffer;

  BlockDecoder(Storage storage, RecordSchema schema, LogBuffer buffer) {
    this.storage = storage;
    this.schema = schema;
    this.buffer = buffer;
  }

  void add(LogBlock block) {
    Map<HeaderMetadataType, String> header = new EnumMap<>(HeaderMetadataType.class);
    HeaderMetadataType[] keys = HeaderMetadataType.values();
    for (int i = 0; i < keys.length; i++) {
      HeaderMetadataType key = keys[i];
      block.header(i).ifPresent(value -> header.put(key, value));
    }
    try {
      if (block.deletes()) {
        buffer.processDeleteBlock(
            new HoodieDeleteBlock(
                Option.of(block.readContent(storage)),
                null,
                false,
                Option.empty(),
                header,
                Map.of()));
      } else if (block.type() == AVRO || block.type() == PARQUET) {
        buffer.processDataBlock(decode(block, header), Option.empty());
      } else {
        throw new HoodieException(
            "It has a block of type " + block.type() + ", which is neither Avro nor Parquet");
      }
    } catch (IOException e) {
      throw new HoodieException(e);
    }
  }

  private HoodieDataBlock decode(LogBlock block, Map<HeaderMetadataType, String> header) {
    Schema all = buffer.context().schema();
    Schema written =
        HoodieSchema.parse(header.get(HeaderMetadataType.SCHEMA), false).toAvroSchema();
    Optional<UnaryOperator<IndexedRecord>> renaming =
        schema.renamingFrom(block.writtenAt().orElseThrow());
    boolean isPartial = Boolean.parseBoolean(header.get(HeaderMetadataType.IS_PARTIAL));
    Schema wanted =
        isPartial && renaming.isEmpty()
            ? RecordSchema.partOf(all, name -> written.getField(name) != null)
            : all;
    UnaryOperator<IndexedRecord> conversion =
        record -> {
          IndexedRecord renamed = renaming.isPresent() ? renaming.get().apply(record) : record;
          return renamed.getSchema().equals(wanted)
              ? renamed
              : HoodieAvroUtils.rewriteRecordWithNewSchema(renamed, wanted);
        };
    byte[] content = block.readContent(storage);
    return new HoodieAvroDataBlock(
        null,
        Option.of(content),
        false,
        new HoodieLogBlockContentLocation(null, null, 0, content.length, content.length),
        renaming.isPresent() ? Option.empty() : Option.of(HoodieSchema.fromAvroSchema(all)),
        header,
        Map.of(),
        HoodieRecord.RECORD_KEY_METADATA_FIELD) {
      @Override
      public HoodieSchema getSchema() {
        return HoodieSchema.fromAvroSchema(wanted);
      }

      @Override
      @SuppressWarnings("unchecked") // The only context is one of Avro records.
      protected <T> ClosableIterator<T> deserializeRecords(
          HoodieReaderContext<T> context, byte[] bytes) throws IOException {
        ClosableIterator<IndexedRecord> records =
            block.type() == PARQUET
                ? ClosableIterator.wrap(
                    readParquet(block.file(), bytes, relabelled(written, all)).iterator())
                : super.deserializeRecords(buffer.context(), bytes);
        return new CloseableMappingIterator<>(records, record -> (T) conversion.apply(record));
      }
    };
  }

  /** Corrects the timestamps that earlier releases labelled with the wrong unit. */
  private static Schema relabelled(Schema written, Schema table) {
    HoodieSchema declared = HoodieSchema.fromAvroSchema(table);
    return HoodieSchemaRepair.hasTimestampMillisField(declared)
        ? HoodieSchemaRepair.repairLogicalTypes(HoodieSchema.fromAvroSchema(written), declared)
            .toAvroSchema()
        : written;
  }

  private static List<IndexedRecord> readParquet(Location log, byte[] content, Schema written) {
    List<Field> fields = new AvroColumns(written).fields();
    TableSchema columns = new TableSchema(fields, TableSchema.Lookup.BY_NAME, Set.of());
    Function<@Nullable Object, @Nullable Object> toAvro =
        AvroValues.toAvro(written, DataType.struct(fields));
    List<IndexedRecord> records = new ArrayList<>();
    ParquetFileRows.read(
        Recipe.reading(log, content.length, columns, columns),
        () -> ParquetFiles.open(log, content),
        row -> records.add((IndexedRecord) toAvro.apply(row)));
    return records;
  }
}
