package org.apache.xtable.engine.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.xtable.engine.model.Value;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefaultLiteralsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          -42L                                  | long          | -42
          CAST(42 AS BIGINT)                    | long          | 42
          1.5BD                                 | decimal(9,2)  | 1.50
          1.0E-7D                               | double        | 1.0E-7
          CAST('NaN' AS FLOAT)                  | float         | NaN
          'it\\'s \\\\'                         | string        | it's \\
          X'00FF'                               | binary        | [0, -1]
          TRUE                                  | boolean       | true
          DATE '1970-01-03'                     | date          | 2
          TIMESTAMP_NTZ '1970-01-01 00:00:01.5' | timestamp_ntz | 1500000
          TIMESTAMP '1970-01-01 01:00:00+01:00' | timestamp     | 0
          TIMESTAMP '1970-01-01 01:00:00'       | timestamp     | unknown
          40 + 2                                | integer       | unknown
          300                                   | byte          | unknown
          1.005BD                               | decimal(9,2)  | unknown
          CAST(1.9 AS INT)                      | double        | unknown
          'a' 'b'                               | string        | unknown
          'a\\nb'                               | string        | unknown
          """)
  void onlyAConstantThatEverySessionReadsAlikeHasAValue(String sql, String type, String value) {
    assertThat(
            DefaultLiterals.parse(sql, SqlTypes.parse(type).orElseThrow())
                .map(Value::toString)
                .orElse("unknown"))
        .isEqualTo(value);
  }
}
