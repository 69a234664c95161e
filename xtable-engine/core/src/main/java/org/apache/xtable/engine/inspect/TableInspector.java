package org.apache.xtable.engine.inspect;

import static java.util.stream.Collectors.toList;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.Finding;
import org.apache.xtable.engine.api.Inspector;
import org.apache.xtable.engine.api.MirrorStatus;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableSpec;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.engine.spi.Failures;
import org.apache.xtable.engine.spi.Formats;
import org.apache.xtable.engine.sync.OpenTable;
import org.apache.xtable.engine.sync.SeenMirror;
import org.apache.xtable.engine.sync.TableSync;

/** Inspects one table, and reads it anew for each call. */
public final class TableInspector implements Inspector {
  private final TableSpec spec;
  private final Configuration configuration;
  private final Formats formats;
  private final SyncRequest request;

  public TableInspector(
      TableSpec spec, Configuration configuration, Formats formats, SyncRequest request) {
    this.spec = spec;
    this.configuration = configuration;
    this.formats = formats;
    this.request = request;
  }

  /** Only a dry run can tell a mirror that is behind from one that is held. */
  @Override
  public List<MirrorStatus> status() {
    return afterDryRun(newSync(), (dryRun, seen) -> progressOf(dryRun, seen).given(dryRun));
  }

  private static MirrorProgress progressOf(SyncResult dryRun, Optional<SeenMirror> seen) {
    return seen.map(read -> new MirrorProgress(read, dryRun)).orElse(MirrorProgress.UNKNOWN);
  }

  @Override
  public List<Plan> plan() {
    return afterDryRun(newSync().offeringByAllFiles(true), new Planner()::plan);
  }

  private TableSync newSync() {
    return new TableSync(spec, configuration, formats, Optional.empty());
  }

  private <R> List<R> afterDryRun(
      TableSync sync, BiFunction<SyncResult, Optional<SeenMirror>, R> answer) {
    Map<TableFormat, SeenMirror> seen = new EnumMap<>(TableFormat.class);
    List<SyncResult> dryRuns =
        sync.observedBy(mirror -> seen.put(mirror.format(), mirror)).sync(request.withDryRun(true));
    // The sync has let go of its limit on memory, which what follows needs too.
    seen.values().forEach(mirror -> mirror.sync().table().serve(request));
    return dryRuns.stream()
        .map(dryRun -> answer.apply(dryRun, Optional.ofNullable(seen.get(dryRun.target()))))
        .collect(toList());
  }

  @Override
  public List<Verification> verify() {
    try {
      List<InspectedTable> tables = open();
      return tables.isEmpty()
          ? unverified(InspectedTable.noSource(spec))
          : tables.stream()
              .flatMap(table -> MirrorVerifier.verifyAll(table).stream())
              .collect(toList());
    } catch (RuntimeException problem) {
      return unverified(Failures.explain(problem));
    }
  }

  private List<Verification> unverified(String reason) {
    return OpenTable.targets(spec, spec.sourceFormat())
        .map(target -> Verification.unverified(target, null, reason))
        .collect(toList());
  }

  @Override
  public List<Finding> diagnose() {
    try {
      List<InspectedTable> tables = open();
      return tables.isEmpty()
          ? Doctor.noSource(spec)
          : tables.stream()
              .flatMap(table -> new Doctor(table).examine(() -> mirrorsOf(table)).stream())
              .distinct()
              .collect(toList());
    } catch (RuntimeException problem) {
      return Doctor.unreadableSource(problem);
    }
  }

  private List<Finding> mirrorsOf(InspectedTable table) {
    return afterDryRun(
            new TableSync(table.opened(), configuration, formats),
            (dryRun, seen) -> Doctor.mirror(progressOf(dryRun, seen), dryRun))
        .stream()
        .flatMap(List::stream)
        .collect(toList());
  }

  /** Empty if the folder holds no table, and one for each mirror if their settings differ. */
  private List<InspectedTable> open() {
    return OpenTable.asStored(
            spec, filledIn -> new OpenTable(filledIn, configuration, formats), request)
        .stream()
        .map(table -> new InspectedTable(table, request))
        .collect(toList());
  }
}
