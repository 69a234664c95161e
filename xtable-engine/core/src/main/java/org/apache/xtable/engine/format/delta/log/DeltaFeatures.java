package org.apache.xtable.engine.format.delta.log;

import java.util.Set;
import org.apache.xtable.engine.model.HeldException;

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
      throw new HeldException(
          "The table's Delta protocol (reader "
              + reader
              + ", writer "
              + writer
              + ") is newer than this release knows.",
          "Upgrade the bundle.");
    }
    for (String feature : snapshot.features()) {
      String name = feature.replaceFirst("-preview$", "");
      if (CATALOG_COMMITS.contains(name)) {
        throw new HeldException(
            "A catalog manages the table's commits (feature "
                + feature
                + "), so its folder does not show the current version.",
            "Take the table off those that are mirrored.");
      }
      if (!KNOWN.contains(name)) {
        throw new HeldException(
            "The table uses the Delta feature " + feature + ", which this release does not know.",
            "Upgrade the bundle.");
      }
    }
  }
}
