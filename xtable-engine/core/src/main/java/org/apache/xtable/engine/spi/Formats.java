package org.apache.xtable.engine.spi;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.hold.CannotSyncException;

/** The provider of each format. */
public final class Formats {
  private final Map<TableFormat, FormatProvider> providers = new EnumMap<>(TableFormat.class);

  public Formats(Function<TableFormat, FormatProvider> providerOf) {
    for (TableFormat format : TableFormat.values()) {
      providers.put(format, providerOf.apply(format));
    }
  }

  /** Finds a provider by its name, so that a new format needs no entry in any list. */
  public static FormatProvider providerOf(TableFormat format) {
    String name =
        String.format(
            "org.apache.xtable.engine.format.%s.%sFormat",
            format.name().toLowerCase(Locale.ROOT), format.title());
    try {
      return Class.forName(name).asSubclass(FormatProvider.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The engine has no provider " + name, e);
    }
  }

  /** Names all formats in a sentence, as in "Hudi, Iceberg or Delta". */
  public static String anyOfAll() {
    return Arrays.stream(TableFormat.values())
        .map(TableFormat::title)
        .collect(joining(", "))
        .replaceFirst(", (\\w+)$", " or $1");
  }

  public Source source(TableFormat format, TableContext table) {
    return provider(format).source(table);
  }

  public Target target(TableFormat format, TableContext table) {
    return provider(format)
        .target()
        .orElseThrow(
            () ->
                new CannotSyncException(
                    format + " can only be a source. Take it off the table's targets."))
        .apply(table);
  }

  /** The formats of the highest rank that find a table. Those of a lower rank are not asked. */
  public List<TableFormat> detect(Predicate<TableFormat> findsTable) {
    return detectByRank(formats -> formats.stream().filter(findsTable).collect(toList()));
  }

  /** Like {@link #detect}, with one call that picks among all formats of a rank. */
  public List<TableFormat> detectByRank(UnaryOperator<List<TableFormat>> findTables) {
    return providers.values().stream()
        .map(FormatProvider::rank)
        .distinct()
        .sorted(Comparator.reverseOrder())
        .map(
            rank ->
                providers.keySet().stream()
                    .filter(format -> provider(format).rank() == rank)
                    .collect(toList()))
        .map(findTables)
        .filter(found -> !found.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  /** Whether {@link #detect} asks the format only if those with metadata have found no table. */
  public boolean isLastResort(TableFormat format) {
    return provider(format).rank() < 0;
  }

  private FormatProvider provider(TableFormat format) {
    return requireNonNull(providers.get(format));
  }
}
