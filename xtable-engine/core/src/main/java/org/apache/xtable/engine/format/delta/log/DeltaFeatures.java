package org.apache.xtable.engine.format.delta.log;

import java.util.Set;

/** The table features that we know. Any other may change what a reader returns. */
public final class DeltaFeatures {
  public static final int MAX_READER_VERSION = 3;
  public static final int MAX_WRITER_VERSION = 7;

  private static final Set<String> KNOWN =
      Set.of(
          "allowColumnDefaults",
          "appendOnly",
          "changeDataFeed",
          "checkConstraints",
          "checkpointProtection",
          "clustering",
          "columnMapping",
          "deletionVectors",
          "domainMetadata",
          "generatedColumns",
          "icebergCompatV1",
          "icebergCompatV2",
          "icebergCompatV3",
          "icebergWriterCompatV1",
          "identityColumns",
          "inCommitTimestamp",
          "invariants",
          "liquid",
          "materializePartitionColumns",
          "rowTracking",
          "timestampNtz",
          "typeWidening",
          "v2Checkpoint",
          "vacuumProtocolCheck",
          "variantShredding",
          "variantType",
          DeltaSnapshot.MIRROR_FEATURE);
  private static final Set<String> CATALOG_COMMITS =
      Set.of("catalogManaged", "catalogOwned", "coordinatedCommits", "managedCommit");

  private DeltaFeatures() {}

  public static void requireKnown(DeltaSnapshot snapshot) {
    int reader = snapshot.protocol().path("minReaderVersion").asInt();
    int writer = snapshot.protocol().path("minWriterVersion").asInt();
    if (reader > MAX_READER_VERSION || writer > MAX_WRITER_VERSION) {
      throw DeltaHolds.UNKNOWN_PROTOCOL.held(reader, writer);
    }
    for (String feature : snapshot.features()) {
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
