package org.apache.xtable.engine.format.hudi.target;

import java.util.Optional;
import org.apache.xtable.engine.format.hudi.target.index.MetadataTable;
import org.apache.xtable.engine.format.hudi.target.state.MirrorCommit;
import org.apache.xtable.engine.format.hudi.target.state.MirrorConfig;
import org.apache.xtable.engine.format.hudi.target.state.MirrorFolder;
import org.apache.xtable.engine.format.hudi.target.state.StatisticsColumns;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.io.MalformedException;

/** Finds files of a mirror that are cut or lost, as after a power cut. Each fault is a sentence. */
final class DamageCheck {
  private final MirrorFolder folder;
  private final MirrorCommit head;

  DamageCheck(MirrorFolder folder, MirrorCommit head) {
    this.folder = folder;
    this.head = head;
  }

  /** Looks only at what the listing of the timeline shows. */
  Optional<String> quickly() {
    return unlessOvertaken(head.sizes().flatMap(sizes -> sizes.faultInTimeline(folder, head)));
  }

  Optional<String> thoroughly() {
    return quickly()
        .or(
            () ->
                unlessOvertaken(
                    head.sizes()
                        .flatMap(sizes -> sizes.faultInMetadataTable(folder, head))
                        .or(this::faultInDefinitions)));
  }

  private Optional<String> faultInDefinitions() {
    Location file = folder.location().child(MirrorConfig.INDEX_DEFINITIONS);
    try {
      Json.required(
          Json.parse(folder.storage().readText(file).orElse("")), StatisticsColumns.DEFINITIONS);
    } catch (MalformedException cut) {
      return Optional.of(file + " is missing or cut.");
    }
    return new MetadataTable(head.config()).hasProperties(folder)
        ? Optional.empty()
        : Optional.of(
            "The properties of the metadata table in "
                + folder.location()
                + " are missing or changed.");
  }

  /** Another writer may be replacing the head's files, or have expired them. */
  private Optional<String> unlessOvertaken(Optional<String> fault) {
    return fault.filter(found -> !folder.listing().hasStagedCommit() && folder.isAtRestAt(head));
  }
}
