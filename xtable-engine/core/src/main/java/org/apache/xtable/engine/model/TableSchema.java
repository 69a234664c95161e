package org.apache.xtable.engine.model;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table's columns, and how its source's reader finds them in data files. */
public final class TableSchema implements Serializable {
  private static final long serialVersionUID = 1L;

  /** How a reader matches a field with a file's column. */
  public enum Lookup {
    /** By {@link Field#storedNames}, in any letter case. */
    BY_NAME,
    /** By {@link Field#id}. A file with no ids at all is read by name. */
    BY_ID,
    /** Iceberg with a name mapping: by id, or by the exact stored name in a file without ids. */
    BY_ID_OR_EXACT_NAME,
    /** Iceberg with no name mapping: by id. A file without ids has its columns numbered from 1. */
    BY_ID_OR_POSITION;

    /** Whether the reader is Spark's own for Parquet, as it is for Delta and Hudi. */
    public boolean isSparks() {
      return this == BY_NAME || this == BY_ID;
    }
  }

  /** A way in which the source's reader may change the values that a file stores. */
  public enum Drift {
    /** A field may be stored as a narrower type. */
    TYPES,
    /** A double may be stored as a float, which the source's reader widens by way of its text. */
    FLOATS_AS_TEXT
  }

  private final List<Field> fields;
  private final Lookup lookup;
  private final Set<Drift> drift;
  private final Map<ColumnPath, Field> allFields = new LinkedHashMap<>();
  private final Map<ColumnPath, Field> scalarFields = new LinkedHashMap<>();

  private final Map<ColumnPath, List<ColumnPath>> childPaths = new HashMap<>();
  private final Set<DataType.Kind> kinds = EnumSet.noneOf(DataType.Kind.class);
  private boolean hasChars;

  // An enum's hash differs from one JVM to the next.
  private transient int hash;

  public TableSchema(List<Field> fields, Lookup lookup, Set<Drift> drift) {
    this.fields = List.copyOf(fields);
    this.lookup = lookup;
    this.drift = Set.copyOf(drift);
    index(ColumnPath.ROOT, fields, false);
  }

  private void index(ColumnPath parent, List<Field> children, boolean inCollection) {
    for (Field field : children) {
      ColumnPath path = parent.child(field.name());
      childPaths.computeIfAbsent(parent, key -> new ArrayList<>()).add(path);
      allFields.put(path, field);
      kinds.add(field.type().kind());
      hasChars |= field.charWidth() > 0;
      if (!inCollection && field.type().isScalar()) {
        scalarFields.put(path, field);
      }
      index(path, field.type().children(), inCollection || field.type().isCollection());
    }
  }

  public TableSchema withFields(List<Field> others) {
    return new TableSchema(others, lookup, drift);
  }

  public List<Field> fields() {
    return fields;
  }

  public Lookup lookup() {
    return lookup;
  }

  public boolean mayDrift(Drift kind) {
    return drift.contains(kind);
  }

  /** Every field at any depth, parents first. */
  public Map<ColumnPath, Field> allFields() {
    return Collections.unmodifiableMap(allFields);
  }

  /** The fields that have one value per row, and so can have statistics. */
  public Map<ColumnPath, Field> scalarFields() {
    return Collections.unmodifiableMap(scalarFields);
  }

  /** The paths of a field's children in their order, or of the top-level fields for the root. */
  public List<ColumnPath> childrenOf(ColumnPath parent) {
    return Collections.unmodifiableList(childPaths.getOrDefault(parent, List.of()));
  }

  /** The kinds of all fields at any depth. */
  public Set<DataType.Kind> kinds() {
    return Collections.unmodifiableSet(kinds);
  }

  /** Whether the source's reader pads the strings of some field. */
  public boolean hasChars() {
    return hasChars;
  }

  /** Whether no list or map encloses the field. */
  public boolean isOutsideCollections(ColumnPath path) {
    return path.isTopLevel()
        || (!field(path.parent()).type().isCollection() && isOutsideCollections(path.parent()));
  }

  /** The first variant at any depth. */
  public Optional<ColumnPath> firstVariant() {
    if (!kinds.contains(DataType.Kind.VARIANT)) {
      return Optional.empty();
    }
    return allFields.entrySet().stream()
        .filter(field -> field.getValue().type().kind() == DataType.Kind.VARIANT)
        .map(Map.Entry::getKey)
        .findFirst();
  }

  public Field field(ColumnPath path) {
    return requireNonNull(allFields.get(path), () -> "The schema has no column " + path);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof TableSchema)) {
      return false;
    }
    TableSchema that = (TableSchema) other;
    return this == that
        || (fields.equals(that.fields) && lookup == that.lookup && drift.equals(that.drift));
  }

  @Override
  public int hashCode() {
    if (hash == 0) {
      hash = Objects.hash(fields, lookup, drift);
    }
    return hash;
  }
}
