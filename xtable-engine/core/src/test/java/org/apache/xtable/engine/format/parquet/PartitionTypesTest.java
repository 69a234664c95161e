package org.apache.xtable.engine.format.parquet;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;
import org.apache.xtable.engine.model.Value;
import org.apache.xtable.engine.sql.SqlCasts;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionTypesTest {

  private static final List<Function<Random, String>> TEXTS =
      List.of(
          random -> Integer.toString(random.nextInt()),
          random -> "00" + random.nextInt(10),
          random -> Long.toString(random.nextLong()),
          random -> new BigInteger(1 + random.nextInt(140), random).toString(),
          random -> random.nextInt(10) + "e" + random.nextInt(45),
          random -> Double.toString(random.nextGaussian()),
          random -> LocalDate.ofEpochDay(random.nextInt(40_000)).toString(),
          random ->
              LocalDate.ofEpochDay(random.nextInt(40_000))
                  + " 0"
                  + random.nextInt(10)
                  + "%3A30%3A00",
          random -> "x%2F" + random.nextInt(10),
          random -> "__HIVE_DEFAULT_PARTITION__");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1;-2;+3;007|int",
        "1;2147483648|long",
        "1;9223372036854775808|decimal(19,0)",
        "2147483648;9223372036854775808|decimal(20,0)",
        "1e5|decimal(6,0)",
        "1e5;1|decimal(10,0)",
        "1e38|double",
        "1e2147483647|double",
        "1;1.5;NaN;2d|double",
        "1.5;2147483648|string",
        "1.5;1e5|string",
        "2024-02-29|date",
        "2023-02-29|string",
        "2024-1-1|string",
        "2024-02-29;1|string",
        "2024-02-29;2024-02-29 10%3A00%3A00.5|timestamp",
        "2024-02-29 10%3A00%3A00.25|string",
        "2024-02-29T10%3A00%3A00|string",
        "true|string",
        "%31|string",
        "__HIVE_DEFAULT_PARTITION__;1|int",
        "__HIVE_DEFAULT_PARTITION__|string"
      })
  void followsSparksRules(String texts, String type) {
    assertThat(PartitionTypes.infer(Stream.of(texts.split(";", -1)))).hasToString(type);
  }

  @Test
  void theTypeIgnoresTheOrderOfFoldersAndHoldsEachValueExactly() {
    long seed = Long.getLong("xtable.seed", 1);
    Random random = new Random(seed);
    Set<Kind> seen = new HashSet<>();
    for (int round = 0; round < 1000; round++) {
      List<String> texts =
          Stream.generate(() -> TEXTS.get(random.nextInt(TEXTS.size())).apply(random))
              .limit(1 + random.nextInt(4))
              .collect(toList());
      DataType type = PartitionTypes.infer(texts.stream());
      seen.add(type.kind());
      Collections.shuffle(texts, random);
      assertThat(PartitionTypes.infer(texts.stream()))
          .as("%s, seed %d", texts, seed)
          .isEqualTo(type);

      texts.stream()
          .filter(text -> !text.startsWith("__"))
          .forEach(
              text -> {
                Value value = SqlCasts.cast(type, SparkNames.unescape(text), ZoneOffset.UTC);
                if (Set.of(Kind.INT, Kind.LONG, Kind.DECIMAL).contains(type.kind())) {
                  assertThat(new BigDecimal(value.toString()))
                      .as("%s, seed %d", texts, seed)
                      .isEqualByComparingTo(text);
                }
              });
    }
    assertThat(seen).hasSize(7);
  }

  @ParameterizedTest
  @CsvSource({
    "a%2Fb,a/b",
    "50%25,50%",
    "%2541,%41",
    "%zz%4,%zz%4",
    "%C3%BC,Ã¼",
    "%24%5C,$\\",
    "a+b,a+b"
  })
  void unescapesOnceAndByCharacter(String name, String text) {
    assertThat(SparkNames.unescape(name)).isEqualTo(text);
  }
}
