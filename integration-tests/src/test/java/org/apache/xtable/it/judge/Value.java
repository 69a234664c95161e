package org.apache.xtable.it.judge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** A scalar that Spark returned, ordered as Spark orders it. */
record Value(Serializable scalar) implements Comparable<Value>, Serializable {
  /** Tells apart any two values of one type, including -0.0 from 0.0. */
  static String text(@Nullable Object value) {
    if (value instanceof Row row) {
      List<String> fields = new ArrayList<>();
      for (int i = 0; i < row.size(); i++) {
        fields.add(text(row.get(i)));
      }
      return "{" + String.join(", ", fields) + "}";
    } else if (value instanceof scala.collection.Iterable<?> collection) {
      List<String> elements = new ArrayList<>();
      for (scala.collection.Iterator<?> each = collection.iterator(); each.hasNext(); ) {
        elements.add(text(each.next()));
      }
      if (value instanceof scala.collection.Map) {
        Collections.sort(elements);
      }
      return elements.toString();
    } else if (value instanceof Tuple2<?, ?> entry) {
      return text(entry._1()) + ": " + text(entry._2());
    } else if (value instanceof byte[] bytes) {
      return "0x" + HexFormat.of().formatHex(bytes);
    } else if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    } else if (value instanceof Timestamp timestamp) {
      return timestamp.toInstant().toString();
    } else if (value instanceof String string) {
      return "'" + string.replace("'", "''") + "'";
    } else if (value != null && value.getClass().getSimpleName().equals("VariantVal")) {
      return "variant " + typeOfVariant(value) + " " + value;
    }
    return String.valueOf(value);
  }

  /** A variant prints as JSON, where a date looks like a string. Spark 3.5 lacks these classes. */
  private static Object typeOfVariant(Object variant) {
    try {
      return Class.forName("org.apache.spark.sql.catalyst.expressions.variant.SchemaOfVariant")
          .getMethod("schemaOfVariant", variant.getClass())
          .invoke(null, variant);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  Column literal() {
    return functions.lit(scalar);
  }

  @Override
  @SuppressWarnings("unchecked")
  public int compareTo(Value other) {
    if (scalar instanceof String string) {
      return Arrays.compareUnsigned(
          string.getBytes(UTF_8), ((String) other.scalar).getBytes(UTF_8));
    } else if (scalar instanceof byte[] bytes) {
      return Arrays.compareUnsigned(bytes, (byte[]) other.scalar);
    } else if (scalar instanceof Double || scalar instanceof Float) {
      // Adding zero turns -0.0 into 0.0, which Spark holds equal.
      return Double.compare(
          ((Number) scalar).doubleValue() + 0.0, ((Number) other.scalar).doubleValue() + 0.0);
    } else if (scalar instanceof Number number && !(scalar instanceof BigDecimal)) {
      return Long.compare(number.longValue(), ((Number) other.scalar).longValue());
    }
    return ((Comparable<Serializable>) scalar).compareTo(other.scalar);
  }

  @Override
  public String toString() {
    return text(scalar);
  }
}
