package org.apache.xtable.engine.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.FileMetrics;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.Value;

/**
 * Checks a mirror's statistics for one file against the source's metadata and the file's footer.
 * One of the two is enough to confirm a value, since either may have wider bounds than the data,
 * and the source may have dropped its statistics since the sync. A value that neither has passes.
 */
final class StatisticsCheck {
  private final DataFile file;
  private final FileMetrics inSource;
  private final FileMetrics inFooter;
  private final Differences differences;

  StatisticsCheck(
      DataFile file, FileMetrics inSource, FileMetrics inFooter, Differences differences) {
    this.file = file;
    this.inSource = inSource;
    this.inFooter = inFooter;
    this.differences = differences;
  }

  void compare(FileMetrics mirrored, SchemaComparison schemas) {
    if (mirrored.recordCount() != inSource.recordCount()) {
      differences.add(
          "The row count of " + file.location(), mirrored.recordCount(), inSource.recordCount());
    }
    for (ColumnPath column : schemas.source().scalarFields().keySet()) {
      ColumnStatistics claim = mirrored.columns().get(column);
      if (claim != null && schemas.agreeing().contains(column)) {
        compare(column, schemas.source().field(column).type(), claim);
      }
    }
  }

  private void compare(ColumnPath column, DataType type, ColumnStatistics claim) {
    String subject = " of " + column + " in " + file.location();
    List<ColumnStatistics> evidence = evidence(column, type);
    Comparator<Value> order = order(type);
    BiPredicate<Value, Value> atMost = (claimed, known) -> order.compare(claimed, known) <= 0;
    BiPredicate<Value, Value> atLeast = (claimed, known) -> order.compare(claimed, known) >= 0;
    check("The lower bound" + subject, ColumnStatistics::lower, claim, evidence, atMost);
    check("The upper bound" + subject, ColumnStatistics::upper, claim, evidence, atLeast);
    check("The null count" + subject, ColumnStatistics::nullCount, claim, evidence, Long::equals);
  }

  private List<ColumnStatistics> evidence(ColumnPath column, DataType type) {
    List<ColumnStatistics> evidence = new ArrayList<>();
    for (FileMetrics witness : List.of(inSource, inFooter)) {
      Optional.ofNullable(witness.columns().get(column)).ifPresent(evidence::add);
    }
    PartitionField identity = PartitionField.identity(column);
    if (file.partition().has(identity)) {
      Value value = file.partition().value(identity).orElse(null);
      evidence.add(
          ColumnStatistics.of(type, value, value, value == null ? inSource.recordCount() : 0));
    }
    return evidence;
  }

  private <T> void check(
      String subject,
      Function<ColumnStatistics, Optional<T>> part,
      ColumnStatistics claim,
      List<ColumnStatistics> evidence,
      BiPredicate<T, T> bearsOut) {
    List<T> known =
        evidence.stream().flatMap(statistics -> part.apply(statistics).stream()).collect(toList());
    T claimed = part.apply(claim).orElse(null);
    if (claimed != null
        && !known.isEmpty()
        && known.stream().noneMatch(value -> bearsOut.test(claimed, value))) {
      differences.add(subject, claimed, known.get(0));
    }
  }

  private static Comparator<Value> order(DataType type) {
    switch (type.kind()) {
      case BOOLEAN:
        return Comparator.comparing(Value::asBoolean);
      case FLOAT:
      case DOUBLE:
        return Comparator.comparingDouble(Value::asDouble);
      case DECIMAL:
        return Comparator.comparing(Value::asDecimal);
      case STRING:
        return Comparator.comparing(
            value -> value.asString().getBytes(UTF_8), Arrays::compareUnsigned);
      case BINARY:
      case FIXED:
        return Comparator.comparing(Value::asBytes, Arrays::compareUnsigned);
      default:
        return Comparator.comparingLong(Value::asLong);
    }
  }
}
