package org.apache.xtable.engine.inspect;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.Formats;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;

/** Tells a folder's source from its mirrors. */
public final class FolderSurvey {
  private final TableContext table;
  private final Formats formats;

  public FolderSurvey(TableContext table, Formats formats) {
    this.table = table;
    this.formats = formats;
  }

  /** What one format finds. */
  private static final class Found {
    boolean isSource;
    boolean isMirror;
    Map<String, String> properties = Map.of();
    Optional<Location> shelter = Optional.empty();
  }

  public MirroredTable.Survey survey() {
    List<TableFormat> all =
        Stream.of(TableFormat.values())
            .filter(format -> !formats.isLastResort(format))
            .collect(toList());
    Map<TableFormat, Found> found = new ConcurrentHashMap<>();
    Parallel.forEach(all, format -> found.put(format, look(format)));
    Function<TableFormat, Found> of = format -> found.computeIfAbsent(format, this::look);
    List<TableFormat> sources = formats.detect(format -> of.apply(format).isSource);
    Optional<TableFormat> source =
        table.spec().sourceFormat().or(() -> sources.stream().findFirst());
    if (sources.size() > 1 && table.spec().sourceFormat().isEmpty()) {
      throw Holds.SEVERAL_SOURCES.held(table.basePath(), sources);
    }
    Optional<FolderSurvey> sheltered =
        source
            .flatMap(format -> of.apply(format).shelter)
            .map(
                root ->
                    new FolderSurvey(
                        new TableContext(table.spec(), table.storage(), table.basePath(), root),
                        formats));
    Predicate<TableFormat> isSheltered =
        format -> sheltered.filter(there -> there.isOurMirror(format, () -> false)).isPresent();
    return MirroredTable.Survey.of(
        source,
        source.map(format -> of.apply(format).properties).orElse(Map.of()),
        all.stream()
            .filter(format -> of.apply(format).isMirror || isSheltered.test(format))
            .collect(toList()));
  }

  private Found look(TableFormat format) {
    Found found = new Found();
    Source source = formats.source(format, table);
    Optional<TableFormat> given = table.spec().sourceFormat();
    found.isSource = given.isPresent() ? given.get() == format : source.exists();
    if (found.isSource) {
      found.properties = source.properties(SyncRequest.INCREMENTAL);
      found.shelter =
          table.shelteredSpec(source).flatMap(TableSpec::dataPath).map(table.storage()::locate);
    } else {
      // With no format given, the look above has ruled out a source.
      found.isMirror = isOurMirror(format, () -> given.isPresent() && source.exists());
    }
    return found;
  }

  /** Runs while a job waits to write, so only a table that has a mirror's mark is opened. */
  public boolean holdsMirror(TableFormat format) {
    return isOurMirror(format, () -> formats.source(format, table).exists());
  }

  /**
   * A mirror that only Apache XTable has written does not count, as that may still be writing it.
   */
  private boolean isOurMirror(TableFormat format, BooleanSupplier isSource) {
    if (!format.canBeMirror()) {
      return false;
    }
    Target target = formats.target(format, table);
    Target.Mark mark = target.mark();
    return mark != Target.Mark.NONE
        && !isSource.getAsBoolean()
        && (mark == Target.Mark.OURS || target.describe().isPresent());
  }
}
