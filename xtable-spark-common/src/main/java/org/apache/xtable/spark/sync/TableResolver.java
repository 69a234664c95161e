package org.apache.xtable.spark.sync;

import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.spark.format.SparkFormat;
import org.apache.xtable.spark.format.SparkFormats;
import org.apache.xtable.spark.settings.Declaration;
import org.apache.xtable.spark.settings.InvalidSettingException;
import org.apache.xtable.spark.settings.JobSettings;
import org.apache.xtable.spark.settings.SettingValues;
import org.apache.xtable.spark.settings.TableSettings;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableLocation;
import org.apache.xtable.spark.table.TableName;
import org.jspecify.annotations.Nullable;

/** Finds the table behind a name or path, and the settings that apply to it. May do I/O. */
public final class TableResolver {
  private final JobSession session;
  private final JobSettings settings;
  private final URI defaultFileSystem;
  private final Mirrors mirrors;
  private final Function<TableName, Optional<CatalogEntry>> declaredNames;
  private volatile @Nullable Configuration hadoop;

  public TableResolver(JobSession session, Mirrors mirrors) {
    this(session, mirrors, session::findTable);
  }

  /**
   * Takes a lookup that may cache. Finding the name behind a path can look up every declared name.
   */
  public TableResolver(
      JobSession session,
      Mirrors mirrors,
      Function<TableName, Optional<CatalogEntry>> declaredNames) {
    this.session = session;
    this.settings = session.settings();
    this.defaultFileSystem = session.defaultFileSystem();
    this.mirrors = mirrors;
    this.declaredNames = declaredNames;
  }

  /**
   * Resolves a table that the job has written.
   *
   * @return empty unless it is declared or opts in by its property, and is not turned off
   * @throws InvalidSettingException if it is wanted, but its settings cannot be used
   */
  public Optional<SourceTable> written(TableAddress address) {
    if (!address.isPlainFiles()) {
      return locate(address).flatMap(found -> ifWanted(found, false));
    }
    // A job's scratch files must not cost it calls to its catalogs.
    TableLocation folder = locationOf(address.toString());
    Predicate<Declaration> mayFit =
        listed ->
            !listed.address().name().isPresent()
                || settings.isSetToParquet(listed, folder.lastPart());
    Candidate found = declared(folder, null, mayFit);
    return found.declaration == null ? Optional.empty() : ifWanted(found, true);
  }

  /** The same for a table whose entry is at hand, and need not be in its catalog yet. */
  public Optional<SourceTable> written(CatalogEntry entry) {
    return ifWanted(declared(locationOf(entry.location()), entry), false);
  }

  private Optional<SourceTable> ifWanted(Candidate found, boolean gotPlainFiles) {
    Declaration declaration = found.declaration;
    if (declaration != null && declaration.address().isPattern() && found.isEntryOfNoSource()) {
      return Optional.empty();
    }
    SourceTable table = found.with(SettingValues.NONE);
    if ((gotPlainFiles || table.isParquet()) && !table.isSetToParquet()) {
      adviseOnParquet(found, table);
      return Optional.empty();
    }
    if (declaration != null && declaration.address().isPattern() && isOfOtherKind(table)) {
      return Optional.empty();
    }
    TableLook look = new TableLook(mirrors);
    if ((declaration == null || !TableLook.canSyncAtOnce(table))
        && !table.isParquet()
        && (found.entry != null || hasPropertiesInFolder(found.location))) {
      table = look.withCurrentProperties(table);
    }
    if (table.layers().isTurnedOff()
        || (declaration == null && !table.layers().optsInByProperty())) {
      return Optional.empty();
    }
    return Optional.of(requireTargets(look.withTargets(table, Purpose.SYNC)));
  }

