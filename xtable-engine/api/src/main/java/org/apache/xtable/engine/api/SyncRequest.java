package org.apache.xtable.engine.api;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What may differ between two syncs of one table. Each {@code with} method returns a copy. */
public final class SyncRequest {
  public static final SyncRequest INCREMENTAL = new SyncRequest();

  private SyncMode mode = SyncMode.INCREMENTAL;
  private boolean dryRun;
  private @Nullable String icebergMetadataFile;
  private List<String> catalogName = Collections.emptyList();
  private long memoryLimit = Long.MAX_VALUE;
  private @Nullable Cluster cluster;
  private int ownFooterLimit;

  private SyncRequest() {}

  private SyncRequest copy(Consumer<SyncRequest> change) {
    SyncRequest copy = new SyncRequest();
    copy.mode = mode;
    copy.dryRun = dryRun;
    copy.icebergMetadataFile = icebergMetadataFile;
    copy.catalogName = catalogName;
    copy.memoryLimit = memoryLimit;
    copy.cluster = cluster;
    copy.ownFooterLimit = ownFooterLimit;
    change.accept(copy);
    return copy;
  }

  public SyncRequest withMode(SyncMode newMode) {
    return copy(request -> request.mode = newMode);
  }

  /** A dry run writes nothing and returns what a real one would. */
  public SyncRequest withDryRun(boolean newDryRun) {
    return copy(request -> request.dryRun = newDryRun);
  }

  /** Reads an Iceberg source at the metadata file that its catalog names as current. */
  public SyncRequest withIcebergMetadataFile(String location) {
    return copy(request -> request.icebergMetadataFile = location);
  }

  /** Has remedies call the source by its name in the job's catalogs, the catalog first. */
  public SyncRequest withCatalogName(List<String> parts) {
    return copy(request -> request.catalogName = parts);
  }

  /** Holds a mirror whose sync would take more than this many bytes of heap. */
  public SyncRequest withMemoryLimit(long bytes) {
    return copy(request -> request.memoryLimit = bytes);
  }

  /** Lets the sync use executors. It reads {@code ownLimit} footers on the driver first. */
  public SyncRequest withCluster(Cluster executors, int ownLimit) {
    return copy(
        request -> {
          request.cluster = executors;
          request.ownFooterLimit = ownLimit;
        });
  }

  public SyncMode mode() {
    return mode;
  }

  public boolean dryRun() {
    return dryRun;
  }

  public Optional<String> icebergMetadataFile() {
    return Optional.ofNullable(icebergMetadataFile);
  }

  /** Empty for a table that is known only by its path. */
  public List<String> catalogName() {
    return catalogName;
  }

  public long memoryLimit() {
    return memoryLimit;
  }

  public Optional<Cluster> cluster() {
    return Optional.ofNullable(cluster);
  }

  public int ownFooterLimit() {
    return ownFooterLimit;
  }
}
