package org.apache.xtable.engine.inspect;

import static java.util.stream.Collectors.toList;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    Map<TableFormat, MirrorProgress> progress = new EnumMap<>(TableFormat.class);
    try {
      open()
          .forEach(
              table ->
                  table.targets().forEach(to -> progress.put(to, new MirrorProgress(table, to))));
    } catch (RuntimeException problem) {
      // The dry run below meets the same problem, and reports it.
      progress.clear();
    }
    return dryRun().stream()
        .map(dryRun -> progress.getOrDefault(dryRun.target(), MirrorProgress.UNKNOWN).given(dryRun))
        .collect(toList());
  }

  private List<SyncResult> dryRun() {
    return new TableSync(spec, configuration, formats, Optional.empty())
        .sync(request.withDryRun(true));
  }

  @Override
  public List<Plan> plan() {
    return dryRun().stream()
        .map(dryRun -> Plan.of(dryRun, Optional.empty(), dryRun.statements(), List.of()))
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
              .flatMap(table -> new Doctor(table).examine(() -> statusOf(table)).stream())
              .distinct()
              .collect(toList());
    } catch (RuntimeException problem) {
      return Doctor.unreadableSource(problem);
    }
  }

  private List<MirrorStatus> statusOf(InspectedTable table) {
    return new TableInspector(table.context().spec(), configuration, formats, request).status();
  }

  /** Empty if the folder holds no table, and one for each mirror if their settings differ. */
  private List<InspectedTable> open() {
    return OpenTable.asStored(
            spec, filledIn -> new OpenTable(filledIn, configuration, formats), request)
        .stream()
        .map(sync -> new InspectedTable(sync, formats))
        .collect(toList());
  }
}
