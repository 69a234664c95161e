package org.apache.xtable.engine.spi;

import java.time.ZoneId;
import java.util.Optional;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.memory.MemoryAccount;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.parquet.Footers;
import org.apache.xtable.engine.side.SideFolder;
import org.apache.xtable.engine.storage.Storage;

/** What every source and target of one table is given. */
public final class TableContext {
  private final TableSpec spec;
  private final Storage storage;
  private final Location basePath;
  private final Location mirrorRoot;
  private final Footers footers;
  private final SideFolder sideFolder;

  private volatile ZoneId partitionZone;
  private volatile SyncRequest request = SyncRequest.INCREMENTAL;
  private volatile Runnable lastWriteListener = () -> {};

  public TableContext(TableSpec spec, Storage storage, Location basePath, Location mirrorRoot) {
    this(spec, storage, basePath, mirrorRoot, new Footers(storage));
  }

  private TableContext(
      TableSpec spec, Storage storage, Location basePath, Location mirrorRoot, Footers footers) {
    this.spec = spec;
    this.partitionZone = spec.partitionTimeZone().orElse(spec.writerZone());
    this.storage = storage;
    this.basePath = basePath;
    this.mirrorRoot = mirrorRoot;
    this.footers = footers;
    this.sideFolder = new SideFolder(storage, mirrorRoot);
  }

  /**
   * For a dry run with other settings at the end of this sync, which has the footers read so far.
   */
  public TableContext forDryRunWith(TableSpec other) {
    TableContext copy = new TableContext(other, storage, basePath, mirrorRoot, footers);
    copy.partitionZone = partitionZone;
    copy.request = request.withDryRun(true);
    return copy;
  }

  public TableSpec spec() {
    return spec;
  }

  public Storage storage() {
    return storage;
  }

  /** The source's folder. */
  public Location basePath() {
    return basePath;
  }

  /** The folder that readers of a mirror load: the data path if one is set, else the base path. */
  public Location mirrorRoot() {
    return mirrorRoot;
  }

  /** The settings with the source's shelter as the data path. Empty if no shelter is called for. */
  public Optional<TableSpec> shelteredSpec(Source source) {
    return mirrorRoot.equals(basePath)
        ? source.shelter().map(shelter -> spec.withDataPath(shelter.toString()))
        : Optional.empty();
  }

  /** The zone in which sources read the partition timestamps that have none. */
  public ZoneId partitionZone() {
    return partitionZone;
  }

  /** To be called before any of a version's files are read. */
  public void readPartitionsIn(ZoneId zone) {
    partitionZone = zone;
  }

  public Footers footers() {
    return footers;
  }

  public SideFolder sideFolder() {
    return sideFolder;
  }

  public MemoryAccount memory() {
    return storage.memory();
  }

  /** The request of the sync that is running. */
  public SyncRequest request() {
    return request;
  }

  /**
   * Says that a mirror has probably created its last file of this sync, so that the check of the
   * source can go beside the calls that confirm the commit. A later write costs one more check.
   */
  public void expectNoMoreWrites() {
    lastWriteListener.run();
  }

  public void onLastWrite(Runnable listener) {
    lastWriteListener = listener;
  }

  /** Starts a sync: applies the request's limits and executors, and forgets earlier reads. */
  public void serve(SyncRequest request) {
    this.request = request;
    footers.reset(request);
    storage.memory().reset(request.memoryLimit());
  }
}
