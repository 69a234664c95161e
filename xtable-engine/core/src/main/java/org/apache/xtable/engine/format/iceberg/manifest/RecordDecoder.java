package org.apache.xtable.engine.format.iceberg.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.DatumReader;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.avro.InternalReader;
import org.apache.iceberg.avro.NameMappingDatumReader;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.FixedType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.engine.format.iceberg.manifest.AvroInput.Block;
import org.jspecify.annotations.Nullable;

/** Decodes the records of one writer's schema. Any thread may use it. */
final class RecordDecoder {
  /** The tables of one writer differ only in their partitions, so this serves many. */
  private static final RecentMap<List<Object>, RecordDecoder> KNOWN = new RecentMap<>(64);

  private final Values.Fields fields;
  private final StructType partitionType;
  private final Step whole;

  /** Decodes one stored field into a record. */
  private interface Step {
    void decode(Block block, Values record) throws IOException;
  }

  private interface ValueDecoder {
    @Nullable Object decode(Block block) throws IOException;
  }

  static RecordDecoder of(String schema, Values.Fields fields, StructType partitionType) {
    List<Object> key = List.of(schema, fields, partitionType);
    RecordDecoder decoder = KNOWN.get(key).orElse(null);
    if (decoder == null) {
      decoder = new RecordDecoder(schema, fields, partitionType);
      KNOWN.put(key, decoder);
    }
    return decoder;
  }

  private RecordDecoder(String schema, Values.Fields fields, StructType partitionType) {
    this.fields = fields;
    this.partitionType = partitionType;
    // Avro's reader of files is as lenient.
    Schema.Parser parser =
        new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
    this.whole = record(parser.parse(schema));
  }

  Values decode(Block block) throws IOException {
    Values record = new Values(fields);
    whole.decode(block, record);
    return record;
  }

  private Step record(Schema stored) {
    if (stored.isUnion()) {
      Step[] branches = stored.getTypes().stream().map(this::record).toArray(Step[]::new);
      return (block, record) -> branches[block.decoder.readIndex()].decode(block, record);
    }
    Step[] steps =
        stored.getType() == Schema.Type.NULL
            ? new Step[0]
            : stored.getFields().stream().map(this::field).toArray(Step[]::new);
    return (block, record) -> {
      for (Step step : steps) {
        step.decode(block, record);
      }
    };
  }

  private Step field(Schema.Field stored) {
    NestedField field = fields.find(stored);
    if (field == null) {
      ValueDecoder skipping = skipping(stored.schema());
      return (block, record) -> skipping.decode(block);
    }
    if (field.type().isStructType() && field.fieldId() != DataFile.PARTITION_ID) {
      return record(stored.schema());
    }
    ValueDecoder value = value(stored.schema(), field, field.type());
    return (block, record) -> record.set(field, value.decode(block));
  }

  private ValueDecoder value(Schema stored, NestedField field, Type wanted) {
    Schema.Type type = stored.getType();
    if (type == Schema.Type.UNION) {
      return union(stored.getTypes().stream().map(branch -> value(branch, field, wanted)));
    }
    if (type == Schema.Type.NULL) {
      return block -> null;
    }
    switch (wanted.typeId()) {
      case INTEGER:
      case LONG:
        require(type == Schema.Type.INT || type == Schema.Type.LONG, field);
        return block -> block.decoder.readLong();
      case BOOLEAN:
        require(type == Schema.Type.BOOLEAN, field);
        return block -> block.decoder.readBoolean();
      case STRING:
        require(type == Schema.Type.STRING, field);
        return block -> new String(block.readBytes(), UTF_8);
      case BINARY:
        require(type == Schema.Type.BYTES, field);
        return Block::readBytes;
      case LIST:
        return list(value(stored.getElementType(), field, wanted.asListType().elementType()));
      case MAP:
        return statistics(stored, wanted.asMapType().valueType());
      default:
        return field.fieldId() == DataFile.PARTITION_ID ? partition(stored) : item(stored);
    }
  }

  private static void require(boolean hasItsType, NestedField field) {
    if (!hasItsType) {
      throw new IllegalArgumentException("the field '" + field.name() + "' has another type");
    }
  }

  private static ValueDecoder union(Stream<ValueDecoder> decoders) {
    ValueDecoder[] branches = decoders.toArray(ValueDecoder[]::new);
    return block -> branches[block.decoder.readIndex()].decode(block);
  }

  private static ValueDecoder list(ValueDecoder item) {
    return block -> {
      List<@Nullable Object> items = new ArrayList<>();
      for (long left = block.decoder.readArrayStart(); left > 0; left = block.decoder.arrayNext()) {
        for (long i = 0; i < left; i++) {
          items.add(item.decode(block));
        }
      }
      return items;
    };
  }

  private ValueDecoder item(Schema stored) {
    Step step = record(stored);
    return block -> {
      Values item = new Values(fields);
      step.decode(block, item);
      return item;
    };
  }

  /** Statistics in a layout that the specification does not have count as unknown. */
  private static ValueDecoder statistics(Schema stored, Type valueType) {
    boolean holdsBytes = valueType.typeId() == Type.TypeID.BINARY;
    if (!ColumnValues.isLayoutOf(stored, holdsBytes)) {
      return skipping(stored);
    }
    return block -> {
      int start = block.position();
      ColumnValues.skip(block.decoder, holdsBytes);
      return new ColumnValues(block.bytesSince(start), holdsBytes);
    };
  }

  private static ValueDecoder skipping(Schema stored) {
    if (stored.isUnion()) {
      return union(stored.getTypes().stream().map(RecordDecoder::skipping));
    }
    boolean isCounts = ColumnValues.isLayoutOf(stored, false);
    return block -> {
      if (isCounts) {
        ColumnValues.skip(block.decoder, false);
      } else {
        GenericDatumReader.skip(stored, block.decoder);
      }
      return null;
    };
  }

  /** Iceberg's own reader knows every type that a partition can have, and how each is widened. */
  private ValueDecoder partition(Schema stored) {
    PartitionData empty = new PartitionData(partitionType);
    if (partitionType.fields().isEmpty()) {
      ValueDecoder skipping = skipping(stored);
      return block -> {
        skipping.decode(block);
        return empty;
      };
    }
    org.apache.iceberg.Schema wanted = new org.apache.iceberg.Schema(partitionType.fields());
    DatumReader<PartitionData> reader =
        new NameMappingDatumReader<>(
            MappingUtil.create(wanted),
            InternalReader.<PartitionData>create(wanted).setRootType(PartitionData.class));
    reader.setSchema(stored);
    return block -> requireFixedLengths(reader.read(empty.copy(), block.decoder));
  }

  /**
   * Iceberg's library writes and expects a length before a fixed value, which Avro does not have.
   * So it takes another writer's first byte for the length, and does not always fail on the rest.
   */
  private PartitionData requireFixedLengths(PartitionData partition) throws IOException {
    for (int place = 0; place < partition.size(); place++) {
      Type type = partition.getType(place);
      Object value = type instanceof FixedType ? partition.get(place) : null;
      if (value != null && ((ByteBuffer) value).remaining() != ((FixedType) type).length()) {
        throw new IOException("Iceberg's library cannot read its partition values of type " + type);
      }
    }
    return partition;
  }
}
