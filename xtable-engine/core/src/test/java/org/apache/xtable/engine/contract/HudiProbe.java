package org.apache.xtable.engine.contract;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.timeline.TimelineUtils;
import org.apache.xtable.engine.format.hudi.HudiReader;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.testing.Folders;

/** Looks at a mirror through Hudi's own timeline and file index. */
record HudiProbe(Path folder) implements MirrorProbe {
  @Override
  public List<ChangeKind> commitKinds() throws IOException {
    HoodieTimeline commits = commits();
    List<ChangeKind> kinds = new ArrayList<>();
    for (HoodieInstant instant : commits.getInstants()) {
      WriteOperationType operation =
          TimelineUtils.getCommitMetadata(instant, commits).getOperationType();
      kinds.add(
          WriteOperationType.isOverwrite(operation) ? ChangeKind.OVERWRITE : ChangeKind.APPEND);
    }
    return kinds;
  }

  @Override
  public List<String> rowsBefore(int commits) {
    return HudiReader.rowsAsOf(folder, commits().nthFromLastInstant(commits).get().requestedTime());
  }

  @Override
  public Path vitalFile() {
    Path listing = folder.resolve(".hoodie/metadata/files");
    return listing.resolve(
        Folders.contents(listing).keySet().stream()
            .filter(name -> name.endsWith(".hfile"))
            .max(Comparator.naturalOrder())
            .orElseThrow());
  }

  @Override
  public void commitAsStranger() throws IOException {
    int year = Integer.parseInt(commits().lastInstant().get().requestedTime().substring(0, 4));
    Files.writeString(folder.resolve(".hoodie/" + (year + 1) + "0101000000000.commit"), "{}");
  }

  private HoodieTimeline commits() {
    return HudiReader.metaClient(folder).getCommitsTimeline().filterCompletedInstants();
  }
}