  /** A job writes many Parquet files that are no table, or are about to be converted to one. */
  private static void adviseOnParquet(Candidate found, SourceTable table) {
    boolean isAskedFor =
        table.layers().optsInByProperty()
            || (found.declaration != null && !found.declaration.address().isPattern());
    if (isAskedFor
        && !table.layers().isTurnedOff()
        && (table.isParquet() || !table.format().isPresent())) {
      SyncLog.warnOnce(
          "The job has written plain files to "
              + table
              + ", which is not mirrored. If it is a Parquet table, set its sourceFormat to PARQUET.");
    }
  }

  /** A pattern takes Parquet tables if its format says so, and then no others. */
  private static boolean isOfOtherKind(SourceTable table) {
    return table.entry().isPresent()
        && table.entry().get().parquetTable().isPresent() != table.isSetToParquet();
  }

  /** Spares a job that writes plain files from loading the engine. */
  private boolean hasPropertiesInFolder(TableLocation location) {
    return SparkFormats.hasMetadata(
        new Path(location.toString()), hadoop(), SparkFormat::hasPropertiesInFolder);
  }

  /**
   * Resolves a table that a command asks for, whether or not it is declared. One that the command
   * is to pass over has no targets.
   *
   * @return empty for a pattern's match that is no source
   * @throws InvalidSettingException if there is no such name, or its settings cannot be used
   */
  Optional<SourceTable> requested(
      TableAddress address, SettingValues overrides, Reach reach, Purpose purpose) {
    if (address.isPattern()) {
      throw new InvalidSettingException(
          address + " is a pattern. Give one table, or use XTable.tables.");
    }
    TableAddress behindKey = settings.addressOfKey(address.toString()).orElse(address);
    Optional<Candidate> found = locate(behindKey);
    if (reach == Reach.MATCHED && !found.filter(table -> !table.isEntryOfNoSource()).isPresent()) {
      return Optional.empty();
    }
    SourceTable table =
        found
            .orElseThrow(
                () ->
                    new InvalidSettingException(
                        "The job's catalogs have no table "
                            + behindKey
                            + ". Check the name, or give the table's path."))
            .with(overrides);
    if (reach == Reach.MATCHED && isOfOtherKind(table)) {
      return Optional.empty();
    }
    boolean insists = reach == Reach.NAMED || purpose == Purpose.REMOVE;
    if (insists) {
      table = table.with(table.layers().insistedOn());
    }
    TableLook look = new TableLook(mirrors);
    if (!(reach == Reach.NAMED && purpose == Purpose.SYNC && TableLook.canSyncAtOnce(table))) {
      table = look.withCurrentProperties(table);
    }
    if (reach == Reach.MATCHED && look.findsNoSource(table)) {
      return Optional.empty();
    }
    if (!insists && table.layers().isTurnedOff()) {
      return Optional.of(table);
    }
    table = look.withTargets(table, purpose);
    return Optional.of(
        reach == Reach.MATCHED ? look.withFoundFormat(table) : requireTargets(table));
  }

  private static SourceTable requireTargets(SourceTable table) {
    if (table.layers().targets().isEmpty()) {
      throw new InvalidSettingException(
          "The table has no targets. Name them in the call, in spark.xtable.targets, or in the table property xtable.targets.");
    }
    return table;
  }

  private TableLocation locationOf(String path) {
    return TableLocation.of(path, defaultFileSystem, this::hadoop);
  }

  private Configuration hadoop() {
    Configuration made = hadoop;
    if (made == null) {
      made = session.hadoopConfiguration();
      hadoop = made;
    }
    return made;
  }

  private Optional<Candidate> locate(TableAddress address) {
    Optional<CatalogEntry> entry =
        address.name().flatMap(name -> session.findTable(session.qualify(name).get(0)));
    Optional<String> path = entry.isPresent() ? entry.map(CatalogEntry::location) : address.path();
    return path.map(text -> declared(locationOf(text), entry.orElse(null)));
  }

