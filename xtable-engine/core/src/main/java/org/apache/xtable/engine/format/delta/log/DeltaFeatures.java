package org.apache.xtable.engine.format.delta.log;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Set;
import org.apache.xtable.engine.format.delta.log.action.Protocol;

/**
 * The Delta table features that we know. An unknown reader feature holds the mirror, because it may
 * change which rows a reader returns. The protocol lets readers ignore all others.
 */
public final class DeltaFeatures {
  /** Marks our mirrors. No Delta writer knows this writer feature, so none writes or vacuums. */
  public static final String MIRROR = "xtableMirror";

  public static final String CHANGE_FEED = "changeDataFeed";
  public static final String COLUMN_MAPPING = "columnMapping";
  public static final String DELETION_VECTORS = "deletionVectors";
  public static final String IN_COMMIT_TIMESTAMP = "inCommitTimestamp";
  public static final String INVARIANTS = "invariants";
  public static final String TIMESTAMP_NTZ = "timestampNtz";
  public static final String TYPE_WIDENING = "typeWidening";
  public static final String VARIANT = "variantType";

  /** Delta 4.0 knows the feature only by this name, and later releases still do. */
  public static final String VARIANT_SHREDDING = "variantShredding-preview";

  /** Asks nothing of a reader, but those before Delta 3.2 do not know it, and refuse the table. */
  public static final String SINCE_DELTA_3_2 = "vacuumProtocolCheck";

  private static final int MAX_READER_VERSION = 3;
  private static final int MAX_WRITER_VERSION = 7;

  /** The features that a mirror may have and that readers must support too. */
  private static final Set<String> FOR_READERS =
      Set.of(
          COLUMN_MAPPING,
          DELETION_VECTORS,
          TIMESTAMP_NTZ,
          TYPE_WIDENING,
          VARIANT,
          VARIANT_SHREDDING,
          SINCE_DELTA_3_2);

  private static final Set<String> KNOWN_TO_READ =
      Set.of(
          COLUMN_MAPPING,
          DELETION_VECTORS,
          TIMESTAMP_NTZ,
          TYPE_WIDENING,
          "v2Checkpoint",
          SINCE_DELTA_3_2,
          "variantShredding",
          VARIANT);

  /**
   * Writer features that change the results of readers that know them: which rows match a filter,
   * and where the table is.
   */
  private static final Set<String> NOT_IGNORABLE = Set.of("collations", "redirectWriterOnly");

  private static final Set<String> CATALOG_COMMITS = Set.of("catalogManaged", "catalogOwned");
  private static final Set<String> COORDINATED_COMMITS =
      Set.of("coordinatedCommits", "managedCommit");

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

  /** Whether a catalog or a coordinator decides on commits, which reach the log only later. */
  public static boolean stagesCommits(Protocol protocol) {
    return hasAny(protocol, CATALOG_COMMITS) || hasCommitCoordinator(protocol);
  }

  public static boolean hasCommitCoordinator(Protocol protocol) {
    return hasAny(protocol, COORDINATED_COMMITS);
  }

  private static boolean hasAny(Protocol protocol, Set<String> names) {
    return protocol.features().stream().map(DeltaFeatures::stableName).anyMatch(names::contains);
  }

  private static String stableName(String feature) {
    return feature.replaceFirst("-preview$", "");
  }

  public static void requireKnown(Protocol protocol) {
    if (protocol.readerVersion() > MAX_READER_VERSION) {
      throw DeltaHolds.UNKNOWN_PROTOCOL.held(protocol.readerVersion(), protocol.writerVersion());
    }
    for (String feature : protocol.features()) {
      String name = stableName(feature);
      boolean isKnown = KNOWN_TO_READ.contains(name) || CATALOG_COMMITS.contains(name);
      if (NOT_IGNORABLE.contains(name)
          || (!isKnown && protocol.readerFeatures().contains(feature))) {
        throw DeltaHolds.UNKNOWN_FEATURE.held(feature);
      }
    }
  }
}
