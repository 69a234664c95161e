package org.apache.xtable.engine.sync;

import static java.util.stream.Collectors.toList;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Formats;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.Source;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.spi.Target;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.sync.side.SideUpkeep;
import org.jspecify.annotations.Nullable;

/** A table's sources and targets. Each is made on first use, and kept since it caches metadata. */
public final class OpenTable {
  private static final Pattern ICEBERG_METADATA_FILE =
      Pattern.compile("(.+)/[^/]+/[^/]+\\.metadata\\.json(\\.gz)?");

  private final TableContext context;
  private final Formats formats;
  private final DataPathCheck dataPathCheck;
  private final @Nullable String metadataFile;
  private final Map<TableFormat, Source> sources = new ConcurrentHashMap<>();
  private final Map<TableFormat, KeptMirror> mirrors = new EnumMap<>(TableFormat.class);
  private @Nullable TableFormat detected;
  private boolean hasHadMetadata;

  public OpenTable(TableSpec spec, Configuration configuration, Formats formats) {
    this(contextOf(spec, configuration), configuration, formats);
  }

  private static TableContext contextOf(TableSpec spec, Configuration configuration) {
    Storage storage = new Storage(configuration, folderOf(spec.basePath()));
    Location basePath = storage.tableFolder();
    return new TableContext(
        spec, storage, basePath, spec.dataPath().map(storage::locate).orElse(basePath));
  }

  OpenTable(TableContext context, Configuration configuration, Formats formats) {
    TableSpec spec = context.spec();
    this.metadataFile = folderOf(spec.basePath()).equals(spec.basePath()) ? null : spec.basePath();
    this.context = context;
    this.formats = formats;
    this.dataPathCheck =
        new DataPathCheck(
            context,
            other ->
                new OpenTable(
                    TableSpec.builder(other, other, spec.targets()).build(),
                    configuration,
                    formats));
  }

  /** The table's folder, also when the path is that of an Iceberg metadata file. */
  static String folderOf(String path) {
    Matcher file = ICEBERG_METADATA_FILE.matcher(path);
    return file.matches() ? file.group(1) : path;
  }

  public TableContext context() {
    return context;
  }

  /** Empty when the format is not set and the folder holds no table. */
  private Optional<TableFormat> sourceFormat(SyncRequest request) {
    if (context.spec().sourceFormat().isPresent()) {
      return context.spec().sourceFormat();
    }
    if (request.icebergMetadataFile().isPresent()) {
      return Optional.of(TableFormat.ICEBERG);
    }
    if (detected == null) {
      List<TableFormat> found = formatsInFolder();
      if (found.size() > 1) {
        throw Holds.SEVERAL_SOURCES.held(context.basePath(), found);
      }
      detected = found.isEmpty() ? null : found.get(0);
    }
    return Optional.ofNullable(detected);
  }

  /** The settings with the source's shelter as the data path, if the mirrors belong there. */
  public TableSpec placedSpec() {
    return sourceFormat(SyncRequest.INCREMENTAL)
        .map(this::source)
        .flatMap(context::shelteredSpec)
        .orElse(context.spec());
  }

  /**
   * The files that a table leaves when it loses its metadata are no table, as some are obsolete.
   */
  List<TableFormat> formatsInFolder() {
    Function<TableFormat, Optional<TableFormat>> ifFound =
        format ->
            Optional.of(format)
                .filter(
                    any ->
                        !(hasHadMetadata && formats.isLastResort(format))
                            && source(format).exists());
    List<TableFormat> found =
        formats.detectByRank(
            ranked ->
                context.storage().mapAtOnce(ranked, ifFound).stream()
                    .flatMap(Optional::stream)
                    .collect(toList()));
    hasHadMetadata |= found.stream().anyMatch(format -> !formats.isLastResort(format));
    return found;
  }

  /** Gathers all that a sync needs. Empty when the format is not set and the folder is no table. */
  public Optional<SyncContext> prepare(SyncRequest asked) {
    SyncRequest request =
        metadataFile == null || asked.icebergMetadataFile().isPresent()
            ? asked
            : asked.withIcebergMetadataFile(metadataFile);
    return sourceFormat(request)
        .map(
            format ->
                SyncContext.of(
                    context, request, format, source(format), mirrors(Optional.of(format))));
  }

  /**
   * Opens a table with the settings that the mirrors have stored in place of those left out.
   * Mirrors that have stored different ones each get their own. Empty if the folder is no table.
   */
  public static List<OpenTable> asStored(
      TableSpec asked, Function<TableSpec, OpenTable> open, SyncRequest request) {
    OpenTable table = open.apply(asked);
    table.context().serve(request);
    SyncContext sync = table.prepare(request).orElse(null);
    if (sync == null) {
      return List.of();
    }
    Optional<TableSpec> sheltered = table.context().shelteredSpec(sync.source());
    if (sheltered.isPresent()) {
      return asStored(sheltered.get(), open, request);
    }
    Map<TableFormat, Cursor> cursors = new EnumMap<>(TableFormat.class);
    sync.mirrors()
        .forEach(
            mirror -> mirror.cursorIfReadable().ifPresent(at -> cursors.put(mirror.format(), at)));
    Optional<TableSpec> filledIn = KeptSettings.fillIn(asked, cursors);
    if (filledIn.equals(Optional.of(asked))) {
      return List.of(table);
    }
    return filledIn
        .map(Stream::of)
        .orElseGet(() -> sync.mirrors().stream().map(mirror -> asked.withOnly(mirror.format())))
        .flatMap(spec -> asStored(spec, open, request).stream())
        .collect(toList());
  }

  /** Looks at the folder again, as the table may have been created anew in another format. */
  boolean hasNewFormat(SyncContext sync) {
    detected = null;
    return !sourceFormat(sync.request()).equals(Optional.of(sync.sourceFormat()));
  }

  public Target target(TableFormat format) {
    return mirror(format).target();
  }

  /** The mirror as {@link #asStored} read it. That is tried again if it failed. */
  public MirrorSnapshot inspected(TableFormat format) {
    return mirror(format).readOnce();
  }

  Source source(TableFormat format) {
    return sources.computeIfAbsent(format, key -> formats.source(key, context));
  }

  List<KeptMirror> mirrors(Optional<TableFormat> sourceFormat) {
    return targets(context.spec(), sourceFormat).map(this::mirror).collect(toList());
  }

  KeptMirror mirror(TableFormat format) {
    return mirrors.computeIfAbsent(
        format,
        key ->
            new KeptMirror(
                context, key, formats, dataPathCheck, new SideUpkeep(context, this::mirrorIfAny)));
  }

  /** Spares reading the source as if it were a mirror, where its format is known. */
  private Optional<MirrorSnapshot> mirrorIfAny(TableFormat format) {
    boolean isSource = format == context.spec().sourceFormat().orElse(detected);
    return format.canBeMirror() && !isSource ? mirror(format).readIfOurs() : Optional.empty();
  }

  /** One list of targets can serve tables of any format, so the source's own format is skipped. */
  public static Stream<TableFormat> targets(TableSpec spec, Optional<TableFormat> sourceFormat) {
    return spec.targets().stream().filter(target -> !sourceFormat.equals(Optional.of(target)));
  }
}
