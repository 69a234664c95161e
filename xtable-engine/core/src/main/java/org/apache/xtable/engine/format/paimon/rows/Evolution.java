package org.apache.xtable.engine.format.paimon.rows;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.xtable.engine.format.paimon.rows.Casts.Cast;
import org.apache.xtable.engine.format.paimon.table.Column;
import org.apache.xtable.engine.format.paimon.table.PaimonHolds;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.hold.Remedy;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.Location;
import org.jspecify.annotations.Nullable;

/** Takes rows from the schema that a file was written under to another, as Paimon does: by id. */
public final class Evolution {
  private final List<Column> stored;
  private final Cast conversion;
  private @Nullable Function<Location, HeldException> firstChange;
  private boolean canConvert = true;

  public Evolution(List<Column> ofFile, List<Column> wanted) {
    this.stored = stillRead(ofFile, wanted);
    this.conversion = ofStruct(ColumnPath.ROOT, ofFile, stored, wanted);
    noteTimes(ofFile);
  }

  /** Iceberg's and Hudi's Spark readers fail on a file with a {@code TIME}, even a dropped one. */
  private void noteTimes(List<Column> ofFile) {
    for (Column column : ofFile) {
      if (column.typeName().matches("TIME\\b.*")) {
        note(
            file ->
                Holds.UNSUPPORTED_TYPE
                    .held(column.name(), column.typeName())
                    .with(Remedy.rewriteFiles()),
            true);
      }
      noteTimes(column.children());
    }
  }

  private static List<Column> stillRead(List<Column> ofFile, List<Column> wanted) {
    return ofFile.stream()
        .flatMap(
            column ->
                Column.withId(wanted, column.id()).flatMap(now -> stillRead(column, now)).stream())
        .collect(toList());
  }

  /** Empty if the column has a struct that has lost all of its fields, which makes it null. */
  private static Optional<Column> stillRead(Column column, Column wanted) {
    if (column.children().isEmpty() || column.kind() != wanted.kind()) {
      return Optional.of(column);
    }
    List<Column> children = stillRead(column.children(), wanted.children());
    int needed = column.kind() == Kind.STRUCT ? 1 : column.children().size();
    return children.size() < needed ? Optional.empty() : Optional.of(column.withChildren(children));
  }

  private Cast ofStruct(
      ColumnPath parent, List<Column> ofFile, List<Column> read, List<Column> wanted) {
    int[] places = new int[wanted.size()];
    List<Cast> casts = new ArrayList<>();
    for (int i = 0; i < places.length; i++) {
      Column to = wanted.get(i);
      ColumnPath path = parent.child(to.name());
      Optional<Column> whole = Column.withId(ofFile, to.id());
      Optional<Column> from = Column.withId(read, to.id());
      if (whole.isPresent() && from.isEmpty()) {
        note(file -> Holds.EMPTIED_STRUCT.held(path, file), true);
      }
      places[i] = from.map(read::indexOf).orElse(-1);
      casts.add(
          from.map(column -> of(path, whole.orElseThrow(), column, to)).orElse(value -> null));
    }
    return struct -> {
      @Nullable Object[] values = new Object[places.length];
      for (int i = 0; i < places.length; i++) {
        Object value = places[i] < 0 ? null : ((Object[]) struct)[places[i]];
        values[i] = value == null ? null : casts.get(i).apply(value);
      }
      return values;
    };
  }

  private Cast of(ColumnPath path, Column whole, Column from, Column to) {
    if (from.kind() == to.kind() && !to.children().isEmpty()) {
      // An entry of a map is like a struct of its key and value.
      Cast parts = ofStruct(path, whole.children(), from.children(), to.children());
      Cast entry =
          to.kind() == Kind.MAP
              ? parts
              : element -> ((Object[]) requireNonNull(parts.apply(new Object[] {element})))[0];
      return to.kind() == Kind.STRUCT
          ? parts
          : list ->
              ((List<?>) list)
                  .stream().map(item -> item == null ? null : entry.apply(item)).collect(toList());
    }
    Optional<Cast> cast = Casts.between(from, to);
    if (!Casts.keepsValues(from, to)) {
      // A cast of a map's keys could make two of them equal.
      boolean isKey = !path.isTopLevel() && to.name().equals(Field.KEY) && !to.nullable();
      note(
          file -> PaimonHolds.TYPE_CHANGED.held(path, to.typeName(), from.typeName(), file),
          cast.isPresent() && !isKey);
    }
    return cast.orElse(value -> null);
  }

  private void note(Function<Location, HeldException> change, boolean isConvertible) {
    if (firstChange == null || (canConvert && !isConvertible)) {
      firstChange = change;
    }
    canConvert &= isConvertible;
  }

  /** Present if a mirror's reader would not find in such a file the values that Paimon shows. */
  public Optional<HeldException> holdOf(Location file) {
    return Optional.ofNullable(firstChange)
        .map(change -> change.apply(file).endedBySideFiles(canConvert));
  }

  /** The file's columns that have to be read. */
  List<Column> stored() {
    return stored;
  }

  /** Makes a new row of the wanted columns from one of the {@link #stored} ones. */
  @Nullable Object[] convert(@Nullable Object[] row) {
    return (Object[]) requireNonNull(conversion.apply(row));
  }
}
