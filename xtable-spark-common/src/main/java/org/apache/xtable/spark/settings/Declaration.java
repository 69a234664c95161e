package org.apache.xtable.spark.settings;

import java.util.Locale;
import org.apache.xtable.spark.table.TableAddress;

/** One table that the user lists: in {@code spark.xtable.tables}, in a dataset file or by flags. */
public final class Declaration {
  private final String key;
  private final TableAddress address;
  private final SettingValues shared;
  private final SettingValues own;

  public Declaration(TableAddress address, SettingValues values) {
    this(address, SettingValues.NONE, values);
  }

  Declaration(TableAddress address, SettingValues shared, SettingValues own) {
    this(address.lastPart().toLowerCase(Locale.ROOT), address, shared, own);
  }

  Declaration(String key, TableAddress address, SettingValues shared, SettingValues own) {
    this.key = key;
    this.address = address;
    this.shared = shared;
    this.own = own;
  }

  /** The word under which the job's settings name the table, in lower case. */
  public String key() {
    return key;
  }

  /** A name or a path, either of which may be a pattern. */
  public TableAddress address() {
    return address;
  }

  /** What the dataset file says of all its tables. */
  SettingValues shared() {
    return shared;
  }

  SettingValues own() {
    return own;
  }

  /** All that the dataset file or the flags say of the table. */
  public SettingValues values() {
    return shared.overriddenBy(own);
  }

  @Override
  public String toString() {
    return address.toString();
  }
}
