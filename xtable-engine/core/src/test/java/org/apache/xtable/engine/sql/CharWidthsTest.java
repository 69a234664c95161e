package org.apache.xtable.engine.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CharWidthsTest {
  private static final DataType TEXT = DataType.of(DataType.Kind.STRING);
  private static final Field THREE_STRINGS =
      Field.of(
          "s",
          DataType.struct(
              List.of(
                  Field.of("string", TEXT, true),
                  Field.of("b", TEXT, true),
                  Field.of("c", TEXT, true))),
          true);

  @Test
  void eachStringGetsItsOwnWidth() {
    assertThat(
            apply("struct<string:varchar(9),b:char(12),c:string collate UTF8_LCASE>")
                .type()
                .children())
        .map(Field::charWidth)
        .containsExactly(0, 12, 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"struct<b:char(2)>", "struct<a:string,string:string,b:char(2),c:string>"})
  void sqlThatDoesNotFitTheFieldHolds(String sqlType) {
    assertThatThrownBy(() -> apply(sqlType))
        .isInstanceOf(HeldException.class)
        .hasMessageContaining(sqlType);
  }

  private static Field apply(String sqlType) {
    return CharWidths.apply(sqlType, ColumnPath.of("s"), THREE_STRINGS);
  }
}
