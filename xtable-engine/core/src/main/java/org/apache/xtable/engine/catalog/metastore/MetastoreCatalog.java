package org.apache.xtable.engine.catalog.metastore;

import static java.util.stream.Collectors.toMap;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.xtable.engine.api.CatalogConnection.CatalogTable;
import org.apache.xtable.engine.api.CatalogConnection.HiveLayout;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.catalog.Catalog;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.catalog.CatalogLocations;
import org.apache.xtable.engine.catalog.IcebergEntry;
import org.apache.xtable.engine.catalog.PublishAttempt;
import org.apache.xtable.engine.catalog.metastore.Metastore.StoredTable;
import org.apache.xtable.engine.mirror.IcebergFolders;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.MirrorDescription;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;

/** Publishes to a Hive Metastore or to Glue, whose entries have the same structure. */
public final class MetastoreCatalog implements Catalog {
  private final Supplier<Metastore> sessions;
  private final KeptSession lookups;

  public MetastoreCatalog(Supplier<Metastore> sessions) {
    this.sessions = sessions;
    this.lookups = new KeptSession(sessions);
  }

  @Override
  public String check() {
    try (Metastore metastore = sessions.get()) {
      return metastore.check();
    }
  }

  @Override
  public void listNamespaces(List<String> parent, int depth, Consumer<List<String>> pages) {
    if (depth == 1) {
      list(metastore -> metastore.listDatabases(pages));
    }
  }

  @Override
  public void listTables(
      List<String> namespace, boolean onlyIceberg, Consumer<List<String>> pages) {
    if (namespace.size() == 1) {
      list(metastore -> metastore.listTables(databaseOf(namespace), onlyIceberg, pages));
    }
  }

  private void list(Consumer<Metastore> request) {
    boolean unused =
        lookups.read(
            metastore -> {
              request.accept(metastore);
              return true;
            });
  }

  @Override
  public Optional<CatalogTable> findTable(List<String> namespace, String table) {
    if (namespace.size() != 1) {
      return Optional.empty();
    }
    return lookups
        .read(metastore -> metastore.find(databaseOf(namespace), table.toLowerCase(Locale.ROOT)))
        .filter(stored -> !stored.isView())
        .map(MetastoreCatalog::describe)
        .filter(found -> !found.location().isEmpty());
  }

  private static CatalogTable describe(StoredTable<?> stored) {
    TableContent content = stored.content();
    // Hudi's CREATE TABLE moves some table properties into those of the storage.
    Map<String, String> properties = new HashMap<>(content.serdeParameters());
    properties.putAll(content.parameters());
    String format = formatOf(stored);
    if (format.equalsIgnoreCase("parquet")
        || (format.equalsIgnoreCase("Hive") && HiveLayout.isParquet(stored.inputFormat()))) {
      HiveLayout layout =
          HiveLayout.of(
              typesOf(content.columns()),
              typesOf(content.partitionKeys()),
              content.serdeParameters());
      // For a table of Hive's, Spark ignores a path that CREATE TABLE LIKE may have copied.
      String location = format.equalsIgnoreCase("Hive") ? content.location() : locationOf(stored);
      return CatalogTable.ofParquet(location, properties, layout);
    }
    Optional<String> file =
        content
            .parameter(TableContent.METADATA_LOCATION)
            .filter(any -> format.equalsIgnoreCase("iceberg"));
    return CatalogTable.of(locationOf(stored), format, properties, file.orElse(null));
  }

  private static Map<String, String> typesOf(List<MetastoreColumn> columns) {
    Map<String, String> types = new LinkedHashMap<>();
    columns.forEach(column -> types.put(column.name(), column.type()));
    return types;
  }

  @Override
  public void listPartitions(
      List<String> namespace, String table, Consumer<Map<List<String>, String>> pages) {
    list(
        metastore ->
            listPartitions(
                metastore
                    .find(databaseOf(namespace), table.toLowerCase(Locale.ROOT))
                    .orElseThrow(
                        () ->
                            new CatalogException(
                                "The table was dropped during its sync.", "Check its name.")),
                pages));
  }

