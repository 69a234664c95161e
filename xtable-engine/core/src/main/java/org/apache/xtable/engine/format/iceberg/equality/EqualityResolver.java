package org.apache.xtable.engine.format.iceberg.equality;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.parallel.Parallel;
import org.apache.xtable.engine.spi.DeleteResolver;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.io.StorageException;

/** Resolves the equality deletes of one version of an Iceberg source, for one mirror. */
public final class EqualityResolver implements DeleteResolver {
  private final TableContext table;
  private final Mirrored mirror;
  private final boolean trustsMirror;
  private final OptionalLong mirroredAt;
  private final RecentMap<Location, RowDeletes> holding;

  /**
   * Makes a resolver, which reads nothing yet.
   *
   * @param trustsMirror whether the mirror's deletes are right for the version that it names
   * @param mirroredAt the sequence number of that version, if it is an ancestor
   * @param holding the deletes of a few files that have held a mirror, kept from sync to sync
   */
  public EqualityResolver(
      TableContext table,
      Mirrored mirror,
      boolean trustsMirror,
      OptionalLong mirroredAt,
      RecentMap<Location, RowDeletes> holding) {
    this.table = table;
    this.mirror = mirror;
    this.trustsMirror = trustsMirror;
    this.mirroredAt = mirroredAt;
    this.holding = holding;
  }

  @Override
  public List<Resolved> resolve(List<DataFile> files) {
    if (!trustsMirror) {
      // A damaged mirror is written anew, and its deletes would only have been compared.
      Optional<List<Resolution>> compared =
          StorageException.unlessDamaged(() -> start(files, mirror));
      return complete(compared.orElseGet(() -> start(files, Mirrored.NOTHING)));
    }
    List<Resolution> resolutions = start(files, mirror);
    Parallel.forEach(resolutions, each -> each.resume(mirroredAt));
    return complete(resolutions);
  }

  private static List<Resolution> start(List<DataFile> files, Mirrored from) {
    return files.stream()
        .map(
            file ->
                new Resolution(file, from.deletesOf(file.location()), from.lacks(file.location())))
        .collect(toList());
  }

  private List<Resolved> complete(List<Resolution> resolutions) {
    new SearchPlan(resolutions).run(table);
    List<Optional<Resolved>> finished = Parallel.map(resolutions, Resolution::finish);
    List<Resolved> results = new ArrayList<>();
    for (int i = 0; i < finished.size(); i++) {
      Resolution resolution = resolutions.get(i);
      results.add(finished.get(i).orElseGet(() -> complete(List.of(resolution.afresh())).get(0)));
    }
    if (!mirror.takesDeletes()) {
      results.forEach(resolved -> noteIfHolding(resolved.file()));
    }
    return results;
  }

  private void noteIfHolding(DataFile file) {
    file.deletes()
        .filter(deletes -> file.hasRowsBeside(Optional.of(deletes.readPositions())))
        .ifPresentOrElse(
            deletes -> holding.put(file.location(), deletes),
            () -> holding.remove(file.location()));
  }

  @Override
  public Optional<DataFile> resolveIfItHeld(DataFile file) {
    return holding
        .get(file.location())
        .map(
            earlier -> {
              Resolution resolution = new Resolution(file, Optional.of(earlier), false);
              resolution.resume(OptionalLong.empty());
              return complete(List.of(resolution)).get(0).file();
            });
  }
}
