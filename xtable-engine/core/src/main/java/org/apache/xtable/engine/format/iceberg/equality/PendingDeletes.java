package org.apache.xtable.engine.format.iceberg.equality;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.xtable.engine.format.iceberg.manifest.ManifestEntry;
import org.apache.xtable.engine.format.iceberg.metadata.NonParquetFile;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.RowDeletes;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * All deletes of one data file, of which some go by key.
 *
 * <p>Their {@link RowDeletes#id} is the id of the position deletes plus a digest of each equality
 * delete. So an id that a mirror stored shows how many of the oldest deletes its vector stands for.
 */
final class PendingDeletes implements DataFile.KeyDeletes {
  private static final long BYTES_PER_DELETE = 8;
  private static final int DIGITS_PER_HALF = 16;
  private static final Pattern ID = Pattern.compile("\\p{XDigit}{32}");

  /** In the order in which they were committed. */
  final List<EqualityDelete> deletes;

  final long addedAt;
  final Optional<RowDeletes> byPosition;

  /** Null for a Parquet file. */
  final @Nullable NonParquetFile nonParquet;

  private final Optional<Continuity> continuity;
  private final Map<EqualityKey, Map<Integer, @Nullable Serializable>> constants = new HashMap<>();

  PendingDeletes(
      ManifestEntry dataFile,
      TableMetadata metadata,
      List<EqualityDelete> deletes,
      Optional<RowDeletes> byPosition,
      Optional<Continuity> continuity) {
    this.deletes = new ArrayList<>(deletes);
    this.deletes.sort(
        Comparator.<EqualityDelete>comparingLong(EqualityDelete::addedAt)
            .thenComparing(delete -> delete.digest));
    this.addedAt = EqualityDelete.addedAt(dataFile);
    this.byPosition = byPosition;
    this.continuity = continuity;
    this.nonParquet =
        NonParquetFile.isOne(dataFile)
            ? new NonParquetFile(
                dataFile, metadata.properties().get(TableProperties.DEFAULT_NAME_MAPPING))
            : null;
    PartitionSpec spec = metadata.spec(dataFile.specId());
    deletes.forEach(
        delete -> constants.computeIfAbsent(delete.key, key -> key.constantsOf(dataFile, spec)));
  }

  static PendingDeletes of(DataFile file) {
    return (PendingDeletes) file.keyDeletes().orElseThrow();
  }

  @Override
  public long heapBytes() {
    return MemoryAccount.BYTES_PER_FILE + BYTES_PER_DELETE * deletes.size();
  }

  Map<Integer, @Nullable Serializable> constantsOf(EqualityKey key) {
    return requireNonNull(constants.get(key));
  }

  Roaring64NavigableMap readPositionDeletes() {
    return byPosition.map(RowDeletes::readPositions).orElseGet(Roaring64NavigableMap::new);
  }

  /** Whether every row that was deleted at a sequence number is known to be deleted now too. */
  boolean keepsDeletesOf(long sequenceNumber) {
    return continuity
        .filter(since -> since.keepsDeletesOf(sequenceNumber, this::readPositionDeletes))
        .isPresent();
  }

  String id() {
    UUID sum = positionsId();
    for (EqualityDelete delete : deletes) {
      sum = plus(sum, delete.digest);
    }
    return sum.toString().replace("-", "");
  }

  /** How many of the oldest deletes an id stands for. Empty if it stands for any others. */
  OptionalInt countIn(String id) {
    if (!ID.matcher(id).matches()) {
      return OptionalInt.empty();
    }
    UUID wanted = parse(id);
    UUID sum = positionsId();
    int count = 0;
    while (!sum.equals(wanted) && count < deletes.size()) {
      sum = plus(sum, deletes.get(count++).digest);
    }
    return sum.equals(wanted) ? OptionalInt.of(count) : OptionalInt.empty();
  }

  private UUID positionsId() {
    return byPosition.map(rows -> parse(rows.id())).orElse(new UUID(0, 0));
  }

  private static UUID parse(String id) {
    return new UUID(
        Long.parseUnsignedLong(id.substring(0, DIGITS_PER_HALF), 16),
        Long.parseUnsignedLong(id.substring(DIGITS_PER_HALF), 16));
  }

  private static UUID plus(UUID one, UUID other) {
    return new UUID(
        one.getMostSignificantBits() + other.getMostSignificantBits(),
        one.getLeastSignificantBits() + other.getLeastSignificantBits());
  }
}
