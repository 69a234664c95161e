package org.apache.xtable.engine.api;

/** How much of a mirror a sync trusts. */
@PublicApi
public enum SyncMode {
  /** Applies what the source committed since the mirror's cursor. */
  INCREMENTAL,
  /** Trusts nothing in the mirror and writes all of its entries again, which repairs it. */
  FULL
}
