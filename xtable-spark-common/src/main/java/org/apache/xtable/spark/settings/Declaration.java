package org.apache.xtable.spark.settings;

import java.util.Locale;
import org.apache.xtable.spark.table.TableAddress;

/** One table that the user lists: in {@code spark.xtable.tables}, in a dataset file or by flags. */
public final class Declaration {
  private final String key;
  private final TableAddress address;
  private final SettingValues values;

  public Declaration(TableAddress address, SettingValues values) {
    this(address.lastPart().toLowerCase(Locale.ROOT), address, values);
  }

  Declaration(String key, TableAddress address, SettingValues values) {
    this.key = key;
    this.address = address;
    this.values = values;
  }

  /** The word under which the job's settings name the table, in lower case. */
  String key() {
    return key;
  }

  /** A name or a path, either of which may be a pattern. */
  public TableAddress address() {
    return address;
  }

  /** What the dataset file or the flags say of the table. */
  public SettingValues values() {
    return values;
  }

  @Override
  public String toString() {
    return address.toString();
  }
}
