package org.apache.xtable.spark.result;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.xtable.engine.api.ReaderLimit;

/** A reader limit as a struct in SQL, and as an object in JSON. */
final class LimitFields {
  static final StructType TYPE =
      new StructType()
          .add("code", DataTypes.StringType)
          .add("reader", DataTypes.StringType)
          .add("effect", DataTypes.StringType)
          .add("columns", DataTypes.createArrayType(DataTypes.StringType))
          .add("way_round", DataTypes.StringType);

  private LimitFields() {}

  /** The values by name, in the order of {@link #TYPE}. */
  static Map<String, Object> of(ReaderLimit limit) {
    Object[] values = {
      limit.code(),
      limit.reader(),
      limit.effect(),
      limit.columns().toArray(new String[0]),
      limit.wayRound()
    };
    Map<String, Object> named = new LinkedHashMap<>();
    for (String name : TYPE.fieldNames()) {
      named.put(name, values[named.size()]);
    }
    return named;
  }
}
