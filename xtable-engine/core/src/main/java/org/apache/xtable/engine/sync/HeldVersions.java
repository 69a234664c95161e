package org.apache.xtable.engine.sync;

import java.util.Map;
import java.util.Optional;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.sync.change.Version;
import org.jspecify.annotations.Nullable;

/** Remembers which versions were held, so that later syncs need not compare them again. */
final class HeldVersions {
  private static final int REMEMBERED = 1000;

  private final RecentMap<Position, HeldException> reasons = new RecentMap<>(REMEMBERED);
  private Map.@Nullable Entry<Position, Optional<Cursor>> lastSearch;

  Optional<HeldException> reasonFor(Version version) {
    return reasons.get(version.position());
  }

  void add(Version version, HeldException reason) {

    reasons.put(version.position(), reason);
  }

  /** Notes that the versions before this one have been tried, and where that left the mirror. */
  void searchedFrom(Version version, Optional<Cursor> mirror) {
    lastSearch = Map.entry(version.position(), mirror);
  }

  boolean wasSearchedFrom(Version version, Optional<Cursor> mirror) {
    return Map.entry(version.position(), mirror).equals(lastSearch);
  }

  boolean isEmpty() {
    return reasons.isEmpty();
  }

  void clear() {
    reasons.clear();
    lastSearch = null;
  }
}
