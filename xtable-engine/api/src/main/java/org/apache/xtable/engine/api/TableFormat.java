package org.apache.xtable.engine.api;

/** A table format. Each can be a source, and most can be a mirror. */
@PublicApi
public enum TableFormat {
  HUDI("Hudi", true),
  ICEBERG("Iceberg", true),
  DELTA("Delta", true),
  PAIMON("Paimon", false),
  PARQUET("Parquet", false);

  private final String title;
  private final boolean canBeMirror;

  TableFormat(String title, boolean canBeMirror) {
    this.title = title;
    this.canBeMirror = canBeMirror;
  }

  /** The name as written in a sentence, such as "Delta". */
  public String title() {
    return title;
  }

  public boolean canBeMirror() {
    return canBeMirror;
  }
}
