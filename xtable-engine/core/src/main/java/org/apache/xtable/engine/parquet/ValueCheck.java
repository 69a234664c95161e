package org.apache.xtable.engine.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.xtable.engine.convert.CharPadding;
import org.apache.xtable.engine.hold.HoldReason;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.hold.LimitReason;
import org.apache.xtable.engine.hold.Limits;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.ColumnStatistics;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.ValueProbe.Sought;
import org.apache.xtable.engine.parquet.ValueProbe.Unit;

/**
 * Finds the values that one mirror's reader would get otherwise than the source's, or would refuse.
 * It asks the source's statistics, then the footer's, and then reads the column. {@link Footers}
 * has it do so for many files at once, on several threads, ahead of their checks.
 */
final class ValueCheck {
  private static final int REMEMBERED_LAYOUTS = 16;

  private final TableSchema schema;
  private final MirrorReader reader;
  private final boolean hasChars;
  private final boolean hasTimes;
  private final boolean checksVariants;

  /** Whether the mirror's reader hands Parquet filters that the source's reader does not. */
  private final boolean filtersDiffer;

  private final boolean checksNaN;
  private final boolean needsProbes;
  private final Map<StoredColumn, Map<ColumnPath, ValueProbe>> byLayout = new ConcurrentHashMap<>();

  /** The schema may be a side file's own, and the lookup is that of the table's source. */
  ValueCheck(TableSchema schema, TableSchema.Lookup source, MirrorReader reader) {
    this.schema = schema;
    this.reader = reader;
    Set<Kind> kinds = schema.kinds();
    this.hasChars = schema.hasChars();
    this.hasTimes = kinds.stream().map(DataType::of).anyMatch(ValueProbe::mayBeEarly);
    this.checksVariants = reader.misplacesNestedVariants() && kinds.contains(Kind.VARIANT);
    this.filtersDiffer = reader.convertsJulianDates() && !source.isSparks();
    this.checksNaN = filtersDiffer && (kinds.contains(Kind.FLOAT) || kinds.contains(Kind.DOUBLE));
    this.needsProbes =
        hasChars
            || checksNaN
            || hasTimes
            || checksVariants
            || kinds.contains(Kind.STRUCT)
            || kinds.stream().map(DataType::of).anyMatch(this::mayComeFromText);
  }

  private boolean mayComeFromText(DataType type) {
    return type.kind() == Kind.DOUBLE && schema.mayDrift(TableSchema.Drift.FLOATS_AS_TEXT);
  }

  /** Throws for a value that the two readers disagree on, and reports one that is refused. */
  void check(
      DataFile file,
      StoredColumn stored,
      Footers footers,
      BiConsumer<LimitReason, ColumnPath> limits) {
    file.partition().fields().forEach(field -> requireFullWidth(file, field));
    run(probesOf(stored), file, stored, footers, limits);
  }

  private void run(
      Map<ColumnPath, ValueProbe> probes,
      DataFile file,
      StoredColumn stored,
      Footers footers,
      BiConsumer<LimitReason, ColumnPath> limits) {
    if (probes.isEmpty()) {
      return;
    }
    askFooter(file, open(file, probes, true, ValueProbe::goesByBounds), () -> footers.of(file));
    Set<ValueProbe> unanswered = open(file, probes, true, probe -> true);
    if (!unanswered.isEmpty()) {
      ValueScan scan = new ValueScan(file, unanswered);
      scan.record(scan.run(footers.storage()), file);
    }
    // The skipped days are ancient too, so only a column with ancient values is searched for them.
    Map<ColumnPath, ValueProbe> next = new LinkedHashMap<>();
    probes.forEach(
        (column, probe) -> {
          if (file.finding(probe).orElse(false)) {
            report(file, stored, column, probe, limits);
            if (probe.sought() == Sought.ANCIENT) {
              filterProbeOf(column, bind(stored).column(column))
                  .ifPresent(found -> next.put(column, found));
            }
          }
        });
    run(next, file, stored, footers, limits);
  }

  private void report(
      DataFile file,
      StoredColumn stored,
      ColumnPath column,
      ValueProbe probe,
      BiConsumer<LimitReason, ColumnPath> limits) {
    Sought found = probe.sought();
    if (found == Sought.SHORT_TEXT) {
      throw Holds.CHAR_COLUMN.held(column, file.location());
    }
    if (found == Sought.CONVERTED) {
      throw Holds.JULIAN_CALENDAR
          .held(file.location(), column)
          .endedBySideFiles(!schema.lookup().isSparks() || probe.isConvertedAlike());
    }
    if (found == Sought.MISSING_PARENT) {
      throw Holds.NESTED_VARIANT.held(column, file.location());
    }
    if (found == Sought.UNEVEN_FLOAT) {
      throw Holds.FLOAT_WIDENED.held(column);
    }
    if (found == Sought.STRUCT) {
      throw Holds.EMPTIED_STRUCT
          .held(column, file.location())
          .endedBySideFiles(ColumnBinding.ofSource(schema, stored).keepsEmptiedStructs());
    }
    if (found == Sought.ANCIENT) {
      limits.accept(Limits.ANCIENT_DATES, column);
    } else {
      HoldReason reason = found == Sought.HIDDEN_NAN ? Holds.HIDDEN_NAN : Holds.SKIPPED_DAYS;
      reader.requireUnfiltered(stored, column, reason.held(column, file.location()));
    }
  }

