package org.apache.xtable.engine.format.paimon.rows;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.auto.value.AutoValue;
import java.io.Serializable;
import java.util.List;
import org.apache.xtable.engine.format.paimon.table.Column;
import org.apache.xtable.engine.format.paimon.table.PaimonSchema;
import org.apache.xtable.engine.model.TextDigest;

/** The columns of a side file's rows, which all files of one version share. */
@AutoValue
public abstract class TableColumns implements Serializable {
  private static final long serialVersionUID = 1L;

  public static TableColumns of(PaimonSchema schema) {
    List<Column> columns = schema.columns();
    return new AutoValue_TableColumns(
        columns.stream()
            .map(column -> schema.partitionColumns().contains(column) ? column.inNoFile() : column)
            .collect(toList()),
        TextDigest.hexOf(columns.stream().map(Column::shape).collect(joining())));
  }

  /** The partition columns among them read as null, and get their values as a row is written. */
  public abstract List<Column> fromFiles();

  /** Changes with any type, also where the model's stays the same. */
  abstract String digest();
}
