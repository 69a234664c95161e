package org.apache.xtable.engine.format.paimon.rows;

import static java.util.stream.Collectors.toList;

import com.google.auto.value.AutoValue;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.xtable.engine.format.paimon.table.Column;
import org.apache.xtable.engine.format.paimon.table.FileEntry;
import org.apache.xtable.engine.format.paimon.table.PaimonSchema;
import org.apache.xtable.engine.format.paimon.table.TableOptions;
import org.apache.xtable.engine.format.paimon.table.ValueOrder;
import org.apache.xtable.engine.model.DataType;
import org.jspecify.annotations.Nullable;

/** How a table's merge engine makes one row of all those that have one key. */
@AutoValue
public abstract class MergeRule implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The aggregate functions that we have, each named as in Paimon. */
  enum Fold {
    LAST_VALUE,
    LAST_NON_NULL_VALUE,
    SUM,
    MIN,
    MAX,
    BOOL_OR,
    BOOL_AND
  }

  /** Empty if the table merges in a way that only Paimon's own code can. */
  public static Optional<MergeRule> of(PaimonSchema schema) {
    TableOptions options = schema.options();
    List<String> orderNames =
        options.get("sequence.field").stream()
            .flatMap(names -> Arrays.stream(names.split(",", -1)))
            .map(String::trim)
            .collect(toList());
    List<Column> order = schema.named(orderNames);
    boolean isDescending =
        !order.isEmpty()
            && !options.word("sequence.field.sort-order", "ascending").equals("ascending");
    boolean hasGroups =
        options.all().keySet().stream().anyMatch(key -> key.endsWith(".sequence-group"));
    // Partition columns are not read, and so cannot give the order.
    if (!ValueOrder.covers(schema.sortKey())
        || !ValueOrder.covers(order)
        || !Collections.disjoint(order, schema.partitionColumns())
        || isDescending
        || hasGroups
        || options.mergeEngine().equals(TableOptions.FIRST_ROW)) {
      return Optional.empty();
    }
    List<Fold> folds = new ArrayList<>();
    if (!options.mergeEngine().equals(TableOptions.DEDUPLICATE)) {
      for (Column column : schema.columns()) {
        Optional<Fold> fold = foldOf(column, schema, order);
        if (fold.isEmpty()) {
          return Optional.empty();
        }
        folds.add(fold.get());
      }
    }
    boolean looksUp =
        options.hasDeletionVectors()
            || options.isOn("force-lookup")
            || options.word("changelog-producer", "none").equals("lookup");
    boolean ignoresDeletes =
        options.all().keySet().stream()
            .anyMatch(key -> key.endsWith("ignore-delete") && options.isOn(key));
    return Optional.of(
        new AutoValue_MergeRule(
            schema.sortKey(), order, folds, looksUp, folds.isEmpty() && !ignoresDeletes));
  }

  private static Optional<Fold> foldOf(Column column, PaimonSchema schema, List<Column> order) {
    TableOptions options = schema.options();
    boolean aggregates = options.mergeEngine().equals(TableOptions.AGGREGATION);
    if (schema.isInPrimaryKey(column) || order.contains(column)) {
      return Optional.of(aggregates ? Fold.LAST_VALUE : Fold.LAST_NON_NULL_VALUE);
    }
    String name =
        options
            .get("fields." + column.name() + ".aggregate-function")
            .or(() -> options.get("fields.default-aggregate-function"))
            .orElse("last_non_null_value");
    return Arrays.stream(Fold.values())
        .filter(fold -> fold.name().toLowerCase(Locale.ROOT).equals(name))
        .filter(
            fold ->
                fold == Fold.LAST_NON_NULL_VALUE
                    || (aggregates && !schema.partitionColumns().contains(column)))
        // Paimon lets a sum of decimals outgrow its type, and sorts bytes in two ways.
        .filter(fold -> fold != Fold.SUM || Casts.isPrimitiveNumber(column))
        .filter(
            fold ->
                (fold != Fold.MIN && fold != Fold.MAX)
                    || (column.children().isEmpty() && column.kind() != DataType.Kind.BINARY))
        .findFirst();
  }

  abstract List<Column> key();

  /** The columns that order a key's rows, before their sequence numbers do. */
  abstract List<Column> order();

  /** One for each of the table's columns, or none if the last row wins whole. */
  abstract List<Fold> folds();

  /** Whether compactions store merged rows, so that only the lowest level above 0 counts. */
  abstract boolean looksUp();

  /** Whether we can merge files that have rows of the kinds delete and update-before. */
  public abstract boolean takesRetractions();

  /** Whether the rows of an overlapping file can change what a file contributes. */
  public boolean isAffected(FileEntry file, FileEntry other) {
    return !folds().isEmpty()
        || !order().isEmpty()
        || looksUp()
        || other.maxSequence() >= file.minSequence();
  }

  /** Folds rows of the table's columns, oldest first. */
  @Nullable Object[] fold(List<@Nullable Object[]> rows, List<Column> columns) {
    @Nullable Object[] merged = new Object[columns.size()];
    for (@Nullable Object[] row : rows) {
      for (int i = 0; i < merged.length; i++) {
        Fold fold = folds().get(i);
        Object sofar = merged[i];
        Object next = row[i];
        if (fold == Fold.LAST_VALUE || sofar == null) {
          merged[i] = next;
        } else if (next != null) {
          merged[i] = combine(fold, sofar, next, columns.get(i));
        }
      }
    }
    return merged;
  }

  private static Object combine(Fold fold, Object sofar, Object next, Column column) {
    switch (fold) {
      case SUM:
        return sum((Number) sofar, (Number) next, column);
      case MIN:
      case BOOL_AND:
        return ValueOrder.compare(sofar, next) < 0 ? sofar : next;
      case MAX:
      case BOOL_OR:
        return ValueOrder.compare(sofar, next) < 0 ? next : sofar;
      default:
        return next;
    }
  }

  private static Object sum(Number left, Number right, Column column) {
    switch (column.kind()) {
      case FLOAT:
        return left.floatValue() + right.floatValue();
      case DOUBLE:
        return left.doubleValue() + right.doubleValue();
      default:
        return Casts.numberAs(left.longValue() + right.longValue(), column.kind());
    }
  }

  /** Changes whenever the merged rows may. */
  String describe() {
    return List.of(order().stream().map(Column::shape).collect(toList()), folds(), looksUp())
        .toString();
  }
}
