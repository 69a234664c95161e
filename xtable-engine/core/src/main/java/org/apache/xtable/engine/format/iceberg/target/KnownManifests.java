package org.apache.xtable.engine.format.iceberg.target;

import org.apache.xtable.engine.format.iceberg.manifest.ManifestFormat;
import org.apache.xtable.engine.format.iceberg.metadata.Manifests;

/** What a driver remembers of a mirror's manifests. These files never change once written. */
final class KnownManifests {
  final ManifestIndex index = new ManifestIndex();
  final Manifests.RecentLists lists = new Manifests.RecentLists();
  final ManifestFormat.Recent formats = new ManifestFormat.Recent();
}
