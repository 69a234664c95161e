package org.apache.xtable.engine.sync;

import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.Partition;
import org.apache.xtable.engine.model.PartitionField;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.MirrorSnapshot;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.sync.change.Version;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses the time zone in which to read partition timestamps that the source stores without one.
 * The source does not record that zone, so mirrors keep the one that they began with, whoever syncs
 * them later.
 */
final class PartitionZones {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionZones.class);

  private static final int SAMPLED_FILES = 1000;

  private PartitionZones() {}

  /** Prefers the setting, then the zone that a mirror of this table stores, then the job's zone. */
  static void choose(TableContext table, Position head, Stream<Cursor> mirrors) {
    TableSpec spec = table.spec();
    if (spec.partitionTimeZone().isPresent()) {
      table.readPartitionsIn(spec.partitionTimeZone().get());
      return;
    }
    ZoneId zone =
        mirrors
            .filter(cursor -> cursor.position().identity().equals(head.identity()))
            .flatMap(cursor -> cursor.settings().partitionTimeZone().stream())
            .findFirst()
            .orElse(spec.writerZone());
    if (!zone.getRules().equals(table.partitionZone().getRules())
        && !zone.equals(spec.writerZone())) {
      LOG.warn(
          "The mirrors of {} take partition timestamps without a zone in {}, and this job's zone is {}. If the table is written in another zone than theirs, set partitionTimeZone.",
          spec.name(),
          zone,
          spec.writerZone());
    }
    table.readPartitionsIn(zone);
  }

  /**
   * A cursor of format 1 stores no zone, so this compares some of the mirror's partition values
   * with those that this sync would write. If they differ, only the table's owner can say which
   * zone is right.
   */
  static void requireSameValues(TableContext table, MirrorSnapshot mirror, Version head) {
    List<PartitionField> timestamps;
    try {
      timestamps = head.definition().timestampPartitions();
    } catch (HeldException held) {
      // The sync meets the same hold next, and reports it.
      return;
    }
    if (timestamps.isEmpty() || table.spec().partitionTimeZone().isPresent()) {
      return;
    }
    Map<Location, Partition> mirrored = new HashMap<>();
    mirror
        .contents()
        .forEachFile(
            file -> mirrored.size() < SAMPLED_FILES,
            file -> mirrored.put(file.location(), file.partition()));
    head.visitFiles(
        file -> {
          Partition before = mirrored.get(file.location());
          if (before != null
              && timestamps.stream()
                  .filter(before::has)
                  .anyMatch(field -> !before.value(field).equals(file.partition().value(field)))) {
            throw Holds.PARTITION_ZONE_CHANGED.held(table.partitionZone());
          }
        });
  }
}
