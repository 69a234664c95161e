package org.apache.xtable.engine.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.contentOf;

import io.delta.kernel.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.xtable.engine.model.ChangeKind;
import org.apache.xtable.engine.testing.TableReader;

/** Looks at a mirror through Delta Kernel and the files of its log. */
record DeltaProbe(Path folder) implements MirrorProbe {
  @Override
  public List<ChangeKind> commitKinds() {
    return LongStream.rangeClosed(0, mirror().getVersion())
        .mapToObj(
            version -> {
              String commit = contentOf(commitFile(version).toFile(), UTF_8);
              if (!commit.contains("{\"remove\":")) {
                return ChangeKind.APPEND;
              }
              return commit.contains("\"dataChange\":true")
                  ? ChangeKind.OVERWRITE
                  : ChangeKind.REWRITE;
            })
        .toList();
  }

  @Override
  public List<String> rowsBefore(int commits) {
    return TableReader.rows(TableReader.delta(folder.toString(), mirror().getVersion() - commits));
  }

  @Override
  public Path vitalFile() {
    return commitFile(0);
  }

  @Override
  public void commitAsStranger() throws IOException {
    Files.writeString(
        commitFile(mirror().getVersion() + 1), "{\"commitInfo\":{\"operation\":\"WRITE\"}}\n");
  }

  private Snapshot mirror() {
    return TableReader.delta(folder.toString());
  }

  Path commitFile(long version) {
    return folder.resolve("_delta_log/%020d.json".formatted(version));
  }
}