  private static <P> void listPartitions(
      StoredTable<P> table, Consumer<Map<List<String>, String>> pages) {
    table.forEachPage(
        /* withColumns= */ false,
        page ->
            pages.accept(page.stream().collect(toMap(each -> each.values, each -> each.location))));
  }

  @Override
  public boolean drop(Publication name, Location root, Storage storage) {
    if (name.namespace().size() != 1) {
      return false;
    }
    try (Metastore metastore = sessions.get()) {
      Optional<StoredTable<?>> ours =
          find(metastore, name)
              .filter(stored -> stored.isExternal() && serves(stored, name.format(), root));
      ours.ifPresent(StoredTable::drop);
      return ours.isPresent();
    }
  }

  @Override
  public boolean hasEntry(Publication name, TableContext table) {
    try (Metastore metastore = sessions.get()) {
      return findOurs(metastore, name, table).isPresent();
    }
  }

  @Override
  public void requireRightToWrite(Publication name, TableContext table, boolean exists) {
    try (Metastore metastore = sessions.get()) {
      metastore.requireRightToUpdate(
          databaseOf(name.namespace()), name.table().toLowerCase(Locale.ROOT));
    }
  }

  private static Optional<StoredTable<?>> findOurs(
      Metastore metastore, Publication name, TableContext table) {
    Optional<StoredTable<?>> stored = find(metastore, name);
    stored.ifPresent(entry -> requireOurs(entry, name, table));
    return stored;
  }

  private static Optional<StoredTable<?>> find(Metastore metastore, Publication name) {
    return metastore.find(databaseOf(name.namespace()), name.table().toLowerCase(Locale.ROOT));
  }

  private static String databaseOf(List<String> namespace) {
    if (namespace.size() != 1) {
      throw CatalogException.lasting(
          "This catalog has no nested databases.", "Name the entry as catalog.database.table.");
    }
    return namespace.get(0).toLowerCase(Locale.ROOT);
  }

  @Override
  public Outcome publish(PublishAttempt attempt) {
    Publication name = attempt.publication();
    String database = databaseOf(name.namespace());
    String table = name.table().toLowerCase(Locale.ROOT);
    try (Metastore metastore = sessions.get()) {
      Optional<StoredTable<?>> stored = findOurs(metastore, name, attempt.table());
      if (stored.isEmpty() && name.endangersSourceUnasked()) {
        throw CatalogException.hudiEntryNotAccepted();
      }
      TableContent existing = stored.map(StoredTable::content).orElse(TableContent.NONE);
      TableContent wanted = wanted(existing, attempt, metastore);
      boolean changes = !wanted.equals(existing);
      if (changes) {
        boolean written =
            stored.isPresent()
                ? update(stored.get(), wanted, attempt, metastore)
                : metastore.create(
                    database, table, wanted, HiveStorageFormat.valueOf(name.format().name()));
        if (!written) {
          return Outcome.LOST;
        }
      }
      Outcome ofTable = changes ? Outcome.WRITTEN : Outcome.UNCHANGED;
      if (wanted.partitionKeys().isEmpty()) {
        return ofTable;
      }
      Outcome ofPartitions =
          (changes ? find(metastore, name) : stored)
              .map(entry -> new Partitions<>(entry, attempt, metastore).update())
              .orElse(Outcome.LOST);
      return ofPartitions == Outcome.UNCHANGED ? ofTable : ofPartitions;
    }
  }

  private static boolean update(
      StoredTable<?> stored, TableContent wanted, PublishAttempt attempt, Metastore metastore) {
    List<MetastoreColumn> keys = stored.content().partitionKeys();
    if (keys.isEmpty() || keys.equals(wanted.partitionKeys())) {
      return stored.updatesAtomically()
          ? stored.update(wanted)
          : attempt.exclusively(() -> stored.update(wanted));
    }
    return attempt.exclusively(
        () -> {
          Optional<StoredTable<?>> now = find(metastore, attempt.publication());
          if (now.isEmpty() || !now.get().content().equals(stored.content())) {
            return false;
          }
          // Partitions cannot be dropped once their keys are gone.
          new Partitions<>(stored, attempt, metastore).dropAll();
          return stored.update(wanted.withParameter(Partitions.DIGEST, ""));
        });
  }

