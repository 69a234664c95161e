package org.apache.xtable.engine.parquet.keys;

/** A file holds a key's column in a form that cannot be compared with the key's values. */
public final class IncomparableKeyException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String column;

  IncomparableKeyException(KeyColumn column) {
    super("Cannot compare the stored values of " + column.name());
    this.column = column.name();
  }

  public String column() {
    return column;
  }
}
