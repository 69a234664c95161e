package org.apache.xtable.engine.format.iceberg.equality;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.RowDeletes;
import org.apache.xtable.engine.spi.DeleteResolver.Resolved;
import org.apache.xtable.engine.storage.io.StorageException;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * The resolution of one data file's deletes for one mirror. A mirror equals its source's version,
 * so its vector has every row that the deletes of that version match, and those need no second
 * search.
 */
final class Resolution {
  final DataFile file;
  private final PendingDeletes pending;
  private final Optional<RowDeletes> mirrored;

  /** Whether the mirror lacks the file, as it does once all its rows are deleted. */
  private final boolean isLeftOut;

  private final Roaring64NavigableMap matches = new Roaring64NavigableMap();
  private List<EqualityDelete> unresolved;
  private Start start = Start.NOTHING;

  /** What the rows that are found get added to. */
  private enum Start {
    NOTHING,
    /** The mirror's vector, which has the file's present position deletes too. */
    WHOLE_VECTOR,
    /** The mirror's vector, which may lack some of the position deletes. */
    OLDER_VECTOR,
    ALL_ROWS
  }

  /**
   * Starts with every delete unresolved. The mirror's deletes are only compared with the result.
   */
  Resolution(DataFile file, Optional<RowDeletes> mirrored, boolean isLeftOut) {
    this.isLeftOut = isLeftOut;
    this.file = file;
    this.pending = PendingDeletes.of(file);
    this.mirrored = mirrored;
    this.unresolved = pending.deletes;
  }

  /**
   * Takes what the mirror has resolved.
   *
   * @param mirroredAt the sequence number of the mirror's snapshot, if that is an ancestor
   */
  void resume(OptionalLong mirroredAt) {
    boolean wasLive = mirroredAt.isPresent() && pending.addedAt <= mirroredAt.getAsLong();
    OptionalInt covered =
        mirrored.map(vector -> pending.countIn(vector.id())).orElse(OptionalInt.empty());
    if (covered.isPresent()) {
      start = Start.WHOLE_VECTOR;
      unresolved = unresolved.subList(covered.getAsInt(), unresolved.size());
    } else if (mirrored.isPresent() || isLeftOut) {
      if (!wasLive || !pending.keepsDeletesOf(mirroredAt.getAsLong())) {
        return;
      }
      start = isLeftOut ? Start.ALL_ROWS : Start.OLDER_VECTOR;
    }
    if (start == Start.ALL_ROWS) {
      unresolved = List.of();
    } else if (wasLive) {
      unresolved =
          unresolved.stream()
              .filter(delete -> delete.addedAt() > mirroredAt.getAsLong())
              .collect(toList());
    }
  }

  /** The same file, with nothing taken from the mirror. */
  Resolution afresh() {
    return new Resolution(file, mirrored, isLeftOut);
  }

  List<EqualityDelete> unresolved() {
    return unresolved;
  }

  void add(Roaring64NavigableMap positions) {
    matches.or(positions);
  }

  /** Empty if this has built on a vector that turns out to be damaged. */
  Optional<Resolved> finish() {
    long rows = file.metrics().recordCount();
    if (start == Start.WHOLE_VECTOR && matches.isEmpty()) {
      return Optional.of(Resolved.of(file.withDeletes(mirrored), true, true));
    }
    Optional<Roaring64NavigableMap> before =
        mirrored.flatMap(vector -> StorageException.unlessDamaged(vector::readPositions));
    if (start == Start.ALL_ROWS) {
      if (rows > 0) {
        matches.addRange(0, rows);
      }
    } else if (start != Start.NOTHING) {
      if (before.isEmpty()) {
        return Optional.empty();
      }
      matches.or(before.get());
    }
    if (start == Start.NOTHING || start == Start.OLDER_VECTOR) {
      matches.or(pending.readPositionDeletes());
    }
    if (before.filter(this::hasSameRowsAs).isPresent()) {
      // The mirror keeps its id too, or a stream would take the file for a changed one.
      return Optional.of(Resolved.of(file.withDeletes(mirrored), true, true));
    }
    Roaring64NavigableMap positions = matches;
    Optional<RowDeletes> deletes =
        positions.isEmpty()
            ? Optional.empty()
            : Optional.of(RowDeletes.withId(pending.id(), () -> positions));
    boolean isAsMirrored =
        isLeftOut
            ? !file.hasRowsBeside(Optional.of(positions))
            : mirrored.isEmpty() && deletes.isEmpty();
    return Optional.of(Resolved.of(file.withDeletes(deletes), isAsMirrored, !isLeftOut));
  }

  private boolean hasSameRowsAs(Roaring64NavigableMap other) {
    return other.getLongCardinality() == matches.getLongCardinality()
        && other.stream().allMatch(matches::contains);
  }
}