  private static TableContent wanted(
      TableContent existing, PublishAttempt attempt, Metastore metastore) {
    Location root = attempt.table().mirrorRoot();
    if (attempt.publication().format() == TableFormat.ICEBERG) {
      return wantedOfIceberg(existing, attempt, metastore);
    }
    Function<MirrorDescription, TableContent> content =
        mirror ->
            attempt.publication().format() == TableFormat.DELTA
                ? new TableContentBuilder(existing, mirror).delta(metastore.spell(root))
                : new TableContentBuilder(existing, mirror).hudi(metastore.spell(root));
    return attempt.isCurrent(mirror -> content.apply(mirror).equals(existing))
        ? existing
        : content.apply(attempt.readMirror());
  }

  private static TableContent wantedOfIceberg(
      TableContent existing, PublishAttempt attempt, Metastore metastore) {
    String home = metastore.spell(IcebergFolders.home(attempt.table().mirrorRoot()));
    Optional<String> file = existing.parameter(TableContent.METADATA_LOCATION);
    IcebergEntry entry = IcebergEntry.at(attempt, file);
    // The mirror's own metadata files expire, so an entry that names one is moved to a copy.
    Predicate<MirrorDescription> hasCopyOf =
        mirror -> entry.isAt(mirror) && !file.orElseThrow().matches(".*/v\\d+\\.metadata\\.json");
    BiFunction<MirrorDescription, String, TableContent> content =
        (mirror, copy) -> new TableContentBuilder(existing, mirror).iceberg(home, copy);
    if (attempt.isCurrent(
        hasCopyOf.and(mirror -> content.apply(mirror, file.orElseThrow()).equals(existing)))) {
      return existing;
    }
    MirrorDescription mirror = attempt.readMirror();
    return content.apply(
        mirror,
        hasCopyOf.test(mirror)
            ? file.orElseThrow()
            : metastore.spell(new Location(entry.store(entry.updatedTo(mirror, Map.of())))));
  }

  /**
   * The provider comes first, as a Delta table with UniForm calls its own entry an Iceberg table.
   */
  private static String formatOf(StoredTable<?> stored) {
    TableContent content = stored.content();
    return content
        .parameter(TableContentBuilder.PROVIDER)
        .filter(provider -> !provider.equalsIgnoreCase("hive"))
        .or(() -> content.parameter(TableContentBuilder.TABLE_TYPE))
        .orElse(stored.inputFormat().contains("Hoodie") ? "hudi" : "Hive");
  }

  /** Spark keeps a placeholder as the location of a table that Hive cannot read. */
  private static String locationOf(StoredTable<?> stored) {
    TableContent content = stored.content();
    return content.serdeParameters().getOrDefault("path", content.location());
  }

  /** Checks the format too, since the source's own entry has the same location. */
  private static boolean serves(StoredTable<?> stored, TableFormat format, Location root) {
    return format == TableFormat.ICEBERG
        ? hasMetadataIn(stored, IcebergFolders.home(root))
        : formatOf(stored).equalsIgnoreCase(format.name())
            && CatalogLocations.isSame(locationOf(stored), root);
  }

  private static boolean hasMetadataIn(StoredTable<?> stored, Location folder) {
    return formatOf(stored).equalsIgnoreCase("iceberg")
        && CatalogLocations.isInside(
            stored.content().parameter(TableContent.METADATA_LOCATION).orElse(""), folder);
  }

  private static void requireOurs(StoredTable<?> stored, Publication name, TableContext table) {
    Location root = table.mirrorRoot();
    String location = locationOf(stored);
    boolean canBeAdopted =
        name.format() == TableFormat.ICEBERG && hasMetadataIn(stored, root.child("metadata"));
    if (!canBeAdopted && !serves(stored, name.format(), root)) {
      String whose =
          CatalogLocations.isSame(location, table.basePath()) ? ", in the source's own folder" : "";
      throw CatalogException.foreignEntry(
          name, "the " + formatOf(stored) + " table at " + location + whose);
    }
    if (!stored.isExternal()) {
      throw CatalogException.foreignEntry(
          name, "a managed table, which owns the files at " + location);
    }
  }
}