  private void requireFullWidth(DataFile file, PartitionField field) {
    int width = hasChars ? schema.field(field.column()).charWidth() : 0;
    if (width > 0
        && file.partition()
            .value(field)
            .filter(value -> CharPadding.spacesFor(value.asString().getBytes(UTF_8), width) > 0)
            .isPresent()) {
      throw Holds.CHAR_COLUMN.held(field.column(), file.location());
    }
  }

  /** Takes what the footer's statistics tell while it is at hand, so that it is read only once. */
  void noteFooter(DataFile file, StoredColumn stored, Supplier<Footer> footer) {
    if (!probesOf(stored).isEmpty()) {
      askFooter(
          file,
          open(file, probesOf(stored), !file.hasMetricsInFooter(), ValueProbe::goesByBounds),
          footer);
    }
  }

  /** The probes that will have to read the file, as far as can be told without its whole footer. */
  Set<ValueProbe> toScan(DataFile file, Supplier<StoredColumn> stored) {
    // Metrics that come from a footer are too large to work out for a whole batch. A source that
    // Spark reads may have bounds for INT96 among them, so those probes wait for the check.
    boolean mayLearnMore = file.hasMetricsInFooter() && schema.lookup().isSparks();
    if (!hasChars && !checksVariants && !checksNaN && (!hasTimes || mayLearnMore)) {
      return Set.of();
    }
    return open(
        file,
        probesOf(stored.get()),
        !file.hasMetricsInFooter(),
        probe -> probe.unit() == Unit.INT96 ? !mayLearnMore : !probe.goesByBounds());
  }

  private static void askFooter(DataFile file, Set<ValueProbe> probes, Supplier<Footer> footer) {
    if (!probes.isEmpty()) {
      Footer parsed = footer.get();
      probes.forEach(probe -> parsed.answer(probe).ifPresent(found -> file.remember(probe, found)));
    }
  }

  private Set<ValueProbe> open(
      DataFile file,
      Map<ColumnPath, ValueProbe> probes,
      boolean asksSource,
      Predicate<ValueProbe> isWanted) {
    return probes.entrySet().stream()
        .filter(probe -> isWanted.test(probe.getValue()))
        .filter(probe -> file.finding(probe.getValue()).isEmpty())
        .filter(probe -> !asksSource || !sourceRulesOut(file, probe.getKey(), probe.getValue()))
        .map(Map.Entry::getValue)
        .collect(toSet());
  }

  private boolean sourceRulesOut(DataFile file, ColumnPath column, ValueProbe probe) {
    ColumnStatistics statistics = file.metrics().columns().get(column);
    return statistics != null
        && probe.isRuledOutBy(
            statistics, schema.field(column).type(), file.metrics().recordCount());
  }

  private Map<ColumnPath, ValueProbe> probesOf(StoredColumn stored) {
    if (!needsProbes) {
      return Map.of();
    }
    if (byLayout.size() > REMEMBERED_LAYOUTS) {
      byLayout.clear();
    }
    return byLayout.computeIfAbsent(stored, this::plan);
  }

  private Map<ColumnPath, ValueProbe> plan(StoredColumn stored) {
    Map<ColumnPath, ValueProbe> probes = new LinkedHashMap<>();
    ColumnBinding binding = bind(stored);
    binding
        .columns()
        .forEach(
            (path, column) ->
                probeOf(schema.field(path), column)
                    .or(() -> filterProbeOf(path, column))
                    .ifPresent(probe -> probes.put(path, probe)));
    binding
        .variants()
        .forEach(
            (path, variant) -> {
              // On a shredded variant, or one in a map, the reader fails instead.
              if (checksVariants
                  && !path.isTopLevel()
                  && !variant.isShredded()
                  && !binding.isInMap(path)) {
                probes.put(path, ValueProbe.forMissingParent(variant));
              }
            });
    binding
        .emptiedStructs()
        .forEach(path -> probes.put(path, ValueProbe.forStructs(binding.column(path))));
    return probes;
  }

  private ColumnBinding bind(StoredColumn stored) {
    return new ColumnBinding(
        schema, stored, ColumnFinder.ofSource(schema, stored), reader::takesFromPartition);
  }

  /** Looks for a value that only the mirror's reader would lose under a filter. */
  private Optional<ValueProbe> filterProbeOf(ColumnPath path, StoredColumn column) {
    if (!filtersDiffer || !schema.scalarFields().containsKey(path)) {
      return Optional.empty();
    }
    return ValueProbe.forHiddenNaN(column)
        .filter(probe -> column.boundsSkipNaN())
        .or(() -> ValueProbe.forSkippedDays(column, schema.field(path).type()));
  }

  private Optional<ValueProbe> probeOf(Field field, StoredColumn column) {
    if (field.charWidth() > 0) {
      return column
          .primitiveType()
          .filter(type -> type.kind() == Kind.STRING || type.kind() == Kind.BINARY)
          .map(type -> ValueProbe.forShortText(column, field.charWidth()));
    }
    if (mayComeFromText(field.type())) {
      return column
          .primitiveType()
          .filter(type -> type.kind() == Kind.FLOAT)
          .map(type -> ValueProbe.forUnevenFloats(column));
    }
    return ValueProbe.forEarlyValues(column, field.type())
        .filter(
            probe ->
                probe.sought() == Sought.ANCIENT
                    ? reader.convertsJulianDates()
                    : reader.convertsJulianDates() != schema.lookup().isSparks());
  }
}
