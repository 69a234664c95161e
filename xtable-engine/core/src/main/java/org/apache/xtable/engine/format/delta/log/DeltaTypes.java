package org.apache.xtable.engine.format.delta.log;

import org.apache.xtable.engine.model.DataType;
import org.apache.xtable.engine.model.DataType.Kind;

/** Which changes of type Delta's readers follow. */
public final class DeltaTypes {
  private DeltaTypes() {}

  /**
   * Whether Delta's type widening feature lets a reader convert the stored type to the declared
   * one.
   */
  public static boolean widens(DataType stored, DataType declared) {
    switch (declared.kind()) {
      case LONG:
        return stored.kind() == Kind.INT;
      case DOUBLE:
        return stored.kind() == Kind.INT || stored.kind() == Kind.FLOAT;
      case DECIMAL:
        return stored.kind() == Kind.DECIMAL
            && declared.scale() >= stored.scale()
            && declared.precision() - declared.scale() >= stored.precision() - stored.scale();
      default:
        return false;
    }
  }
}
