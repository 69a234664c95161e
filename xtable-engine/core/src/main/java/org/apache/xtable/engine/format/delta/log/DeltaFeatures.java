package org.apache.xtable.engine.format.delta.log;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Set;
import org.apache.xtable.engine.format.delta.log.action.Protocol;

/**
 * The Delta table features that we know. An unknown one holds the mirror, because it may change
 * which rows a reader returns.
 */
public final class DeltaFeatures {
  /** Marks our mirrors. No Delta writer knows this writer feature, so none writes or vacuums. */
  public static final String MIRROR = "xtableMirror";

  public static final String COLUMN_MAPPING = "columnMapping";
  public static final String DELETION_VECTORS = "deletionVectors";
  public static final String INVARIANTS = "invariants";
  public static final String TIMESTAMP_NTZ = "timestampNtz";
  public static final String TYPE_WIDENING = "typeWidening";

  /** Asks nothing of a reader, but those before Delta 3.2 do not know it, and refuse the table. */
  public static final String SINCE_DELTA_3_2 = "vacuumProtocolCheck";

  private static final int MAX_READER_VERSION = 3;
  private static final int MAX_WRITER_VERSION = 7;

  /** The features that a mirror may have and that readers must support too. */
  private static final Set<String> FOR_READERS =
      Set.of(COLUMN_MAPPING, DELETION_VECTORS, TIMESTAMP_NTZ, TYPE_WIDENING, SINCE_DELTA_3_2);

  private static final Set<String> KNOWN =
      Set.of(
          "allowColumnDefaults",
          "appendOnly",
          "changeDataFeed",
          "checkConstraints",
          "checkpointProtection",
          "clustering",
          COLUMN_MAPPING,
          DELETION_VECTORS,
          "domainMetadata",
          "generatedColumns",
          "icebergCompatV1",
          "icebergCompatV2",
          "icebergCompatV3",
          "icebergWriterCompatV1",
          "identityColumns",
          "inCommitTimestamp",
          INVARIANTS,
          "liquid",
          "materializePartitionColumns",
          "rowTracking",
          TIMESTAMP_NTZ,
          TYPE_WIDENING,
          "v2Checkpoint",
          SINCE_DELTA_3_2,
          "variantShredding",
          "variantType",
          MIRROR);
  private static final Set<String> CATALOG_COMMITS =
      Set.of("catalogManaged", "catalogOwned", "coordinatedCommits", "managedCommit");

  private DeltaFeatures() {}

  /** A mirror's protocol, with the lowest reader version that can state its features. */
  public static Protocol protocolFor(Set<String> features) {
    List<String> forReaders = features.stream().filter(FOR_READERS::contains).collect(toList());
    return Protocol.of(
        forReaders.isEmpty() ? 1 : MAX_READER_VERSION, MAX_WRITER_VERSION, forReaders, features);
  }

  static boolean marksMirror(Protocol protocol) {
    return protocol.features().contains(MIRROR);
  }

  public static void requireKnown(Protocol protocol) {
    int reader = protocol.readerVersion();
    int writer = protocol.writerVersion();
    if (reader > MAX_READER_VERSION || writer > MAX_WRITER_VERSION) {
      throw DeltaHolds.UNKNOWN_PROTOCOL.held(reader, writer);
    }
    for (String feature : protocol.features()) {
      String name = feature.replaceFirst("-preview$", "");
      if (CATALOG_COMMITS.contains(name)) {
        throw DeltaHolds.CATALOG_MANAGED.held(feature);
      }
      if (!KNOWN.contains(name)) {
        throw DeltaHolds.UNKNOWN_FEATURE.held(feature);
      }
    }
  }
}
