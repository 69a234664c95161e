package org.apache.xtable.engine.format.iceberg.metadata;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.xtable.engine.model.Field;
import org.jspecify.annotations.Nullable;

/**
 * A mirror's name mapping, as it grows during one commit. Spark finds a file's columns in any
 * letter case and Iceberg does not, so the mapping lists each spelling that a file has had.
 */
public final class Spellings {
  private NameMapping mapping;

  public Spellings(NameMapping mapping) {
    this.mapping = mapping;
  }

  /** A field's stored names, and the other spellings of those that an earlier mapping had. */
  public static Set<String> of(Field field, @Nullable MappedField earlier) {
    Set<String> names = new LinkedHashSet<>(field.storedNames());
    if (earlier != null) {
      earlier.names().stream()
          .filter(name -> areAlike(List.of(name), field.storedNames()))
          .forEach(names::add);
    }
    return names;
  }

  /** Whether two sets of names share one, in any letter case. */
  public static boolean areAlike(Collection<String> some, Collection<String> others) {
    return some.stream()
        .map(Spellings::lowerCase)
        .anyMatch(others.stream().map(Spellings::lowerCase).collect(toSet())::contains);
  }

  private static String lowerCase(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  public boolean lists(int id, String name) {
    return mapping.find(id).names().contains(name);
  }

  /** Lists one more name for each of these ids. Returns false if another field has one of them. */
  public boolean add(Map<Integer, String> namesById) {
    MappedFields grown = with(mapping.asMappedFields(), namesById);
    try {
      mapping = NameMapping.of(grown);
      return true;
    } catch (IllegalArgumentException nameIsTaken) {
      return false;
    }
  }

  private static MappedFields with(MappedFields fields, Map<Integer, String> namesById) {
    List<MappedField> result = new ArrayList<>();
    for (MappedField field : fields.fields()) {
      Set<String> names = new LinkedHashSet<>(field.names());
      Optional.ofNullable(namesById.get(field.id())).ifPresent(names::add);
      MappedFields nested = field.nestedMapping();
      result.add(
          MappedField.of(field.id(), names, nested == null ? null : with(nested, namesById)));
    }
    return MappedFields.of(result);
  }

  public NameMapping mapping() {
    return mapping;
  }
}
