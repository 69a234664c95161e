package org.apache.xtable.engine.format.parquet;

import static java.util.Comparator.comparing;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parquet.Footer;
import org.apache.xtable.engine.parquet.Outlines;

/** The schema that Spark's option {@code mergeSchema} gives a folder. */
final class MergedSchema {
  private static final Comparator<Location> SPARKS_ORDER =
      comparing((Location file) -> SparkNames.isSummary(file.name()))
          .thenComparing(Location::toString);

  /** The first file that has each schema. The later ones can add nothing. */
  private final NavigableMap<Location, List<Field>> schemas = new TreeMap<>(SPARKS_ORDER);

  private MergedSchema() {}

  /** Reads the footers that are not known yet. Empty if no file has one. */
  static List<Field> of(Collection<ListedFolder> folders, Outlines outlines) {
    readFooters(folders, outlines);
    Map<FileSchema, Location> firstFiles = new HashMap<>();
    for (ListedFolder folder : folders) {
      FileSchema last = null;
      for (ListedFile file : folder.files()) {
        FileSchema schema = file.schema().orElse(null);
        if (schema != null && !schema.equals(last)) {
          firstFiles.merge(schema, folder.locate(file), BinaryOperator.minBy(SPARKS_ORDER));
          last = SparkNames.isSummary(file.name()) ? null : schema;
        }
      }
    }
    MergedSchema merged = new MergedSchema();
    firstFiles.forEach((schema, file) -> merged.schemas.put(file, schema.fields().orElseThrow()));
    return merged.mergeAll();
  }

  /** Of the files that an earlier process has found to agree, only one is read. */
  private static void readFooters(Collection<ListedFolder> folders, Outlines outlines) {
    Map<List<Field>, FileSchema> byFields = new HashMap<>();
    Set<FileSchema> seen = new HashSet<>();
    // Files with equal outlines mostly get the same object.
    RecentMap<Footer, FileSchema> byOutline = new RecentMap<>(Outlines.REMEMBERED);
    for (ListedFolder folder : folders) {
      for (ListedFile file : folder.files()) {
        FileSchema known = file.schema().orElse(null);
        if (known != null && known.fields().isPresent()) {
          if (seen.add(known)) {
            byFields.putIfAbsent(known.fields().get(), known);
          }
        } else if (known != null && seen.add(known)) {
          outlines.read(
              folder.locate(file),
              file.size(),
              footer -> {
                known.resolve(FileSchema.fieldsOf(footer));
                byFields.putIfAbsent(known.fields().orElseThrow(), known);
              });
        } else if (known == null && file.size() > 0) {
          outlines.read(
              folder.locate(file),
              file.size(),
              footer -> {
                FileSchema schema =
                    byOutline
                        .get(footer)
                        .orElseGet(() -> shared(FileSchema.fieldsOf(footer), byFields));
                byOutline.put(footer, schema);
                file.remember(schema);
              });
        }
      }
    }
    outlines.flush();
  }

  private static FileSchema shared(List<Field> fields, Map<List<Field>, FileSchema> byFields) {
    FileSchema schema = byFields.computeIfAbsent(fields, key -> new FileSchema());
    schema.resolve(fields);
    return schema;
  }

  private List<Field> mergeAll() {
    List<Field> merged = schemas.isEmpty() ? List.of() : schemas.firstEntry().getValue();
    for (Map.Entry<Location, List<Field>> next : schemas.entrySet()) {
      if (!next.getValue().equals(merged)) {
        merged = merge(ColumnPath.ROOT, merged, next.getValue(), next.getKey());
      }
    }
    return merged;
  }

  /** A column keeps the place and the spelling that it first had. */
  private List<Field> merge(
      ColumnPath parent, List<Field> earlier, List<Field> later, Location file) {
    List<Field> merged = new ArrayList<>(earlier);
    Map<String, Integer> places = new HashMap<>();
    for (int i = 0; i < earlier.size(); i++) {
      places.put(earlier.get(i).name().toLowerCase(Locale.ROOT), i);
    }
    for (Field field : later) {
      Integer place = places.get(field.name().toLowerCase(Locale.ROOT));
      if (place == null) {
        merged.add(field);
      } else {
        Field first = merged.get(place);
        merged.set(
            place,
            first.withType(merge(parent.child(first.name()), first.type(), field.type(), file)));
      }
    }
    return merged;
  }

  private DataType merge(ColumnPath path, DataType earlier, DataType later, Location file) {
    if (earlier.kind() != later.kind() || earlier.scale() != later.scale()) {
      Map.Entry<Location, DataType> first = firstWith(path);
      throw ParquetHolds.CONFLICTING_TYPES.held(
          path, first.getValue(), first.getKey(), later, file);
    }
    return earlier.kind() == Kind.DECIMAL
        ? DataType.decimal(Math.max(earlier.precision(), later.precision()), earlier.scale())
        : earlier.withChildren(merge(path, earlier.children(), later.children(), file));
  }

  private Map.Entry<Location, DataType> firstWith(ColumnPath path) {
    for (Map.Entry<Location, List<Field>> schema : schemas.entrySet()) {
      Optional<DataType> type = Optional.of(DataType.struct(schema.getValue()));
      for (String name : path.names()) {
        type =
            type.flatMap(
                    parent ->
                        parent.children().stream()
                            .filter(field -> field.name().equalsIgnoreCase(name))
                            .findFirst())
                .map(Field::type);
      }
      if (type.isPresent()) {
        return Map.entry(schema.getKey(), type.get());
      }
    }
    throw new IllegalStateException("No file has column " + path);
  }
}
