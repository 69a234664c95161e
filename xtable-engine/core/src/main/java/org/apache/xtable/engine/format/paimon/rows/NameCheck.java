package org.apache.xtable.engine.format.paimon.rows;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.xtable.engine.format.paimon.table.Column;
import org.apache.xtable.engine.format.paimon.table.PaimonHolds;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableSchema;
import org.apache.xtable.engine.parquet.ColumnBinding;
import org.apache.xtable.engine.parquet.StoredColumn;

/**
 * Checks that the model finds the same columns in a Parquet file as Paimon, which goes by the names
 * in the file's own schema and ignores its field ids.
 */
public final class NameCheck {
  private final Location file;
  private final ColumnBinding binding;

  private NameCheck(Location file, ColumnBinding binding) {
    this.file = file;
    this.binding = binding;
  }

  /** Throws the hold for the first column that differs. */
  public static void require(
      Location file, StoredColumn root, List<Column> ofFile, TableSchema model) {
    new NameCheck(file, ColumnBinding.ofSource(model, root))
        .compare(ColumnPath.ROOT, DataType.struct(model.fields()), ofFile, root);
  }

  private void compare(ColumnPath parent, DataType type, List<Column> ofFile, StoredColumn group) {
    for (int i = 0; i < type.children().size(); i++) {
      Field field = type.children().get(i);
      ColumnPath path = parent.child(field.name());
      Optional<Column> written = Column.withId(ofFile, field.id().orElseThrow());
      Optional<StoredColumn> expected =
          type.isCollection()
              ? Optional.of(group.children().get(i))
              : written.flatMap(
                  column ->
                      group.childrenNamedInAnyCase(column.name()).stream()
                          .filter(child -> child.name().equals(column.name()))
                          .findFirst());
      if (!Objects.equals(expected.orElse(null), binding.columns().get(path))) {
        throw PaimonHolds.OTHER_COLUMN.held(path, file);
      }
      if (expected.isPresent() && expected.get().isNestedAs(field.type().kind())) {
        compare(
            path, field.type(), written.map(Column::children).orElse(List.of()), expected.get());
      }
    }
  }
}
