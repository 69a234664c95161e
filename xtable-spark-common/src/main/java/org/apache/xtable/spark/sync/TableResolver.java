package org.apache.xtable.spark.sync;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.spark.format.SparkFormat;
import org.apache.xtable.spark.format.SparkFormats;
import org.apache.xtable.spark.settings.Declaration;
import org.apache.xtable.spark.settings.InvalidSettingException;
import org.apache.xtable.spark.settings.JobSettings;
import org.apache.xtable.spark.settings.SettingValues;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.table.CatalogEntry;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableLocation;
import org.apache.xtable.spark.table.TableName;
import org.jspecify.annotations.Nullable;

/** Finds the table behind a name or path, and the settings that apply to it. May do I/O. */
public final class TableResolver {
  private final JobSession session;
  private final JobSettings settings;
  private final Configuration hadoop;
  private final Mirrors mirrors;
  private final Function<TableName, Optional<CatalogEntry>> declaredNames;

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
    this.hadoop = session.hadoopConfiguration();
    this.mirrors = mirrors;
    this.declaredNames = declaredNames;
  }

  /**
   * Resolves a table that the job has written.
   *
   * @return empty unless it is declared or opts in by its property
   * @throws InvalidSettingException if it is wanted, but its settings cannot be used
   */
  public Optional<SourceTable> written(TableAddress address) {
    Optional<Candidate> found = locate(address);
    if (!found.isPresent()) {
      return Optional.empty();
    }
    Candidate table = found.get();
    boolean otherFormat = table.entry != null && !table.entry.format().isPresent();
    if (table.declaration != null) {
      return otherFormat && table.declaration.address().isPattern()
          ? Optional.empty()
          : Optional.of(withTargets(table, SettingValues.NONE));
    }
    return targetsProperty(table).map(targets -> table.with(valuesOf(table, targets)));
  }

  /**
   * Resolves a table that the user asks for, whether or not it is declared.
   *
   * @throws InvalidSettingException if there is no such name, or its settings cannot be used
   */
  public SourceTable requested(TableAddress address, SettingValues overrides) {
    if (address.isPattern()) {
      throw new InvalidSettingException(address + " is a pattern. Give one table.");
    }
    TableAddress behindKey = settings.addressOfKey(address.toString()).orElse(address);
    Optional<Candidate> table = locate(behindKey);
    if (!table.isPresent()) {
      throw new InvalidSettingException(
          "The job's catalogs have no table "
              + behindKey
              + ". Check the name, or give the table's path.");
    }
    return withTargets(table.get(), overrides);
  }

  private SourceTable withTargets(Candidate table, SettingValues overrides) {
    SettingValues values = valuesOf(table, overrides);
    if (values.has(Settings.TARGETS)) {
      return table.with(values);
    }
    return targetsProperty(table)
        .map(targets -> table.with(values.overriddenBy(targets)))
        .orElseThrow(
            () ->
                new InvalidSettingException(
                    "The table has no targets. Name them in the call, in spark.xtable.targets, or in the table property xtable.targets."));
  }

  private SettingValues valuesOf(Candidate table, SettingValues overrides) {
    String lastPart = table.entry == null ? table.location.lastPart() : table.entry.name().last();
    return settings.ofTable(table.declaration, lastPart, overrides);
  }

  private Optional<SettingValues> targetsProperty(Candidate table) {
    SourceTable bare = table.with(SettingValues.NONE);
    Optional<String> text =
        keepsOwnProperties(bare)
            ? Optional.ofNullable(mirrors.sourceProperties(bare).get(Settings.TARGETS_PROPERTY))
            : bare.entry().flatMap(entry -> entry.property(Settings.TARGETS_PROPERTY));
    String origin = "The property " + Settings.TARGETS_PROPERTY + " of " + bare;
    return text.map(targets -> SettingValues.NONE.with(Settings.TARGETS, targets, origin))
        .filter(values -> values.has(Settings.TARGETS));
  }

  private boolean keepsOwnProperties(SourceTable table) {
    return table.entry().isPresent()
        ? table.formatIs(SparkFormat::keepsOwnProperties)
        : SparkFormats.hasMetadata(
            new Path(table.location().toString()), hadoop, SparkFormat::keepsOwnProperties);
  }

  private Optional<Candidate> locate(TableAddress address) {
    Optional<CatalogEntry> entry =
        address.name().flatMap(name -> session.findTable(session.qualify(name).get(0)));
    Optional<String> path = entry.isPresent() ? entry.map(CatalogEntry::location) : address.path();
    return path.map(text -> declared(TableLocation.of(text, hadoop), entry.orElse(null)));
  }

  /**
   * Finds the table's declaration. An exact one wins over a pattern, and paths are tried before
   * names, which may need a catalog.
   */
  private Candidate declared(TableLocation location, @Nullable CatalogEntry entry) {
    RuntimeException lookupFailure = null;
    List<Declaration> ordered = new ArrayList<>(settings.declarations());
    ordered.sort(
        Comparator.comparing((Declaration declaration) -> declaration.address().isPattern())
            .thenComparing(declaration -> declaration.address().name().isPresent())
            .thenComparing(
                declaration -> !declaration.address().lastPart().equals(location.lastPart())));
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
      return TableLocation.of(declaration.address().toString(), hadoop).matches(location)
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
    return declaredNames
        .apply(name)
        .filter(entry -> TableLocation.of(entry.location(), hadoop).equals(location));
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

    SourceTable with(SettingValues values) {
      return SourceTable.of(session, location, entry, values);
    }
  }
}
