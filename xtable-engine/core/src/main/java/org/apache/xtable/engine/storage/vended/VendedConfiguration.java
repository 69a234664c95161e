package org.apache.xtable.engine.storage.vended;

import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;

/**
 * The job's configuration, for a table that may have credentials of its own. They are not among its
 * settings, so no copy of it has them.
 */
public final class VendedConfiguration extends Configuration {
  private final Supplier<Optional<GrantedStores>> stores;

  /** The supplier is asked before each storage call. */
  public VendedConfiguration(Configuration job, Supplier<Optional<GrantedStores>> stores) {
    super(job);
    this.stores = stores;
  }

  /** Empty while only the job's own credentials serve. */
  public static Optional<GrantedStores> storesOf(Configuration configuration) {
    return configuration instanceof VendedConfiguration
        ? ((VendedConfiguration) configuration).stores.get()
        : Optional.empty();
  }
}
