package org.apache.xtable.spark.sql;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.apache.xtable.engine.api.SyncMode;
import org.apache.xtable.engine.api.SyncRequest;
import org.apache.xtable.spark.command.Command;
import org.apache.xtable.spark.result.ResultRow;
import org.apache.xtable.spark.settings.InvalidSettingException;
import org.apache.xtable.spark.settings.Parsers;
import org.apache.xtable.spark.settings.SettingValues;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.settings.Spelling;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.sync.Mirrors;
import org.apache.xtable.spark.sync.Purpose;
import org.apache.xtable.spark.sync.RequestedTable;
import org.apache.xtable.spark.table.TableAddress;
import org.jspecify.annotations.Nullable;

/** One {@code CALL xtable.…}, whose arguments are added in the order in which they were written. */
public final class ProcedureCall {
  private final Procedure procedure;
  private final Map<String, Optional<String>> arguments = new HashMap<>();
  private boolean sawNamedArgument;

  public ProcedureCall(String procedureName) {
    this.procedure = Procedure.named(procedureName);
  }

  /**
   * Adds an argument.
   *
   * @param name null for a positional argument
   * @param value null for SQL's NULL, which stands for the default
   */
  public void add(@Nullable String name, @Nullable String value) {
    List<String> parameters = procedure.parameters();
    String parameter;
    if (name != null) {
      sawNamedArgument = true;
      parameter = name.toLowerCase(Locale.ROOT);
      if (!parameters.contains(parameter)) {
        throw invalid("has no parameter " + name + ". " + Spelling.suggest(name, parameters));
      }
    } else if (sawNamedArgument) {
      throw invalid("got a positional argument after a named one. Name it too.");
    } else if (arguments.size() == parameters.size()) {
      throw invalid("got too many arguments. Give all targets as one string: 'ICEBERG,DELTA'.");
    } else {
      parameter = parameters.get(arguments.size());
    }
    if (arguments.put(parameter, Optional.ofNullable(value)) != null) {
      throw invalid("got " + parameter + " twice.");
    }
  }

  public InvalidSettingException invalid(String reason) {
    return new InvalidSettingException(procedure + " " + reason);
  }

  public StructType columns() {
    return procedure.layout().schema();
  }

  /** Blocks until the procedure is done. */
  public List<Row> run(JobSession session, Mirrors mirrors) {
    SettingValues targets =
        argument("targets", Function.identity())
            .map(text -> SettingValues.NONE.with(Settings.TARGETS, text, origin("targets")))
            .orElse(SettingValues.NONE);
    Optional<TableAddress> table = argument("table", Parsers::address);
    SyncRequest request =
        SyncRequest.INCREMENTAL
            .withMode(argument("mode", Parsers::mode).orElse(SyncMode.INCREMENTAL))
            .withDryRun(flag("dry_run"));
    boolean isOneTable = table.isPresent() && !table.get().isPattern();
    if (isOneTable && (procedure == Procedure.SYNC || procedure == Procedure.REMOVE)) {
      return procedure.layout().forSql(change(session, mirrors, table.get(), targets, request));
    }
    List<ResultRow> rows =
        new Command(procedure.layout())
            .requesting(request)
            .readingRows(flag("rows"))
            .allowingLag(argument("max_lag", Parsers::duration))
            .run(session, mirrors, table, targets);
    if (isOneTable
        && procedure == Procedure.VERIFY
        && rows.stream().anyMatch(ResultRow::isFailure)) {
      throw new IllegalStateException(
          "Not every mirror is proved equal to its source. A sync in FULL mode rebuilds one that differs.\n"
              + rows.stream().flatMap(row -> row.explanations().stream()).collect(joining("\n")));
    }
    return procedure.layout().forSql(rows);
  }

  /** For one table, a sync or a removal that falls short throws. */
  private List<ResultRow> change(
      JobSession session,
      Mirrors mirrors,
      TableAddress address,
      SettingValues targets,
      SyncRequest request) {
    String name = address.toString();
    return procedure == Procedure.REMOVE
        ? new RequestedTable(session, mirrors, address, targets, Purpose.REMOVE)
            .remove().stream().map(result -> ResultRow.of(name, result)).collect(toList())
        : new RequestedTable(session, mirrors, address, targets, Purpose.SYNC)
            .sync(request).stream().map(result -> ResultRow.of(name, result)).collect(toList());
  }

  private boolean flag(String parameter) {
    return argument(parameter, Parsers::flag).orElse(false);
  }

  private <T> Optional<T> argument(String parameter, Function<String, T> parser) {
    return arguments
        .getOrDefault(parameter, Optional.empty())
        .map(text -> Parsers.parse(parser, text, origin(parameter)));
  }

  private String origin(String parameter) {
    return "The argument " + parameter + " of " + procedure;
  }
}
