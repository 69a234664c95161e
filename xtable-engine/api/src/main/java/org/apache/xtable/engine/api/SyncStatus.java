package org.apache.xtable.engine.api;

/** How a sync left one mirror. */
@PublicApi
public enum SyncStatus {
  /** The mirror already equalled the source's current version. */
  UP_TO_DATE,
  /** The mirror now equals the source's current version. */
  SYNCED,
  /** The current version cannot be mirrored. Trying again helps only after something changes. */
  HELD,
  /** The sync did not finish. Trying again may help. */
  FAILED,
  /** The path holds no table: it has not been created yet, or was dropped. */
  NO_SOURCE
}
