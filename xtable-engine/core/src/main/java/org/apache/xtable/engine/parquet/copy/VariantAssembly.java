package org.apache.xtable.engine.parquet.copy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.xtable.engine.convert.Conversion;
import org.apache.xtable.engine.convert.VariantEncoding;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.parquet.StoredColumn;
import org.apache.xtable.engine.parquet.StoredVariant;
import org.apache.xtable.engine.parquet.copy.GroupAssembly.Entries;
import org.apache.xtable.engine.parquet.copy.GroupAssembly.Struct;
import org.jspecify.annotations.Nullable;

/** Reads a variant as its metadata and one encoded value, however its file has shredded it. */
final class VariantAssembly {
  /** The places of a group's parts in the array that is read for it. */
  private static final List<String> PARTS =
      List.of(StoredVariant.METADATA, StoredVariant.VALUE, StoredVariant.TYPED_VALUE);

  private static final int METADATA = 0;
  private static final int VALUE = 1;
  private static final int TYPED_VALUE = 2;

  private byte[] metadata = {};
  private byte[] parsedMetadata = {};
  private String[] keys = {};
  private final Map<String, Integer> ids = new HashMap<>();

  /** Gives what the source's reader makes of a shredded scalar. */
  private final Function<StoredColumn, Conversion> reading;

  private VariantAssembly(Function<StoredColumn, Conversion> reading) {
    this.reading = reading;
  }

  /** Has the parent read a variant's group, whose layout must be a known one. */
  static void read(
      StoredColumn variant,
      Function<StoredColumn, Conversion> reading,
      GroupAssembly parent,
      Consumer<Object> taker) {
    VariantAssembly assembly = new VariantAssembly(reading);
    parent.read(
        variant.parquetType(),
        assembly.partsOf(
            variant,
            parts -> {
              assembly.metadata = (byte[]) requireNonNull(parts[METADATA], "a variant's metadata");
              taker.accept(new Object[] {assembly.metadata, assembly.encodeOrNull(variant, parts)});
            }));
  }

  private Struct partsOf(StoredColumn group, Consumer<@Nullable Object[]> taker) {
    Struct parts = new Struct(PARTS.size(), taker);
    for (StoredColumn part : group.children()) {
      int place = PARTS.indexOf(part.name());
      if (place == TYPED_VALUE) {
        readTyped(part, parts, parts.field(place));
      } else {
        parts.read(part.parquetType(), Conversion.NONE, parts.field(place));
      }
    }
    return parts;
  }

  /** Reads a scalar as its encoding, an array as a list of parts, and an object as an array. */
  private void readTyped(StoredColumn typed, GroupAssembly parent, Consumer<Object> taker) {
    DataType scalar = typed.primitiveType().orElse(null);
    if (scalar != null) {
      Conversion encoding =
          VariantEncoding.ofScalars(scalar, typed.parquetType().asPrimitiveType());
      parent.read(typed.parquetType(), reading.apply(typed).andThen(encoding), taker);
    } else if (typed.standInType().isPresent()) {
      parent.read(
          typed.parquetType(),
          VariantEncoding.ofStandIns(typed.parquetType().getLogicalTypeAnnotation()),
          taker);
    } else if (typed.isNestedAs(DataType.Kind.LIST)) {
      Entries elements = new Entries(taker);
      elements.read(
          typed.parquetType().asGroupType().getType(0),
          membersOf(typed, only -> elements.add(only[0])));
      parent.read(typed.parquetType(), elements);
    } else {
      parent.read(typed.parquetType(), membersOf(typed, taker::accept));
    }
  }

  private Struct membersOf(StoredColumn typed, Consumer<@Nullable Object[]> taker) {
    Struct members = new Struct(typed.children().size(), taker);
    for (int i = 0; i < typed.children().size(); i++) {
      StoredColumn member = typed.children().get(i);
      members.read(member.parquetType(), partsOf(member, members.field(i)::accept));
    }
    return members;
  }

  /** Where a value cannot be missing, the specification has readers take it for null. */
  private byte[] encodeOrNull(StoredColumn group, @Nullable Object parts) {
    return requireNonNullElseGet(encode(group, parts), VariantEncoding::nullValue);
  }

  /** Null if the value is missing. */
  private byte @Nullable [] encode(StoredColumn group, @Nullable Object parts) {
    if (parts == null) {
      return null;
    }
    byte[] value = (byte[]) ((Object[]) parts)[VALUE];
    Object typed = ((Object[]) parts)[TYPED_VALUE];
    if (typed == null || typed instanceof byte[]) {
      return typed == null ? value : (byte[]) typed;
    }
    List<StoredColumn> inner =
        group.childrenNamedInAnyCase(StoredVariant.TYPED_VALUE).get(0).children();
    if (typed instanceof List) {
      List<byte[]> elements = new ArrayList<>();
      ((List<?>) typed).forEach(element -> elements.add(encodeOrNull(inner.get(0), element)));
      return VariantEncoding.array(elements);
    }
    parseMetadata();
    SortedMap<String, byte[]> members =
        value == null ? new TreeMap<>() : VariantEncoding.members(value, keys);
    for (int i = 0; i < inner.size(); i++) {
      byte[] member = encode(inner.get(i), ((Object[]) typed)[i]);
      members.compute(inner.get(i).name(), (key, unshredded) -> member);
    }
    return VariantEncoding.object(members, ids);
  }

  /** Most rows have the keys of the row before. */
  private void parseMetadata() {
    if (!Arrays.equals(metadata, parsedMetadata)) {
      keys = VariantEncoding.keys(metadata);
      ids.clear();
      for (int id = 0; id < keys.length; id++) {
        ids.putIfAbsent(keys[id], id);
      }
      parsedMetadata = metadata;
    }
  }
}
