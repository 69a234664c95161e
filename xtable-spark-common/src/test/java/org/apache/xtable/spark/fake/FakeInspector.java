package org.apache.xtable.spark.fake;

import java.time.Duration;
import java.util.List;
import org.apache.xtable.engine.api.Finding;
import org.apache.xtable.engine.api.Inspector;
import org.apache.xtable.engine.api.MirrorStatus;
import org.apache.xtable.engine.api.MirrorStatus.Lag;
import org.apache.xtable.engine.api.MirrorStatus.State;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.api.Verification;

/** Finds a table well, unless its name is {@code held} or {@code empty}. */
record FakeInspector(TableSpec table, SyncRequest request) implements Inspector {
  @Override
  public List<MirrorStatus> status() {
    String version = request.icebergMetadataFile().orElse("7");
    return table.targets().stream()
        .map(
            target ->
                switch (table.name()) {
                  case "held" ->
                      MirrorStatus.of(
                          target,
                          State.HELD,
                          version,
                          "4",
                          Lag.of(3, Duration.ofSeconds(90)),
                          "UNSUPPORTED_TYPE",
                          "A \"variant\"\ncolumn.",
                          List.of());
                  case "empty" ->
                      MirrorStatus.of(
                          target, State.NO_SOURCE, null, null, null, null, "No table.", List.of());
                  default ->
                      MirrorStatus.of(
                          target,
                          State.CURRENT,
                          version,
                          version,
                          Lag.NONE,
                          null,
                          null,
                          FakeEngine.limitsOf(table));
                })
        .toList();
  }

  @Override
  public List<Verification> verify() {
    return table.targets().stream()
        .map(
            target ->
                switch (table.name()) {
                  case "held" ->
                      new Verification(
                          target,
                          Verification.Verdict.DIFFERENT,
                          "4",
                          2,
                          9,
                          List.of("One.", "Two."));
                  case "empty" -> Verification.unverified(target, null, "No table.");
                  default ->
                      new Verification(target, Verification.Verdict.EQUAL, "7", 2, 9, List.of());
                })
        .toList();
  }

  @Override
  public List<Finding> diagnose() {
    return List.of(
        Finding.of(
            "source",
            table.name().equals("held") ? Finding.Severity.ERROR : Finding.Severity.OK,
            "Looked at " + table.name() + "."));
  }
}
