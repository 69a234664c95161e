package org.apache.xtable.engine.format.delta;

import static org.apache.xtable.engine.api.SyncStatus.FAILED;
import static org.apache.xtable.engine.api.SyncStatus.SYNCED;
import static org.apache.xtable.engine.api.SyncStatus.UP_TO_DATE;
import static org.apache.xtable.engine.api.TableFormat.ICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.xtable.engine.api.CatalogConnection.RatifiedCommits;
import org.apache.xtable.engine.api.MirrorStatus;
import org.apache.xtable.engine.api.MirrorStatus.State;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.SyncStatus;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.engine.testing.DeltaSourceTable;
import org.apache.xtable.engine.testing.Engines;
import org.apache.xtable.engine.testing.ManagedDeltaTable;
import org.apache.xtable.engine.testing.TableReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogManagedTest {
  private static final SyncRequest BY_PATH = SyncRequest.INCREMENTAL;

  @TempDir Path folder;
  private final Map<Long, String> staged = new TreeMap<>();
  private long latest;
  private final SyncRequest byName =
      BY_PATH.withCommitLookup(() -> RatifiedCommits.of("id-1", latest, Map.copyOf(staged)));
  private ManagedDeltaTable source;
  private MirroredTable table;

  @BeforeEach
  void open() {
    table = Engines.open(Engines.spec(folder, ICEBERG));
  }

  private void create(String feature) throws IOException {
    source = new ManagedDeltaTable(folder, feature, "id-1");
  }

  private void appendAndRatify(long id) throws IOException {
    source.writer().append("a", id);
    staged.put(++latest, source.stageLastCommit());
  }

  private void publishAll() throws IOException {
    source.publish(staged);
    staged.clear();
  }

  private SyncResult sync(SyncRequest request, SyncStatus expected) {
    return Engines.assertStatus(Engines.sync(table, request), expected);
  }

  private MirrorStatus status(SyncRequest request) {
    return table.inspector(request).status().get(0);
  }

  private List<String> mirrorRows() {
    return TableReader.rows(ICEBERG, folder.toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"catalogManaged", "catalogOwned-preview"})
  void mirrorsWhatTheCatalogHasRatifiedAndNothingElse(String feature) throws IOException {
    create(feature);
    appendAndRatify(1);
    source.stageRejectedCommit(2);
    appendAndRatify(2);
    source.stageRejectedCommit(3);
    assertThat(sync(byName, SYNCED).problem()).isEmpty();
    assertThat(mirrorRows()).containsExactly("1|a", "2|a");
    assertThat(status(byName).state()).isEqualTo(State.CURRENT);

    publishAll();
    sync(byName, UP_TO_DATE);
    source.writer().deleteRows(1);
    staged.put(++latest, source.stageLastCommit());
    appendAndRatify(3);
    assertThat(status(byName).lag().orElseThrow().commits()).isEqualTo(2);
    assertThat(sync(byName, SYNCED).sourceVersion()).contains("4");
    assertThat(mirrorRows()).containsExactly("2|a", "3|a");
    assertThat(table.inspector(byName).verify())
        .extracting(Verification::verdict)
        .containsExactly(Verification.Verdict.EQUAL);
  }

  @Test
  void theCatalogOverrulesTheLog() throws IOException {
    create("catalogManaged");
    appendAndRatify(1);
    Files.writeString(source.published(1), "{\"commitInfo\":{\"timestamp\":1}}\n");
    source.writer().append("a", 2);

    assertThat(sync(byName, SYNCED).sourceVersion()).contains("1");
    assertThat(mirrorRows()).containsExactly("1|a");
  }

  @Test
  void aRatifiedCommitThatIsMissingFailsTheSync() throws IOException {
    create("catalogManaged");
    appendAndRatify(1);
    sync(byName, SYNCED);
    staged.put(++latest, "gone.json");

    assertThat(sync(byName, FAILED).problem().orElseThrow()).contains("version 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"catalogManaged", "coordinatedCommits-preview"})
  void byPathItMirrorsWhatIsPublishedAndSaysWhatMayFollow(String feature) throws IOException {
    create(feature);
    appendAndRatify(1);
    publishAll();
    appendAndRatify(2);
    appendAndRatify(3);

    String doubt = sync(BY_PATH, SYNCED).problem().orElseThrow();
    assertThat(doubt).contains("may be behind", "staged after version 1", "up to version 3");
    assertThat(mirrorRows()).containsExactly("1|a");
    MirrorStatus behind = status(BY_PATH);
    assertThat(behind.state()).isEqualTo(State.BEHIND);
    assertThat(behind.lag()).isEmpty();
    assertThat(behind.reason()).contains(doubt);

    publishAll();
    assertThat(sync(BY_PATH, SYNCED).problem()).isEmpty();
    assertThat(mirrorRows()).containsExactly("1|a", "2|a", "3|a");
    assertThat(status(BY_PATH).state()).isEqualTo(State.CURRENT);
  }

  @Test
  void aSyncByPathDoesNotTakeTheMirrorBack() throws IOException {
    create("catalogManaged");
    appendAndRatify(1);
    sync(byName, SYNCED);

    SyncResult result = sync(BY_PATH, UP_TO_DATE);
    assertThat(result.sourceVersion()).contains("1");
    assertThat(result.problem()).isEmpty();
    assertThat(mirrorRows()).containsExactly("1|a");
  }

  @Test
  void withoutAnAnswerAboutThisTableItGoesByTheLog() throws IOException {
    create("catalogManaged");
    appendAndRatify(1);
    SyncRequest down =
        BY_PATH.withCommitLookup(
            () -> {
              throw new IllegalStateException("The catalog is down.");
            });
    SyncRequest another = BY_PATH.withCommitLookup(() -> RatifiedCommits.of("id-2", 1, staged));

    assertThat(sync(down, SYNCED).problem().orElseThrow()).endsWith("The catalog is down.");
    assertThat(sync(another, UP_TO_DATE).problem().orElseThrow()).contains("another id");
    assertThat(mirrorRows()).isEmpty();
  }

  @Test
  void theCatalogOfAnOrdinaryTableIsNotAsked() {
    new DeltaSourceTable(folder).append("a", 1);
    sync(
        BY_PATH.withCommitLookup(
            () -> {
              throw new AssertionError("asked");
            }),
        SYNCED);
  }
}