  /**
   * Finds the table's declaration. An exact one wins over a pattern, and paths are tried before
   * names, which may need a catalog.
   */
  private Candidate declared(TableLocation location, @Nullable CatalogEntry entry) {
    return declared(location, entry, any -> true);
  }

  private Candidate declared(
      TableLocation location, @Nullable CatalogEntry entry, Predicate<Declaration> mayFit) {
    RuntimeException lookupFailure = null;
    String lastPart = location.lastPart();
    List<Declaration> ordered = new ArrayList<>(settings.declarations());
    ordered.removeIf(mayFit.negate());
    ordered.sort(
        Comparator.comparing((Declaration declaration) -> declaration.address().isPattern())
            .thenComparing(declaration -> declaration.address().name().isPresent())
            .thenComparing(declaration -> !declaration.key().equalsIgnoreCase(lastPart)));
    for (Declaration declaration : ordered) {
      try {
        Optional<Candidate> match = match(declaration, location, entry);
        if (match.isPresent()) {
          return match.get();
        }
      } catch (RuntimeException e) {
        // One entry's unreachable catalog must not keep another entry from matching.
        lookupFailure = e;
      }
    }
    if (lookupFailure != null) {
      throw lookupFailure;
    }
    return new Candidate(location, entry, null);
  }

  private Optional<Candidate> match(
      Declaration declaration, TableLocation location, @Nullable CatalogEntry entry) {
    Optional<TableName> name = declaration.address().name();
    if (!name.isPresent()) {
      return locationOf(declaration.address().toString()).matches(location)
          ? Optional.of(new Candidate(location, entry, declaration))
          : Optional.empty();
    }
    for (TableName complete : session.qualify(name.get())) {
      Optional<CatalogEntry> named =
          entry != null ? Optional.of(entry) : entryAt(location, complete);
      if (named.isPresent() && complete.matches(named.get().name())) {
        return Optional.of(new Candidate(location, named.get(), declaration));
      }
    }
    return Optional.empty();
  }

  /** Finds the declared table that a path belongs to. For a pattern, it tries the folder's name. */
  private Optional<CatalogEntry> entryAt(TableLocation location, TableName declared) {
    TableName name =
        declared.last().contains("*") ? declared.sibling(location.lastPart()) : declared;
    if (name.toString().contains("*")) {
      return Optional.empty();
    }
    return declaredNames.apply(name).filter(entry -> locationOf(entry.location()).equals(location));
  }

  /** A table whose settings have not been read yet. */
  private final class Candidate {
    private final TableLocation location;
    private final @Nullable CatalogEntry entry;
    private final @Nullable Declaration declaration;

    Candidate(
        TableLocation location, @Nullable CatalogEntry entry, @Nullable Declaration declaration) {
      this.location = location;
      this.entry = entry;
      this.declaration = declaration;
    }

    boolean isEntryOfNoSource() {
      return entry != null && (!entry.format().isPresent() || entry.isMirror());
    }

    /** Assumes that the table has the properties of its entry, or else none. */
    SourceTable with(SettingValues overrides) {
      String lastPart = entry == null ? location.lastPart() : entry.name().last();
      TableSettings layers = settings.ofTable(declaration, lastPart, overrides);
      // Its mirrors would otherwise change their shape with the way in which the job names it.
      boolean isReadByPath =
          entry != null
              && entry.parquetTable().isPresent()
              && declaration != null
              && !declaration.address().name().isPresent()
              && settings.isSetToParquet(declaration, lastPart);
      if (settings.exclusions().stream()
          .anyMatch(excluded -> match(excluded, location, entry).isPresent())) {
        layers = layers.excluded();
      }
      if (isReadByPath) {
        return SourceTable.of(session, location, null, layers);
      }
      SourceTable table = SourceTable.of(session, location, entry, layers);
      return entry == null || table.formatIs(SparkFormat::keepsOwnProperties)
          ? table
          : table.withProperties(entry.properties());
    }
  }
}
