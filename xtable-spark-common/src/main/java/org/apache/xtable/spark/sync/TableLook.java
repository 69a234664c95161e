package org.apache.xtable.spark.sync;

import java.util.Arrays;
import org.apache.xtable.engine.api.MirroredTable;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.spark.format.SparkFormat;
import org.apache.xtable.spark.settings.InvalidSettingException;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.settings.TableSettings;
import org.jspecify.annotations.Nullable;

/** Completes one table's settings from its folder, which it reads at most once. */
final class TableLook {
  private final Mirrors mirrors;
  private MirroredTable.@Nullable Survey survey;

  TableLook(Mirrors mirrors) {
    this.mirrors = mirrors;
  }

  /**
   * A sync sees the table's properties anyway, and starts again if they are not the ones assumed.
   */
  static boolean canSyncAtOnce(SourceTable table) {
    return !table.targets().isEmpty() && !table.layers().badDefault().isPresent();
  }

  SourceTable withCurrentProperties(SourceTable table) {
    if (table.entry().isPresent() && !table.formatIs(SparkFormat::keepsOwnProperties)) {
      return table;
    }
    MirroredTable.Survey found;
    try {
      found = mirrors.survey(table);
    } catch (RuntimeException unreadable) {
      if (!canSyncAtOnce(table)) {
        throw unreadable;
      }
      // The command meets the same problem, and reports it for each target.
      return table;
    }
    SourceTable completed = table.withProperties(found.properties());
    // A data path among the properties means that the mirrors are elsewhere.
    boolean looksElsewhere =
        !completed
            .settings()
            .find(Settings.DATA_PATH)
            .equals(table.settings().find(Settings.DATA_PATH));
    survey = looksElsewhere ? null : found;
    return completed;
  }

  boolean findsNoSource(SourceTable table) {
    if (table.entry().isPresent() || !table.format().isPresent()) {
      return survey != null && !fitsPattern(survey, table);
    }
    try {
      // A survey takes a given format on trust, though a pattern may match any folder.
      return !fitsPattern(mirrors.survey(table.with(TableSettings.none())), table);
    } catch (RuntimeException unreadableOrSeveralSources) {
      return false;
    }
  }

  private static boolean fitsPattern(MirroredTable.Survey found, SourceTable table) {
    return found
        .source()
        .filter(format -> (format == TableFormat.PARQUET) == table.isSetToParquet())
        .isPresent();
  }

  /** Spares the engine from finding the format again. */
  SourceTable withFoundFormat(SourceTable table) {
    return survey == null || table.format().isPresent()
        ? table
        : survey
            .source()
            .map(format -> table.with(table.layers().withSourceFormat(format)))
            .orElse(table);
  }

  /** Where no setting names the targets, the purpose decides. */
  SourceTable withTargets(SourceTable table, Purpose purpose) {
    TableSettings layers = table.layers();
    if (layers.badDefault().isPresent()) {
      throw new InvalidSettingException(layers.badDefault().get());
    }
    if (!layers.targets().isEmpty() || (purpose == Purpose.SYNC && layers.isTurnedOff())) {
      return table;
    }
    if (purpose == Purpose.PLAN) {
      return table.with(layers.withTargets(Arrays.asList(Settings.mirrorFormats())));
    }
    return table.with(
        layers.withTargets((survey == null ? mirrors.survey(table) : survey).mirrors()));
  }
}
