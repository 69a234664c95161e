package org.apache.xtable.spark;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.xtable.engine.api.PublicApi;
import org.apache.xtable.spark.trigger.DriverRuntime;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * For {@code spark.sql.extensions}: adds {@code CALL xtable.sync} and {@code CALL xtable.remove},
 * refuses writes to mirrors, and turns on what {@link XTableSyncListener} does.
 */
@PublicApi
public final class XTableExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @PublicApi
  public XTableExtensions() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    DriverRuntime.extend(extensions, ReadOnlyMirrorException::new);
    return BoxedUnit.UNIT;
  }
}
